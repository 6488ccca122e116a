"""Pick the kind of target that a variant describes."""

from collections.abc import Mapping
from contextlib import AbstractAsyncContextManager, nullcontext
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


def open_target(
    variant: Variant, caller: Caller, *, account: str, environ: Mapping[str, str]
) -> AbstractAsyncContextManager[Target]:
    if variant.program:
        from gate.targets.program import open_program

        return open_program(variant, variant.program, caller, account, environ)
    assert variant.model is not None
    if variant.tools or variant.mcp_servers or variant.skill:
        from gate.targets.tool_loop import open_tool_loop

        return open_tool_loop(variant, variant.model, caller, account, environ)
    return nullcontext(ModelTarget(variant.model, caller, account))
