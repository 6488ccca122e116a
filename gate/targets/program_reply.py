"""What the user's program is given, and what its reply means."""

import json
from typing import Any

from pydantic import Field, JsonValue, ValidationError

from gate.records.answer import Answer, Fault, Request, ToolCall
from gate.records.base import Record
from gate.records.case import Case
from gate.targets.wire import Json, read_arguments, read_json

MOST_REPLY_BYTES = 2_000_000


class _Call(Record):
    id: str = ""
    name: str
    arguments: JsonValue = None
    result: JsonValue = None
    is_error: bool = False
    simulated: bool = False
    seconds: float = Field(default=0, ge=0)


class _Reply(Record):
    answer: JsonValue = None
    context: JsonValue = None
    reasoning: str | None = None
    tool_calls: list[_Call] | None = None
    input_tokens: int = Field(default=0, ge=0)
    output_tokens: int = Field(default=0, ge=0)
    cost: float | None = Field(default=None, ge=0)
    missing_precondition: str | None = None
    outage: str | None = None


_FIELDS = frozenset(_Reply.model_fields)
_DECIDING = ("answer", "missing_precondition", "outage")


def describe_case(case: Case, request: Request, variables: Json) -> Json:
    """Nothing that the answer is checked against is in it."""
    return {
        "id": case.id,
        "input": case.input[-1].content if case.input else "",
        "messages": [{"role": turn.role, "content": turn.content} for turn in request.messages],
        "context": case.context,
        "vars": variables,
    }


def crash(detail: str, seconds: float = 0) -> Answer:
    return Answer(text="", ending="crashed", detail=detail, cost=0, seconds=seconds)


def read_output(output: bytes, seconds: float) -> Answer | Fault:
    document = read_json(output)
    if _is_reply(document):
        return read_value(document, seconds)
    text = output.decode(errors="replace").removesuffix("\n").removesuffix("\r")
    return Answer(text=text, seconds=seconds)


def read_value(value: Any, seconds: float) -> Answer | Fault:
    if not _is_reply(value):
        return Answer(text=as_plain(value), seconds=seconds)
    try:
        reply = _Reply.model_validate(value)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        return crash(f"its reply is not valid at `{place}`: {first['msg']}", seconds)
    if reply.missing_precondition:
        return Fault(kind="precondition", message=reply.missing_precondition, final=True)
    if reply.outage:
        return Fault(kind="provider", message=f"The program reports an outage: {reply.outage}")
    passages = reply.context if isinstance(reply.context, list) else [reply.context]
    return Answer(
        text=as_plain(reply.answer),
        reasoning=reply.reasoning or "",
        context="\n\n".join(map(as_plain, passages)),
        tool_calls=tuple(map(_tool_call, reply.tool_calls or ())),
        input_tokens=reply.input_tokens,
        output_tokens=reply.output_tokens,
        cost=reply.cost,
        seconds=seconds,
    )


def as_plain(value: object) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False)


def _is_reply(value: object) -> bool:
    """Any other object is itself the answer, so that none of its keys is dropped."""
    return (
        isinstance(value, dict) and value.keys() <= _FIELDS and any(k in value for k in _DECIDING)
    )


def _tool_call(call: _Call) -> ToolCall:
    result = None if call.result is None else as_plain(call.result)
    read: Json = {"arguments": read_arguments(call.arguments), "result": result}
    return ToolCall(**call.model_dump() | read)
