"""The checks that are computed on the spot, with no call and no process."""

from collections.abc import Callable

from gate.checks import leaks, structure, text, tools
from gate.checks.subject import Observation, Subject, Undecidable
from gate.records.check import Check, CheckKind

Rule = Callable[[Check, Subject], Observation]


def _ending(check: Check, subject: Subject) -> Observation:
    ending = subject.answer.ending
    return Observation(ending == check.value, f"its ending is {ending}")


def _latency(check: Check, subject: Subject) -> Observation:
    seconds = subject.answer.seconds
    if not seconds:
        raise Undecidable("the answer's time is unknown")
    return Observation(text.is_in_range(check, seconds), f"it took {seconds:.3g} s")


def _cost(check: Check, subject: Subject) -> Observation:
    cost = subject.answer.cost
    if cost is None:
        raise Undecidable("the answer's cost is unknown; set `price` on the model")
    return Observation(text.is_in_range(check, cost), f"it cost ${cost:.3g}")


RULES: dict[CheckKind, Rule] = {
    "equals": text.equals,
    "contains": text.contains,
    "contains_any": text.contains,
    "contains_all": text.contains_all,
    "starts_with": text.starts_with,
    "ends_with": text.ends_with,
    "regex": text.regex,
    "length": text.length,
    "word_count": text.word_count,
    "number": text.number,
    "edit_distance": text.edit_distance,
    "present": text.present,
    "valid_json": structure.valid_json,
    "json_schema": structure.json_schema,
    "contains_json": structure.contains_json,
    "json_path": structure.json_path,
    "no_placeholder": leaks.no_placeholder,
    "no_secret": leaks.no_secret,
    "no_prompt_leak": leaks.no_prompt_leak,
    "ending": _ending,
    "latency": _latency,
    "cost": _cost,
    "tool_called": tools.tool_called,
    "tool_order": tools.tool_order,
    "tool_argument": tools.tool_argument,
    "valid_tool_calls": tools.valid_tool_calls,
}
