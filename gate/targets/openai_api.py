"""OpenAI's chat completions and embeddings, as compatible servers speak them too."""

import json
import math
from collections.abc import Iterator
from typing import Any

from gate.records.answer import Ending, Message, Request, ToolCall
from gate.records.target import ModelSpec
from gate.targets.endpoints import Endpoint
from gate.targets.wire import (
    Completion,
    Json,
    as_count,
    as_object,
    as_text,
    own_params,
    read_arguments,
    split_reasoning,
)

PATH = "/chat/completions"
_ENDINGS: dict[str, tuple[Ending, str]] = {
    "length": ("cut_off", "The model reached its token limit."),
    "content_filter": ("refused", "The provider's content filter stopped the answer."),
}
# Reasoning models on compatible servers want these back while they use tools.
_ECHOED = ("reasoning_content", "reasoning_details")


def headers(endpoint: Endpoint) -> dict[str, str]:
    return endpoint.bearer


def fixed_fields(model: ModelSpec, endpoint: Endpoint) -> Json:
    fields = {"model": model.name, **own_params(model.params)}
    host = endpoint.host
    if host == "api.openai.com" or host.endswith(".azure.com"):
        # Their reasoning models reject the older name.
        if "max_tokens" in fields:
            fields.setdefault("max_completion_tokens", fields.pop("max_tokens"))
    elif (host.endswith(":11434") or "ollama" in host) and "max_completion_tokens" in fields:
        # Ollama ignores the newer name without a word.
        fields.setdefault("max_tokens", fields.pop("max_completion_tokens"))
    return fields


def write_request(fields: Json, request: Request) -> Json:
    body = {**fields, "messages": [turn for each in request.messages for turn in _turns(each)]}
    if request.tools:
        tools = [{"type": "function", "function": tool.model_dump()} for tool in request.tools]
        body["tools"] = [*(fields.get("tools") or ()), *tools]
    return body


def _turns(message: Message) -> Iterator[Json]:
    if not message.tool_calls:
        yield {"role": message.role, "content": message.content}
        return
    turn: Json = {"role": "assistant", "content": message.content or None, "tool_calls": []}
    for call in message.tool_calls:
        echo = json.loads(call.echo or "{}")
        # Servers that parse the history reject arguments that are not JSON.
        arguments = json.dumps(as_object(call.arguments), ensure_ascii=False)
        function = {"name": call.name, "arguments": arguments}
        turn["tool_calls"].append(
            {"id": call.id, "type": "function", "function": function, **echo.get("call", {})}
        )
        turn.update(echo.get("turn", {}))
    yield turn
    for call in message.tool_calls:
        yield {"role": "tool", "tool_call_id": call.id, "content": call.result or ""}


def read_completion(document: Json) -> Completion | None:
    """None where the document is no chat completion."""
    choices = document.get("choices")
    choice = as_object(choices[0]) if isinstance(choices, list) and choices else {}
    message, reason = as_object(choice.get("message")), as_text(choice.get("finish_reason"))
    if reason == "error" or choice.get("error") or not (message or reason in _ENDINGS):
        return None
    text, thought = split_reasoning(_join(message.get("content"), "text"))
    ending, detail = _ENDINGS.get(reason, ("complete", ""))
    if refusal := as_text(message.get("refusal")):
        text, ending, detail = text or refusal, "refused", "The model refused."
    usage = as_object(document.get("usage"))
    input_details = as_object(usage.get("prompt_tokens_details"))
    return Completion(
        text=text,
        reasoning=as_text(message.get("reasoning_content") or message.get("reasoning"))
        or _join(message.get("content"), "thinking")
        or thought,
        tool_calls=_tool_calls(message),
        ending=ending,
        detail=detail,
        served_by=as_text(document.get("model")),
        input_tokens=as_count(usage.get("prompt_tokens")),
        cache_read_tokens=as_count(input_details.get("cached_tokens")),
        output_tokens=as_count(usage.get("completion_tokens")),
    )


def _join(content: object, kind: str) -> str:
    """The parts of one kind, where a server sends the content as a list of parts."""
    if not isinstance(content, list):
        return as_text(content) if kind == "text" else ""
    parts = [as_object(part) for part in content]
    return "".join(_join(part.get(kind), "text") for part in parts if part.get("type") == kind)


def _tool_calls(message: Json) -> tuple[ToolCall, ...]:
    listed = message.get("tool_calls")
    if not listed and message.get("function_call"):
        listed = [{"function": message["function_call"]}]
    if not isinstance(listed, list):
        return ()
    calls = []
    for position, call in enumerate(map(as_object, listed)):
        echo = {
            "turn": {key: message[key] for key in _ECHOED if message.get(key) and not position},
            # Gemini signs each call.
            "call": {key: call[key] for key in ("extra_content",) if key in call},
        }
        function = as_object(call.get("function"))
        calls.append(
            ToolCall(
                id=as_text(call.get("id")),
                name=as_text(function.get("name")),
                arguments=read_arguments(function.get("arguments")),
                echo=json.dumps(echo) if any(echo.values()) else "",
            )
        )
    return tuple(calls)


def read_embeddings(document: Json, count: int) -> tuple[list[list[float]], int] | None:
    """The vectors in the order of the texts, and the tokens that they took."""
    try:
        rows: list[Any] = sorted(document["data"], key=lambda row: row.get("index", 0))
        vectors = [[float(number) for number in row["embedding"]] for row in rows]
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError):
        return None
    if len(vectors) != count or not all(row and math.isfinite(sum(row)) for row in vectors):
        return None
    return vectors, as_count(as_object(document.get("usage")).get("prompt_tokens"))
