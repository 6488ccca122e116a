"""A model that calls tools until it has an answer."""

from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from dataclasses import dataclass, replace

from gate.digest import digest
from gate.records.answer import Answer, Fault, Message, Request, ToolCall
from gate.records.case import Case
from gate.records.target import ModelSpec
from gate.suite.variant import Variant
from gate.targets.checkout import open_checkout
from gate.targets.endpoints import expand
from gate.targets.protocols import Caller
from gate.targets.toolbox import Stop, Toolbox

MOST_TURNS = 20
MOST_CALLS = 100


@dataclass(frozen=True)
class ToolLoop:
    model: ModelSpec
    toolbox: Toolbox
    caller: Caller
    account: str
    identity: str

    async def answer(self, case: Case, request: Request, *, label: str) -> Answer | Fault:
        if case.should_trigger is not None:
            return await self.caller.call(self.model, request, label=label, account=self.account)
        key = digest(request, case.tool_replies, label)
        # Two sides that share a first turn would look like one side wherever no tool is called.
        own_label = f"{label}:{self.identity}"
        return await self.caller.remember_transcript(
            self.identity,
            key,
            lambda: self._converse(case, request, own_label),
            account=self.account,
        )

    async def _converse(self, case: Case, request: Request, label: str) -> Answer | Fault:
        turns: list[Answer] = []
        try:
            request = replace(request, tools=(*request.tools, *await self.toolbox.served_tools()))
            while len(turns) < MOST_TURNS:
                turn = await self.caller.call(
                    self.model, request, label=label, account=self.account
                )
                if isinstance(turn, Fault):
                    return turn
                turns.append(turn)
                if self._is_last(turn, case):
                    return self._transcript(turns)
                if sum(len(each.tool_calls) for each in turns) > MOST_CALLS:
                    break
                calls = [await self.toolbox.run(call, case) for call in turn.tool_calls]
                turns[-1] = replace(turn, tool_calls=tuple(calls))
                told = Message("assistant", turn.text, _as_history(calls, len(turns)))
                request = replace(request, messages=(*request.messages, told))
        except Stop as stop:
            if isinstance(stop.outcome, Fault):
                return stop.outcome
            return self._transcript([*turns, stop.outcome])
        detail = f"It reached the limit of {MOST_TURNS} turns or {MOST_CALLS} tool calls."
        return self._transcript([*turns, Answer(text="", ending="looping", detail=detail, cost=0)])

    def _is_last(self, turn: Answer, case: Case) -> bool:
        left_open = any(self.toolbox.is_left_open(call, case) for call in turn.tool_calls)
        return left_open or not turn.tool_calls or turn.ending != "complete"

    def _transcript(self, turns: Sequence[Answer]) -> Answer:
        calls = [call for turn in turns for call in turn.tool_calls]
        asides = [text for turn in turns[:-1] for text in (turn.reasoning, turn.text)]
        costs = [turn.cost for turn in turns if turn.cost is not None]
        return replace(
            turns[-1],
            reasoning="\n\n".join(filter(None, [*asides, turns[-1].reasoning])),
            tool_calls=tuple(
                replace(call, name=self.toolbox.own_name(call.name), echo="") for call in calls
            ),
            input_tokens=sum(turn.input_tokens for turn in turns),
            output_tokens=sum(turn.output_tokens for turn in turns),
            cost=sum(costs) if len(costs) == len(turns) else None,
            seconds=sum(part.seconds for part in turns) + sum(call.seconds for call in calls),
            served_by=turns[0].served_by,
            # A conversation that a killed run began is as old as its first turn.
            batch=turns[0].batch,
        )


def _as_history(calls: Sequence[ToolCall], turn: int) -> tuple[ToolCall, ...]:
    """With an id each, which some servers leave out, and no time, which would defeat the cache."""
    return tuple(
        replace(call, id=call.id or f"call_{turn}_{at}", seconds=0) for at, call in enumerate(calls)
    )


@asynccontextmanager
async def open_tool_loop(
    variant: Variant, model: ModelSpec, caller: Caller, account: str, environ: Mapping[str, str]
) -> AsyncIterator[ToolLoop]:
    servers = variant.mcp_servers.values()
    async with AsyncExitStack() as stack:
        checkout = None
        if any(server.command for server in servers):
            opening = open_checkout(variant.source, variant.directory, environ)
            checkout = await stack.enter_async_context(opening)
        urls = [expand(server.url, environ) for server in servers if server.url]
        identity = digest(variant.digest, variant.directory, caller.identify(model), urls)
        async with aclosing(Toolbox(variant, checkout, environ, caller.masker)) as toolbox:
            yield ToolLoop(model, toolbox, caller, account, identity)
