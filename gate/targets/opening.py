"""Pick the kind of target that a variant describes."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass

from gate.records.answer import Answer, Fault, Request
from gate.records.case import Case
from gate.records.target import ModelSpec
from gate.suite.variant import Variant
from gate.targets.protocols import Caller, Target


@dataclass(frozen=True)
class ModelTarget:
    model: ModelSpec
    caller: Caller
    account: str

    async def answer(self, case: Case, request: Request, *, label: str) -> Answer | Fault:
        return await self.caller.call(self.model, request, label=label, account=self.account)


@asynccontextmanager
async def open_target(
    variant: Variant, caller: Caller, *, account: str, environ: Mapping[str, str]
) -> AsyncIterator[Target]:
    assert variant.model is not None
    yield ModelTarget(variant.model, caller, account)
