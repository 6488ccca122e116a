"""Score the executions that won one of their day's judgements."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from gate.checks.scorer import Scorer
from gate.monitor.store import queue
from gate.monitor.store.database import Store, StoreUnavailable
from gate.monitor.watched import Watched
from gate.monitor.workspace import Workspace
from gate.records.answer import Fault
from gate.records.monitor_history import Execution
from gate.records.result import Spend
from gate.records.sample import Score
from gate.run.tasks import run_together
from gate.targets.protocols import Caller

# A small first batch finds out cheaply whether the judge is down.
_FIRST_BATCH, _BATCH = 4, 20
_SECONDS_BETWEEN_LOOKS = 0.25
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
        async with workspace.open_caller() as caller:
            done = {each.name: await _score(workspace, store, each, caller) for each in suites}
            return done, caller.spend().get("judge", Spend())

    return asyncio.run(score_all())


def explain_fault(workspace: Workspace, fault: Fault) -> str:
    """An error may repeat the text that caused it, and a CI job's log can be public."""
    is_public = workspace.environ.get("CI") and not workspace.config.alerts.include_text
    if is_public and fault.kind in _OWN_FAULTS:
        return f"a fault ({fault.kind}) that may quote users, and so is shown only outside CI."
    return f"{fault.message.rstrip('.')}."


async def _score(workspace: Workspace, store: Store, watched: Watched, caller: Caller) -> Scoring:
    with store.writing() as connection:
        queue.choose(connection, watched.name, watched.watch.daily_judgements, workspace.now)
    policy, variant = watched.suite.policy, watched.suite.variant
    async with Scorer(policy, caller, code=variant.source, directory=variant.directory) as scorer:
        worker = _Worker(store, watched, scorer)
        while (batch := await worker.next_batch()) and await worker.score(batch):
            pass
    return worker.scoring


class _Worker:
    def __init__(self, store: Store, watched: Watched, scorer: Scorer) -> None:
        self._store, self._watched, self._scorer = store, watched, scorer
        self._failed: list[int] = []
        self.scoring = Scoring()

    async def next_batch(self) -> dict[int, Execution]:
        """Waits for what other workers hold, so that a dead one's share is not left behind."""
        size = _BATCH if self.scoring.scored else _FIRST_BATCH
        while True:
            with self._store.writing() as connection:
                batch = queue.lease(connection, self._watched.name, size, self._failed)
                if batch or not queue.is_any_left(connection, self._watched.name, self._failed):
                    return batch
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)

    async def score(self, batch: dict[int, Execution]) -> bool:
        """Whether it is worth going on."""
        results: dict[int, Score | Fault] = {}

        async def score_one(id: int, execution: Execution) -> None:
            case = self._watched.case(str(id), execution)
            request = self._watched.request(case, execution)
            results[id] = await self._scorer.score(case, execution.answer, request)

        renewing = asyncio.create_task(self._keep_leased(list(batch)))
        try:
            await run_together(score_one(*item) for item in batch.items())
        finally:
            # Also on an interrupt, which must not waste what was paid for.
            renewing.cancel()
            goes_on = self._settle(list(batch), results)
        return goes_on

    def _settle(self, leased: list[int], results: dict[int, Score | Fault]) -> bool:
        scores = {id: result for id, result in results.items() if isinstance(result, Score)}
        faults = {id: result for id, result in results.items() if isinstance(result, Fault)}
        # Answers that a rule failed were scored without the judge, and say nothing of it.
        judge_works = any(score.criteria or score.value for score in scores.values())
        with self._store.writing() as connection:
            queue.release(connection, leased)
            for id, score in scores.items():
                queue.save_score(connection, id, self._watched.yardstick, score)
            for id, fault in faults.items():
                queue.save_failure(connection, id, strike=judge_works and fault.kind in _OWN_FAULTS)
        self._failed += faults
        self.scoring.scored += len(scores)
        self.scoring.faults += faults.values()
        return judge_works or not faults

    async def _keep_leased(self, ids: list[int]) -> None:
        while True:
            await asyncio.sleep(queue.LEASE_SECONDS / 6)
            with suppress(StoreUnavailable), self._store.writing() as connection:
                queue.renew(connection, ids)
