"""Chat messages, as OpenAI, Anthropic and OpenTelemetry write them, to turns and an answer."""

import json
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from gate.records.answer import Ending, Message, ToolCall
from gate.suite.values import as_text

_ROLES: dict[str, Literal["system", "user", "assistant"]] = {
    "system": "system",
    "developer": "system",
    "assistant": "assistant",
    "ai": "assistant",
    "model": "assistant",
}
_TEXT_PARTS = ("text", "input_text", "output_text", "refusal")
_CALL_PARTS = ("tool_call", "tool_use", "function_call", "function")
_RESULT_PARTS = ("tool_call_response", "tool_result")
_ENDINGS: dict[str, Ending] = {
    "length": "cut_off",
    "max_tokens": "cut_off",
    "content_filter": "refused",
    "refusal": "refused",
}


class Reply(NamedTuple):
    text: str
    tool_calls: tuple[ToolCall, ...]
    ending: Ending


@dataclass(slots=True)
class _Parts:
    texts: list[str] = field(default_factory=list)
    calls: list[ToolCall] = field(default_factory=list)
    results: dict[str, str] = field(default_factory=dict)


def read_turns(value: object) -> tuple[tuple[Message, ...], tuple[ToolCall, ...]]:
    """The turns up to the user's last, and the tool calls made since on the way to the answer."""
    if isinstance(value, dict):
        value = [value] if _is_message(value) else value.get("messages", value)
    if not isinstance(value, list) or not any(map(_is_message, value)):
        return (Message("user", as_text(value)),), ()
    turns: list[Message] = []
    calls: list[ToolCall] = []
    results: dict[str, str] = {}
    for message in filter(_is_message, value):
        role, parts = str(message["role"]).lower(), _parts_of(message)
        if role in ("tool", "function"):
            results |= parts.results or {str(message.get("tool_call_id")): "\n".join(parts.texts)}
            continue
        results |= parts.results
        calls += parts.calls
        if parts.texts and not parts.results:
            turns.append(Message(_ROLES.get(role, "user"), "\n".join(parts.texts)))
            if turns[-1].role == "user":
                calls.clear()
    while turns and turns[-1].role == "assistant":
        turns.pop()
    return tuple(turns), tuple(replace(call, result=results.get(call.id)) for call in calls)


def read_reply(value: Any, finish_reason: object = None) -> Reply:
    """From text, a message, a whole API response, or any other JSON, which is the text itself."""
    if isinstance(value, str):
        return Reply(value, (), _ending(finish_reason))
    if isinstance(value, dict) and _starts_with_field(value.get("choices"), "message"):
        choice = value["choices"][0]
        value, finish_reason = choice["message"], choice.get("finish_reason")
    elif isinstance(value, dict) and value.get("object") == "response":
        value = {"role": "assistant", "content": value.get("output")}
    elif _starts_with_field(value, "role"):
        value = value[0]
    elif _starts_with_field(value, "type") and value[0]["type"] in (*_TEXT_PARTS, "thinking"):
        value = {"role": "assistant", "content": value}
    text, calls = "", []
    if _is_message(value):
        parts = _parts_of(value)
        text, calls = "\n".join(parts.texts), parts.calls
        finish_reason = value.get("finish_reason") or value.get("stop_reason") or finish_reason
    elif value is not None:
        text = as_text(value)
    return Reply(text, tuple(calls), _ending(finish_reason))


def _ending(finish_reason: object) -> Ending:
    return _ENDINGS.get(str(finish_reason).lower(), "complete")


def read_calls(value: object) -> tuple[ToolCall, ...]:
    if not isinstance(value, list):
        return ()
    return tuple(_call(call) for call in value if isinstance(call, dict))


def _is_message(value: object) -> bool:
    return (
        isinstance(value, dict)
        and "role" in value
        and ("content" in value or "parts" in value or "tool_calls" in value)
    )


def _starts_with_field(value: object, name: str) -> bool:
    return (
        isinstance(value, list) and bool(value) and isinstance(value[0], dict) and name in value[0]
    )


def _parts_of(message: dict[str, Any]) -> _Parts:
    found = _Parts(calls=list(read_calls(message.get("tool_calls"))))
    _collect(message.get("parts") or message.get("content") or message.get("refusal"), found)
    return found


def _collect(content: object, found: _Parts) -> None:
    for part in content if isinstance(content, list) else [content]:
        if not isinstance(part, dict):
            found.texts += [] if part is None else [as_text(part)]
        elif (kind := part.get("type", "text")) in _TEXT_PARTS:
            text = next((part[key] for key in ("text", "content", "refusal") if key in part), part)
            found.texts.append(as_text(text))
        elif kind in _CALL_PARTS:
            found.calls.append(_call(part))
        elif kind in _RESULT_PARTS:
            result = part.get("response", part.get("result", part.get("content")))
            found.results[str(part.get("id") or part.get("tool_use_id"))] = as_text(result)
        elif kind == "message":
            _collect(part.get("content"), found)


def _call(part: dict[str, Any]) -> ToolCall:
    named = part["function"] if isinstance(part.get("function"), dict) else part
    arguments = named.get("arguments", named.get("input"))
    return ToolCall(
        id=str(part.get("id") or ""),
        name=str(named.get("name") or ""),
        arguments=decoded(arguments),
        result=None if part.get("result") is None else as_text(part["result"]),
    )


def decoded(value: Any) -> Any:
    """JSON that was stored inside a string, or else the value as it is."""
    try:
        return json.loads(value) if isinstance(value, str) else value
    except ValueError:
        return value
