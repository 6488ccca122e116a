"""One JSON value of a log to executions."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from gate.monitor.logs.spans import read_spans
from gate.monitor.logs.transcript import read_calls, read_reply, read_turns
from gate.monitor.times import parse_time
from gate.records.answer import Answer
from gate.records.monitor_history import Execution
from gate.suite.values import as_text, header_key, name_key

# Why something well formed was passed over.
Skipped = str
TOO_DEEP = ValueError("This JSON is nested too deeply.")

_UNKNOWN = ("none", "null", "", "-", "na", "n/a")
_SPELLINGS = {
    "input": ("input", "messages", "question", "query", "userinput", "prompt"),
    "output": ("output", "answer", "response", "completion"),
    "time": ("timestamp", "time", "ts", "createdat", "datetime", "date"),
    "id": ("id", "executionid", "requestid", "traceid"),
    "suite": ("suite",),
    "prompt_version": ("promptversion",),
    "context": ("context",),
    "vars": ("vars", "variables"),
    "expected": ("expected",),
    "tool_calls": ("toolcalls",),
    "finish_reason": ("finishreason", "stopreason"),
    "seconds": ("seconds",),
    "milliseconds": ("latencyms", "durationms"),
    "cost": ("cost",),
    "error": ("error",),
}


def read_executions(
    value: object, suites: Sequence[str]
) -> Iterator[Execution | Skipped | ValueError]:
    """Errors are yielded, so that one bad span does not cost the rest of its batch."""
    try:
        for fields in _entries(value, suites):
            try:
                yield fields if isinstance(fields, str) else _execution(fields, suites)
            except ValueError as error:
                yield error
    except ValueError as error:
        yield error
    except RecursionError:
        yield TOO_DEEP


def _entries(value: object, suites: Sequence[str]) -> Iterator[dict[str, Any] | Skipped]:
    if isinstance(value, ValueError):
        raise value
    if not isinstance(value, dict):
        raise ValueError('This is not an object. Write {"input": ..., "output": ...}.')
    if "resourceSpans" in value or "resource_spans" in value:
        yield from read_spans(value, suites)
    elif "resourceLogs" not in value and "resourceMetrics" not in value:
        yield {name: value[key] for name, key in _keys(tuple(value))}


@lru_cache(maxsize=256)
def _keys(present: tuple[str, ...]) -> list[tuple[str, str]]:
    """Which key holds each field: `promptVersion` and `Prompt Version` are one name."""
    plain = {header_key(key): key for key in present}
    return [
        (name, plain[spelling])
        for name, spellings in _SPELLINGS.items()
        if (spelling := next((s for s in spellings if s in plain), None))
    ]


def _execution(fields: dict[str, Any], suites: Sequence[str]) -> Execution | Skipped:
    if fields.get("error") and not fields.get("output"):
        return "the call ended in an error"
    if fields.get("input") is None or "output" not in fields:
        missing = "input" if fields.get("input") is None else "output"
        raise ValueError(f'It has no "{missing}". Write {{"input": ..., "output": ...}}.')
    turns, earlier_calls = read_turns(fields["input"])
    asked = [turn.content for turn in turns if turn.role == "user"]
    # A template may take all that it needs from the variables or the context.
    if not asked or not ("".join(asked).strip() or fields.get("vars") or fields.get("context")):
        return "the user sent no text"
    reply = read_reply(fields["output"], fields.get("finish_reason"))
    context, time = fields.get("context"), fields.get("time")
    return Execution(
        suite=_suite(fields.get("suite"), suites),
        messages=turns,
        answer=Answer(
            text=reply.text,
            ending=reply.ending,
            tool_calls=(
                *earlier_calls,
                *(read_calls(fields.get("tool_calls")) or reply.tool_calls),
            ),
            seconds=_number(fields, "seconds") or (_number(fields, "milliseconds") or 0) / 1000,
            cost=_number(fields, "cost"),
        ),
        id=_text(fields.get("id")),
        time=None if time in (None, "") else parse_time(time),
        prompt_version=_text(fields.get("prompt_version")),
        context=_text("\n\n".join(map(as_text, context)) if isinstance(context, list) else context),
        vars=fields["vars"] if isinstance(fields.get("vars"), dict) else {},
        expected=_text(fields.get("expected")),
    )


def _suite(named: object, suites: Sequence[str]) -> str:
    if named in suites:
        return str(named)
    if not named and len(suites) == 1:
        return suites[0]
    for suite in suites:
        if name_key(suite) == name_key(str(named)):
            return suite
    problem = f"There is no suite {named!r:.40}." if named else "It names no suite."
    raise ValueError(f'{problem} Set "suite" to one of: {", ".join(suites)}.')


def _text(value: object) -> str | None:
    return None if value in (None, "") else as_text(value).strip()


def _number(fields: dict[str, Any], name: str) -> float | None:
    if name not in fields or str(fields[name]).strip().lower() in _UNKNOWN:
        return None
    try:
        number = float(fields[name])
    except (TypeError, ValueError, OverflowError):
        raise ValueError(f"Its {name} is not a number. Write it like 1.25.") from None
    return number if math.isfinite(number) else None
