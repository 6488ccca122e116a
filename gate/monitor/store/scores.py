"""Scored executions: their points, and their text for examples, suggestions and new cases."""

import json
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, func, select

from gate.monitor.store.queue import EXECUTION, SCORE
from gate.monitor.store.schema import executions
from gate.records.monitor_history import Execution, Point, Reading, Severity
from gate.records.sample import Score

_row = executions.c


@dataclass(frozen=True, slots=True)
class Scored:
    id: int
    name: str
    prompt_version: str
    yardstick: str
    point: Point
    track_id: int | None
    rolling: float | None
    severity: Severity | None


@dataclass(frozen=True, slots=True)
class Judged:
    name: str
    time: float
    prompt_version: str
    execution: Execution
    score: Score


def untracked(connection: Connection, suite: str, until: float | None) -> list[Scored]:
    in_time = [] if until is None else [_row.time < until]
    return _scored(connection, _row.suite == suite, _row.stage == "scored", *in_time)


def tracked(connection: Connection, suite: str, since: float, until: float) -> list[Scored]:
    in_time = _row.time.between(since, until)
    return _scored(connection, _row.suite == suite, _row.stage == "tracked", in_time)


def mark_tracked(connection: Connection, id: int, track_id: int, reading: Reading | None) -> None:
    seen = {"rolling": reading.rolling, "severity": reading.severity} if reading else {}
    connection.execute(
        executions.update().where(_row.id == id), {"stage": "tracked", "track_id": track_id, **seen}
    )


def latest_judged(connection: Connection, track_id: int, most: int) -> list[Judged]:
    query = executions.select().where(_row.track_id == track_id)
    newest = query.order_by(_row.time.desc(), _row.id.desc()).limit(most)
    return [_judged(row) for row in connection.execute(newest)]


def best_judged(connection: Connection, suite: str, least: float) -> list[Judged]:
    query = executions.select().where(_row.suite == suite, _reaches(least))
    best = query.order_by(_row.score.desc(), _row.time.desc())
    return [_judged(row) for row in connection.execute(best)]


def count_scoring(connection: Connection, suite: str, least: float) -> int:
    query = select(func.count()).where(_row.suite == suite, _reaches(least))
    return connection.scalar(query) or 0


def has_executions(connection: Connection, suite: str) -> bool:
    return connection.scalar(select(_row.id).where(_row.suite == suite).limit(1)) is not None


def find_executions(connection: Connection, name: str) -> list[Execution]:
    found = connection.scalars(select(_row.execution).where(_row.name == name).order_by(_row.time))
    return [EXECUTION.validate_json(text) for text in found]


def _reaches(least: float) -> ColumnElement[bool]:
    # A weighted mean that is 0.85 on paper can be a hair under it in floating point.
    return _row.score >= least - 1e-9


def _scored(connection: Connection, *conditions: ColumnElement[bool]) -> list[Scored]:
    light = [column for column in _row if column.name not in ("execution", "evidence")]
    return [
        Scored(
            id=row.id,
            name=row.name,
            prompt_version=row.prompt_version,
            yardstick=row.yardstick,
            point=Point(row.time, row.score, json.loads(row.criteria)),
            track_id=row.track_id,
            rolling=row.rolling,
            severity=row.severity,
        )
        for row in connection.execute(
            select(*light).where(*conditions).order_by(_row.time, _row.id)
        )
    ]


def _judged(row: Row[*tuple[Any, ...]]) -> Judged:
    execution, score = EXECUTION.validate_json(row.execution), SCORE.validate_json(row.evidence)
    return Judged(row.name, row.time, row.prompt_version, execution, score)
