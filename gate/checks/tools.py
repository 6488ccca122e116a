"""Exact checks on the tool calls in an answer."""

from collections.abc import Sequence
from typing import cast

from gate.checks.structure import fit_schema, look_at_path, same_json
from gate.checks.subject import Observation, Subject, Undecidable
from gate.checks.text import is_in_range
from gate.records.answer import ToolCall
from gate.records.check import Check
from gate.suite.check_wording import quote
from gate.wording import shorten


def tool_called(check: Check, subject: Subject) -> Observation:
    calls = subject.answer.tool_calls
    named = [call for call in calls if check.tool in (None, call.name)]
    count = sum(_has_arguments(call, check) for call in named)
    unbounded = check.minimum is None and check.maximum is None
    holds = count > 0 if unbounded else is_in_range(check, count)
    if named and not count:
        return Observation(holds, f"it was called with {quote(named[0].arguments, 120)}")
    return Observation(holds, _chain(calls))


def _has_arguments(call: ToolCall, check: Check) -> bool:
    if not isinstance(check.value, dict):
        return True
    given = call.arguments if isinstance(call.arguments, dict) else {}
    return all(
        name in given and same_json(given[name], wanted, check)
        for name, wanted in check.value.items()
    )


def tool_order(check: Check, subject: Subject) -> Observation:
    """Other calls may come between, but no listed tool may be used ahead of its turn."""
    wanted, done = cast(list[str], check.value), 0
    for call in subject.answer.tool_calls:
        if done < len(wanted) and call.name == wanted[done]:
            done += 1
        elif call.name in wanted[done:] and call.name not in wanted[:done]:
            break
    return Observation(done == len(wanted), _chain(subject.answer.tool_calls))


def tool_argument(check: Check, subject: Subject) -> Observation:
    calls = subject.answer.tool_calls
    seen = [look_at_path(check, call.arguments) for call in calls if call.name == check.tool]
    if not seen:
        return Observation(False, f"{check.tool} was not called; {_chain(calls)}")
    unclear = next((one for one in seen if one.holds is None), seen[-1])
    return next((one for one in seen if one.holds), unclear)


def valid_tool_calls(check: Check, subject: Subject) -> Observation:
    calls = subject.answer.tool_calls
    tools = {tool.name: tool for tool in subject.request.tools} if subject.request else {}
    if calls and not tools:
        raise Undecidable("the suite declares no `tools` to hold the calls against")
    for call in calls:
        if call.name not in tools:
            return Observation(False, f"there is no tool {quote(call.name)}")
        fit = fit_schema(tools[call.name].parameters, call.arguments)
        if not fit.holds:
            return Observation(False, f"{call.name} {fit.evidence}")
    return Observation(bool(calls), _chain(calls))


def _chain(calls: Sequence[ToolCall]) -> str:
    names = shorten(" → ".join(call.name for call in calls), 160)
    return f"the calls were {names}" if calls else "no tool was called"
