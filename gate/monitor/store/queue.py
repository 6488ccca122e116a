"""Sampled executions on their way to a score, and the daily cap on them."""

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, Connection, and_, func, select

from gate.monitor.store.schema import executions
from gate.monitor.times import DAY, day_of
from gate.records.monitor_history import Execution
from gate.records.sample import Score

EXECUTION = TypeAdapter(Execution)
SCORE = TypeAdapter(Score)
MOST_STRIKES = 3
# A worker renews its lease while it works. Once the lease ends, the worker is taken for dead.
LEASE_SECONDS = 60.0
# How many days back the traffic is looked at, to tell how much of today's is still to come.
_DAYS_OF_PATTERN = 7

_row = executions.c


@dataclass(frozen=True)
class Sampled:
    key: str
    name: str
    suite: str
    prompt_version: str
    time: float
    execution: str


def add_sampled(connection: Connection, sampled: Sequence[Sampled]) -> list[Sampled]:
    """Returns those that were new."""
    fresh = {item.key: item for item in sampled}
    for key in connection.scalars(select(_row.key).where(_row.key.in_(list(fresh)))):
        del fresh[key]
    if fresh:
        rows = [vars(item) | {"day": day_of(item.time)} for item in fresh.values()]
        connection.execute(executions.insert(), rows)
    return list(fresh.values())


def choose(connection: Connection, suite: str, cap: int, now: float) -> None:
    """Fill each day's judgements by lot from its sampled executions."""
    waiting = and_(_row.suite == suite, _row.stage == "sampled", _row.time <= now)
    days = connection.execute(select(_row.day, func.count()).where(waiting).group_by(_row.day))
    for day, candidates in days.all():
        past_stages = _row.stage.in_(("chosen", "scored", "tracked", "unscorable"))
        so_far_chosen = select(func.count(), func.max(_row.time)).where(
            _row.suite == suite, past_stages, _row.day == day
        )
        taken, latest = connection.execute(so_far_chosen).one()
        allowed = cap
        if day == day_of(now):
            # Keep judgements back for the rest of the day, in proportion to its traffic.
            so_far = taken + candidates
            allowed = round(cap * so_far / (so_far + _still_to_come(connection, suite, now)))
        if allowed > taken:
            # Hours that had their draw come last, or the morning would be in every one.
            had_a_draw = _row.time <= (latest or 0)
            drawn = select(_row.id).where(waiting, _row.day == day).order_by(had_a_draw, _row.key)
            lucky = _row.id.in_(drawn.limit(allowed - taken))
            connection.execute(executions.update().where(lucky).values(stage="chosen"))
    passed_over = and_(waiting, _row.day < day_of(now) - _DAYS_OF_PATTERN)
    connection.execute(executions.delete().where(passed_over))


def lease(
    connection: Connection, suite: str, size: int, tried: Sequence[int]
) -> dict[int, Execution]:
    """Oldest first, and those that failed before last, so that they cannot block the rest."""
    free = and_(_chosen(suite), _row.leased_until < time.time(), _row.id.not_in(tried))
    query = select(_row.id, _row.execution).where(free).order_by(_row.tries, _row.time, _row.id)
    leased = {
        row.id: EXECUTION.validate_json(row.execution)
        for row in connection.execute(query.limit(size))
    }
    renew(connection, list(leased))
    return leased


def renew(connection: Connection, ids: Sequence[int]) -> None:
    _update(connection, ids, leased_until=time.time() + LEASE_SECONDS)


def is_any_left(connection: Connection, suite: str, tried: Sequence[int]) -> bool:
    return _count(connection, _chosen(suite), _row.id.not_in(tried)) > 0


def release(connection: Connection, ids: Sequence[int]) -> None:
    _update(connection, ids, leased_until=0)


def save_score(connection: Connection, id: int, yardstick: str, score: Score) -> None:
    _update(
        connection,
        [id],
        stage="scored",
        yardstick=yardstick,
        score=score.value,
        criteria=json.dumps({criterion.name: criterion.score for criterion in score.criteria}),
        evidence=SCORE.dump_json(score).decode(),
    )


def save_failure(connection: Connection, id: int, *, strike: bool) -> None:
    """A strike is a failure of this execution's own, while others were being scored."""
    _update(connection, [id], tries=_row.tries + 1, strikes=_row.strikes + int(strike))
    struck_out = and_(_row.id == id, _row.stage == "chosen", _row.strikes >= MOST_STRIKES)
    connection.execute(executions.update().where(struck_out).values(stage="unscorable"))


def count_unscored(connection: Connection, suite: str) -> int:
    return _count(connection, _chosen(suite))


def first_awaited_time(connection: Connection, suite: str) -> float | None:
    """Of the executions whose score is still expected."""
    earliest: float | None = connection.scalar(
        select(func.min(_row.time)).where(_chosen(suite), _row.strikes == 0)
    )
    return earliest


def _chosen(suite: str) -> ColumnElement[bool]:
    return and_(_row.suite == suite, _row.stage == "chosen")


def _still_to_come(connection: Connection, suite: str, now: float) -> int:
    """The most that any day of the last week brought after this time of day."""
    today = day_of(now)
    return max(
        _count(
            connection,
            _row.suite == suite,
            _row.time > now - back * DAY,
            _row.time < (today - back + 1) * DAY,
        )
        for back in range(1, _DAYS_OF_PATTERN + 1)
    )


def _count(connection: Connection, *conditions: ColumnElement[bool]) -> int:
    return connection.scalar(select(func.count()).select_from(executions).where(*conditions)) or 0


def _update(connection: Connection, ids: Sequence[int], **values: object) -> None:
    # A worker that outlived its lease must not undo what its successor did.
    unscored = and_(_row.id.in_(ids), _row.stage == "chosen")
    connection.execute(executions.update().where(unscored).values(**values))
