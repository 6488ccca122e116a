"""Fetch and score the samples of one suite, for any number of variants."""

import asyncio
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

from gate.checks.scorer import Scorer
from gate.errors import InputError
from gate.records.answer import Fault
from gate.records.sample import CANDIDATE, Draw, Sample
from gate.run.caller import ModelCaller
from gate.run.progress import Progress
from gate.run.tasks import run_together
from gate.suite.alignment import SuitePair
from gate.suite.variant import Variant
from gate.targets.opening import open_target
from gate.targets.protocols import Target
from gate.verdict.red_lines import crosses_red_line


@dataclass
class Session:
    """What all suites of one run share."""

    caller: ModelCaller
    environ: Mapping[str, str]
    progress: Progress
    stop_at_red_line: bool = False
    stopped: Fault | None = None


def cache_label(draw: Draw, comparison: str) -> str:
    """Full runs are shared by all comparisons; confirming draws belong to one."""
    owner = "screen" if draw.phase == "screen" else f"confirm:{comparison}"
    return f"{owner}:{draw.case_id}:{draw.repeat}"


@asynccontextmanager
async def open_sampler(
    session: Session, pair: SuitePair, comparison: str, account: str | None = None
) -> AsyncIterator["Sampler"]:
    """Calls are charged to `account`, or else to each variant and the judge by name."""
    async with Scorer(
        pair.policy,
        session.caller,
        code=pair.check_code,
        directory=pair.candidate.directory,
        account=account or "judge",
    ) as scorer:
        yield Sampler(session, pair, scorer, comparison, account)


class Sampler:
    def __init__(
        self,
        session: Session,
        pair: SuitePair,
        scorer: Scorer,
        comparison: str,
        account: str | None,
    ) -> None:
        self._session, self._scorer = session, scorer
        self._comparison, self._account = comparison, account
        self._policy, self._cases = pair.policy, {case.id: case for case in pair.cases}
        self._variants: dict[str, tuple[Variant, Target]] = {}
        self.samples: dict[Draw, Sample] = {}

    @asynccontextmanager
    async def opened(self, variants: Mapping[str, Variant]) -> AsyncIterator[None]:
        """Start the variants' programs and servers, for as long as they are drawn from."""
        async with AsyncExitStack() as stack:
            for name, variant in variants.items():
                target = open_target(
                    variant,
                    self._session.caller,
                    account=self._account or name,
                    environ=self._session.environ,
                )
                self._variants[name] = variant, await stack.enter_async_context(target)
            yield

    async def draw(self, draws: Sequence[Draw], activity: str) -> list[Sample]:
        new = [draw for draw in draws if draw not in self.samples]
        await self._fetch(new, activity)
        passing_faults = [d for d in new if (fault := self.samples[d].fault) and not fault.final]
        await self._fetch(passing_faults, "redrawing")
        return [self.samples[draw] for draw in draws]

    async def _fetch(self, draws: Sequence[Draw], activity: str) -> None:
        if not draws:
            return
        self._session.progress.expect(len(draws), activity)
        # Booking the places first keeps the stored order independent of who answers first.
        self.samples.update((draw, Sample(draw=draw)) for draw in draws)
        queue = iter(draws)
        workers = min(len(draws), self._session.caller.most_in_flight)
        await run_together([self._work(queue) for _ in range(workers)])

    async def _work(self, queue: Iterator[Draw]) -> None:
        for count, draw in enumerate(queue, 1):
            self.samples[draw] = await self._sample(draw)
            self._session.progress.advance()
            if count % 256 == 0:
                # Cached answers never wait, and Ctrl-C is only seen at a wait.
                await asyncio.sleep(0)

    async def _sample(self, draw: Draw) -> Sample:
        if self._session.stopped:
            return Sample(draw=draw, fault=self._session.stopped)
        case, (variant, target) = self._cases[draw.case_id], self._variants[draw.variant]
        try:
            request = variant.request(case)
        except InputError as error:
            unrenderable = Fault(kind="precondition", message=str(error), final=True)
            return Sample(draw=draw, fault=unrenderable)
        answer = await target.answer(case, request, label=cache_label(draw, self._comparison))
        if isinstance(answer, Fault):
            return Sample(draw=draw, fault=answer)
        score = await self._scorer.score(case, answer, request)
        if isinstance(score, Fault):
            return Sample(draw=draw, answer=answer, fault=score)
        full_run = draw.variant == CANDIDATE and draw.phase == "screen"
        watched = full_run and self._session.stop_at_red_line
        if watched and crosses_red_line(case, score, self._policy):
            message = "The run stopped at the first crossed red line."
            self._session.stopped = Fault(kind="stopped", message=message, final=True)
        return Sample(draw=draw, answer=answer, score=score)
