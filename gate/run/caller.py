"""The one way to a model: each request and label is paid for once, within the run's caps."""

import asyncio
import json
import os
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace

from gate.digest import digest
from gate.masking import Masker
from gate.records.answer import Answer, Fault, Request
from gate.records.result import Spend
from gate.records.target import ModelSpec
from gate.run.budget import Budget, Quote
from gate.run.cache import DiskCache
from gate.run.entries import dump_answer, load_answer, scrub
from gate.run.models import Models
from gate.run.prices import most_cost, price_of
from gate.run.settings import CallSettings
from gate.targets.protocols import Produce
from gate.targets.throttle import HIGHEST_LIMIT, Throttle

# More would starve each other of a runner's few cores, and time out through no fault of theirs.
PROGRAMS_AT_ONCE = 8


@asynccontextmanager
async def open_caller(
    settings: CallSettings, environ: Mapping[str, str], masker: Masker
) -> AsyncIterator["ModelCaller"]:
    caller = ModelCaller(settings, environ, masker)
    try:
        yield caller
    finally:
        await caller.aclose()


class ModelCaller:
    def __init__(self, settings: CallSettings, environ: Mapping[str, str], masker: Masker) -> None:
        self.most_in_flight = settings.concurrency or HIGHEST_LIMIT
        self.masker = masker
        self._batch = os.urandom(6).hex()
        self._models = Models(environ, masker, settings.concurrency)
        self._budget = Budget(settings.caps)
        self._programs = Throttle(settings.concurrency or PROGRAMS_AT_ONCE)
        self._disk = DiskCache(settings.cache_file) if settings.cache_file else None
        self._answers: dict[str, Answer] = {}
        self._working: set[str] = set()
        self._early_crashes: defaultdict[str, dict[str, Answer]] = defaultdict(dict)
        self._in_flight: dict[str, list[asyncio.Future[Answer | Fault | None]]] = {}

    def spend(self) -> dict[str, Spend]:
        return self._budget.spend()

    def identify(self, model: ModelSpec) -> str:
        return self._models.identify(model)

    async def call(
        self,
        model: ModelSpec,
        request: Request,
        *,
        label: str,
        account: str,
        usable: Callable[[Answer], bool] | None = None,
    ) -> Answer | Fault:
        def pay() -> Awaitable[Answer | Fault]:
            return self._budget.pay(
                lambda: self._models.complete(model, request),
                lambda: Quote(model.name, most_cost(model, len(repr(request).encode()))),
                account,
            )

        return await self._once(self._key(model, request, label), pay, account, usable)

    async def remember(
        self, program: str, key: str, produce: Produce, *, account: str
    ) -> Answer | Fault:
        async def pay() -> Answer | Fault:
            async with self._programs:
                return await self._budget.pay(produce, lambda: Quote("the program", 0), account)

        return await self.remember_transcript(program, key, pay, account=account)

    async def remember_transcript(
        self, program: str, key: str, produce: Produce, *, account: str
    ) -> Answer | Fault:
        """Crashes are stored only once the program has shown that it can run here.

        Storing them all would outlast the mending of a missing package; storing none would let a
        flaky program be re-run until it is green.
        """

        async def within_caps() -> Answer | Fault:
            return self._budget.refusal() or await produce()

        def usable(answer: Answer) -> bool:
            return answer.ending != "crashed" or program in self._working

        key = digest(program, key)
        outcome = await self._once(key, within_caps, account, usable)
        if isinstance(outcome, Answer) and not usable(outcome):
            self._early_crashes[program][key] = outcome
        elif isinstance(outcome, Answer):
            self._working.add(program)
            for early in self._early_crashes.pop(program, {}).items():
                self._store(*early)
        return outcome

    async def embed(
        self, model: ModelSpec, texts: Sequence[str], *, account: str
    ) -> list[list[float]] | Fault:
        if not texts:
            return []

        async def produce() -> Answer | Fault:
            embedded = await self._models.embed(model, texts)
            if isinstance(embedded, Fault):
                return embedded
            vectors, tokens = embedded
            cost = price_of(model, tokens, 0)
            return Answer(text=json.dumps(vectors), input_tokens=tokens, cost=cost)

        def quote() -> Quote:
            return Quote(model.name, price_of(model, len(repr(texts).encode()), 0))

        key = digest("embedding", self.identify(model), list(texts))
        outcome = await self._once(key, lambda: self._budget.pay(produce, quote, account), account)
        return outcome if isinstance(outcome, Fault) else list(json.loads(outcome.text))

    async def aclose(self) -> None:
        if self._disk:
            self._disk.close()
        await self._models.aclose()

    def _key(self, model: ModelSpec, request: Request, label: str) -> str:
        turns = [(turn.role, turn.content, turn.tool_calls) for turn in request.messages]
        return digest(self.identify(model), turns, request.tools, label)

    async def _once(
        self,
        key: str,
        produce: Produce,
        account: str,
        usable: Callable[[Answer], bool] | None = None,
    ) -> Answer | Fault:
        outcome: Answer | Fault | None = self._recall(key)
        while outcome is None and key in self._in_flight:
            shared = asyncio.get_running_loop().create_future()
            self._in_flight[key].append(shared)
            # None: the call that we joined was cancelled.
            outcome = await shared
        if outcome is not None:
            if isinstance(outcome, Answer):
                self._budget.note_cached(account)
            return outcome
        joined = self._in_flight[key] = []
        try:
            outcome = self._keep(key, await produce(), usable)
            return outcome
        finally:
            del self._in_flight[key]
            for shared in joined:
                if not shared.done():
                    shared.set_result(outcome)

    def _recall(self, key: str) -> Answer | None:
        answer = self._answers.get(key)
        entry = self._disk.get(key) if answer is None and self._disk else None
        if entry and (answer := load_answer(entry)):
            self._answers[key] = answer
        return answer

    def _keep(
        self, key: str, outcome: Answer | Fault, usable: Callable[[Answer], bool] | None
    ) -> Answer | Fault:
        if isinstance(outcome, Fault):
            return replace(outcome, message=self.masker.mask(outcome.message))
        answer = scrub(outcome, self.masker, batch=outcome.batch or self._batch)
        if usable is None or usable(answer):
            self._store(key, answer)
        return answer

    def _store(self, key: str, answer: Answer) -> None:
        self._answers[key] = answer
        if self._disk:
            self._disk.put(key, dump_answer(answer))
