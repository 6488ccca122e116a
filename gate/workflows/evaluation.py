"""The part of a run that spends: one caller, shared by every suite and by blame."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from gate.masking import Masker
from gate.records.finding import Finding
from gate.records.result import Spend, SuiteResult
from gate.run.caller import open_caller
from gate.run.progress import Progress
from gate.run.sampler import Session
from gate.run.settings import CallSettings
from gate.run.tasks import run_together
from gate.suite.config import DEFAULT_CONFIG
from gate.workflows.lineup import Lineup
from gate.workflows.suite_run import run_suite, suite_findings

# Enough to fill the gaps between one suite's rounds without starting every program at once.
_SUITES_AT_ONCE = 4


# No repr: on Python 3.11 `asyncio.run` would build one of every sample, twice.
@dataclass(frozen=True, repr=False)
class Evaluation:
    suites: list[SuiteResult]
    findings: list[Finding]
    spend: dict[str, Spend]


@dataclass(frozen=True, kw_only=True)
class Evaluator:
    settings: CallSettings
    environ: Mapping[str, str]
    masker: Masker
    progress: Progress = field(default_factory=Progress)
    stop_at_red_line: bool = False
    config_path: str = DEFAULT_CONFIG
    blame_calls: int = 0

    def evaluate(self, lineups: Sequence[Lineup]) -> Evaluation:
        return asyncio.run(self._evaluate(lineups))

    async def _evaluate(self, lineups: Sequence[Lineup]) -> Evaluation:
        async with open_caller(self.settings, self.environ, self.masker) as caller:
            session = Session(caller, self.environ, self.progress, self.stop_at_red_line)
            turns = asyncio.Semaphore(_SUITES_AT_ONCE)

            async def in_turn(lineup: Lineup) -> SuiteResult:
                async with turns:
                    return await run_suite(lineup, session)

            suites = await run_together(in_turn(lineup) for lineup in lineups)
            ran = list(zip(lineups, suites, strict=True))
            findings = [finding for each in ran for finding in suite_findings(*each)]
            if self.blame_calls and any(finding.level == "fail" for finding in findings):
                suites = await self._with_blame(ran, session)
            return Evaluation(suites, findings, caller.spend())

    async def _with_blame(
        self, ran: Sequence[tuple[Lineup, SuiteResult]], session: Session
    ) -> list[SuiteResult]:
        """It comes last, so that it cannot take calls under a cap from any verdict."""
        from gate.workflows.blame.explain import explain, needs_blame

        suites, left = [], self.blame_calls
        waiting = sum(needs_blame(suite) for _, suite in ran)
        for lineup, suite in ran:
            if needs_blame(suite) and not session.stopped:
                blame = await explain(lineup, suite, session, self.config_path, left // waiting)
                suite = suite.model_copy(update={"blame": blame})
                left, waiting = left - blame.calls, waiting - 1
            suites.append(suite)
        return suites
