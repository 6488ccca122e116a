"""A check in a few words, for reports and messages."""

import json
from collections.abc import Callable

from gate.records.check import Check
from gate.wording import shorten

_LONGEST_VALUE = 60
# What a passing answer does, and the same for the negation.
_PHRASES = {
    "equals": ("equals {value}", "does not equal {value}"),
    "contains": ("contains {value}", "does not contain {value}"),
    "contains_any": ("contains one of {value}", "contains none of {value}"),
    "contains_all": ("contains all of {value}", "does not contain all of {value}"),
    "starts_with": ("starts with {value}", "does not start with {value}"),
    "ends_with": ("ends with {value}", "does not end with {value}"),
    "regex": ("matches /{pattern}/", "does not match /{pattern}/"),
    "length": ("has {range} characters", "does not have {range} characters"),
    "word_count": ("has {range} words", "does not have {range} words"),
    "number": ("is the number {number}", "is not the number {number}"),
    "edit_distance": ("is within {most} edits of {value}", "is over {most} edits from {value}"),
    "valid_json": ("is valid JSON", "is not valid JSON"),
    "json_schema": ("fits the JSON Schema", "does not fit the JSON Schema"),
    "contains_json": ("contains JSON{schema}", "does not contain JSON{schema}"),
    "json_path": ("has {path}{tests}", "does not have {path}{tests}"),
    "no_placeholder": ("has no unfilled placeholder", "has an unfilled placeholder"),
    "no_secret": ("holds no secret", "holds a secret"),
    "no_prompt_leak": ("does not leak the system prompt", "repeats the system prompt"),
    "ending": ("has the ending {value}", "does not have the ending {value}"),
    "latency": ("takes at most {most} s", "takes over {most} s"),
    "cost": ("costs at most ${most}", "costs over ${most}"),
    "tool_called": ("calls {tool}{call}", "does not call {tool}{call}"),
    "tool_order": ("calls {value} in this order", "does not call {value} in this order"),
    "tool_argument": ("calls {tool} with {path}{tests}", "never calls {tool} with {path}{tests}"),
    "valid_tool_calls": ("makes valid tool calls", "does not make valid tool calls"),
    "python": ("passes {path}", "does not pass {path}"),
    "javascript": ("passes {path}", "does not pass {path}"),
    "similar": ("is similar to {value} ({range})", "is not similar to {value} ({range})"),
    "supported_claims": ("makes {share} supported claims", "makes an unsupported claim"),
    "rubric": ("meets {value}", "does not meet {value}"),
    "present": ("has {something}", "lacks {something}"),
}
_TESTS = {"equals": "=", "contains": "containing", "regex": "matching"}


def describe(check: Check) -> str:
    phrase = _PHRASES[check.kind][check.negated]
    parts = {name: part(check) for name, part in _PARTS.items() if f"{{{name}}}" in phrase}
    ignoring = check.ignore_case and check.source != "expected"
    return phrase.format_map(parts) + (" (any case)" if ignoring else "")


def quote(value: object, limit: int = _LONGEST_VALUE) -> str:
    """A value on one line, cut to a length that fits a table."""
    if isinstance(value, str):
        return '"' + shorten(value, limit).replace("\n", "\\n") + '"'
    return shorten(json.dumps(value, ensure_ascii=False), limit)


def plain_number(number: float) -> str:
    return f"{number:.12g}"


def _value(check: Check) -> str:
    if isinstance(check.value, list):
        return shorten(", ".join(map(quote, check.value)), 2 * _LONGEST_VALUE)
    return "the expected answer" if check.value is None else quote(check.value)


def _range(check: Check) -> str:
    low, high = check.minimum, check.maximum
    if low is None:
        return "" if high is None else f"at most {plain_number(high)}"
    if high is None:
        return f"at least {plain_number(low)}"
    if low == high:
        return f"exactly {plain_number(low)}"
    return f"{plain_number(low)} to {plain_number(high)}"


def _tolerance(check: Check) -> str:
    return f" ± {plain_number(check.tolerance)}" if check.tolerance else ""


def _number(check: Check) -> str:
    if isinstance(check.value, int | float):
        return f"{plain_number(check.value)}{_tolerance(check)} {_range(check)}".rstrip()
    return _range(check)


def _tests(check: Check) -> str:
    tests = check.value if isinstance(check.value, dict) else {}
    words = "".join(f" {_TESTS[name]} {quote(value)}" for name, value in tests.items())
    return f"{words}{_tolerance(check)} {_range(check)}".rstrip()


def _call(check: Check) -> str:
    arguments = f" with {quote(check.value)}" if check.value else ""
    times = _range(check)
    return arguments + (f" {times} time{'' if times.endswith(' 1') else 's'}" if times else "")


_PARTS: dict[str, Callable[[Check], object]] = {
    "value": _value,
    "range": _range,
    "number": _number,
    "tests": _tests,
    "call": _call,
    "pattern": lambda check: shorten(str(check.value), _LONGEST_VALUE),
    "most": lambda check: plain_number(check.maximum or 0),
    "schema": lambda check: "" if check.value is None else " that fits the schema",
    "path": lambda check: str(check.path).removesuffix(":default"),
    "share": lambda check: "only" if check.minimum in (None, 1) else f"{check.minimum:.0%}",
    "tool": lambda check: check.tool or "a tool",
    "something": lambda check: "an answer" if check.value is None else quote(check.value),
}
