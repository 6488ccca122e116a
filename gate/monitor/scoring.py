"""Score the executions that won one of their day's judgements."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field

from gate.checks.scorer import Scorer
from gate.monitor.store import queue
from gate.monitor.store.database import Store
from gate.monitor.watched import Watched
from gate.monitor.workspace import Workspace
from gate.records.answer import Fault
from gate.records.monitor_history import Execution
from gate.records.result import Spend
from gate.records.sample import Score
from gate.run.caller import open_caller
from gate.run.settings import CallSettings
from gate.run.tasks import run_together
from gate.targets.protocols import Caller

# A small first batch finds out cheaply whether the judge is down.
_FIRST_BATCH, _BATCH = 4, 20
# Faults that one execution can cause by itself, by being too long for the judge, say.
_OWN_FAULTS = ("judge", "check", "rejected", "provider", "precondition")


@dataclass
class Scoring:
    scored: int = 0
    faults: list[Fault] = field(default_factory=list)


def score_suites(
    workspace: Workspace, store: Store, suites: Sequence[Watched]
) -> tuple[dict[str, Scoring], Spend]:
    async def score_all() -> tuple[dict[str, Scoring], Spend]:
        # No cache file: production text is kept in the store and nowhere else.
        settings = CallSettings(caps=workspace.project.config.caps)
        async with open_caller(settings, workspace.environ, workspace.masker) as caller:
            done = {each.name: await _score(workspace, store, each, caller) for each in suites}
            return done, caller.spend().get("judge", Spend())

    return asyncio.run(score_all())


async def _score(workspace: Workspace, store: Store, watched: Watched, caller: Caller) -> Scoring:
    scoring, failed = Scoring(), list[int]()
    with store.writing() as connection:
        queue.choose(connection, watched.name, watched.watch.daily_judgements, workspace.now)
    suite = watched.suite
    scorer = Scorer(
        suite.policy, caller, code=suite.variant.source, directory=suite.variant.directory
    )

    async def score_one(id: int, execution: Execution) -> Score | Fault:
        case = watched.case(str(id), execution)
        result = await scorer.score(case, execution.answer, watched.request(case, execution))
        if isinstance(result, Score):
            with store.writing() as connection:
                queue.save_score(connection, id, watched.yardstick, result)
            scoring.scored += 1
        return result

    async with scorer:
        while True:
            with store.writing() as connection:
                size = _BATCH if scoring.scored else _FIRST_BATCH
                batch = queue.lease(connection, watched.name, size, failed)
            try:
                results = await run_together(score_one(*item) for item in batch.items())
            except BaseException:
                with store.writing() as connection:
                    queue.release(connection, list(batch))
                raise
            faults = {id: f for id, f in zip(batch, results, strict=True) if isinstance(f, Fault)}
            # Answers that a rule failed were scored without the judge, and say nothing of it.
            judge_works = any(isinstance(r, Score) and (r.criteria or r.value) for r in results)
            with store.writing() as connection:
                for id, fault in faults.items():
                    queue.save_failure(
                        connection, id, strike=judge_works and fault.kind in _OWN_FAULTS
                    )
            failed += faults
            scoring.faults += faults.values()
            if not batch or (faults and not judge_works):
                return scoring
