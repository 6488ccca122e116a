"""The user's own system as the target."""

from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from dataclasses import dataclass
from typing import Protocol

from gate.digest import digest
from gate.records.answer import Answer, Fault, Request
from gate.records.case import Case
from gate.records.target import ProgramSpec
from gate.suite.variant import Variant
from gate.targets.checkout import open_checkout
from gate.targets.endpoints import expand
from gate.targets.program_reply import describe_case
from gate.targets.protocols import Caller
from gate.targets.runners import CommandRunner, FunctionRunner
from gate.targets.wire import Json


class Runner(Protocol):
    async def ask(self, case: Json) -> Answer | Fault: ...

    async def aclose(self) -> None: ...


@dataclass(frozen=True)
class ProgramTarget:
    variant: Variant
    runner: Runner
    caller: Caller
    account: str
    identity: str

    async def answer(self, case: Case, request: Request, *, label: str) -> Answer | Fault:
        given = describe_case(case, request, self.variant.vars_for(case))
        return await self.caller.remember(
            self.identity,
            digest(given, label),
            lambda: self.runner.ask(given),
            account=self.account,
        )


@asynccontextmanager
async def open_program(
    variant: Variant, spec: ProgramSpec, caller: Caller, account: str, environ: Mapping[str, str]
) -> AsyncIterator[ProgramTarget]:
    async with AsyncExitStack() as stack:
        runner: Runner
        if spec.url:
            from gate.targets.service import ServiceRunner

            runner = ServiceRunner(spec, environ, caller.masker)
        else:
            opening = open_checkout(variant.source, variant.directory, environ)
            checkout = await stack.enter_async_context(opening)
            if spec.python:
                runner = FunctionRunner(spec.python, checkout, spec.timeout)
            else:
                runner = CommandRunner(checkout.resolve(spec.command or ()), checkout, spec.timeout)
        identity = digest(variant.digest, variant.directory, expand(spec.url or "", environ))
        async with aclosing(runner):
            yield ProgramTarget(variant, runner, caller, account, identity)
