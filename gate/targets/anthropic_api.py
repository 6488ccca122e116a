"""Anthropic's Messages API."""

import json
from collections.abc import Iterator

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

PATH = "/messages"
# Later versions reject `temperature` for every model.
VERSION = "2023-06-01"
DEFAULT_MAX_TOKENS = 4096
_ENDINGS: dict[str, tuple[Ending, str]] = {
    "max_tokens": ("cut_off", "The model reached its token limit."),
    "model_context_window_exceeded": ("cut_off", "The model's context window filled up."),
    "pause_turn": ("cut_off", "The provider paused the turn before its end."),
    "schema_enforcement_failed": ("cut_off", "The model could not keep to the schema."),
    "refusal": ("refused", "The model refused."),
}


def headers(endpoint: Endpoint) -> dict[str, str]:
    return {"anthropic-version": VERSION} | ({"x-api-key": endpoint.key} if endpoint.key else {})


def fixed_fields(model: ModelSpec, endpoint: Endpoint) -> Json:
    # The API requires a limit, and thinking counts against it.
    thinking = as_count(as_object(model.params.get("thinking")).get("budget_tokens"))
    limit = DEFAULT_MAX_TOKENS + thinking
    return {"model": model.name, "max_tokens": limit, **own_params(model.params)}


def write_request(fields: Json, request: Request) -> Json:
    body = {**fields, "messages": [turn for each in request.messages for turn in _turns(each)]}
    if system := "\n\n".join(each.content for each in request.messages if each.role == "system"):
        body["system"] = system
    if request.tools:
        tools = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}
            for tool in request.tools
        ]
        body["tools"] = [*(fields.get("tools") or ()), *tools]
    return body


def _turns(message: Message) -> Iterator[Json]:
    if message.role == "system":
        return
    calls = message.tool_calls
    if not calls:
        yield {"role": message.role, "content": message.content}
        return
    blocks: list[Json] = json.loads(calls[0].echo or "[]")
    if message.content.strip():
        blocks.append({"type": "text", "text": message.content})
    blocks += [
        {"type": "tool_use", "id": call.id, "name": call.name, "input": as_object(call.arguments)}
        for call in calls
    ]
    yield {"role": "assistant", "content": blocks}
    results = [
        {"type": "tool_result", "tool_use_id": call.id, "content": call.result or ""}
        | ({"is_error": True} if call.is_error else {})
        for call in calls
    ]
    yield {"role": "user", "content": results}


def read_completion(document: Json) -> Completion | None:
    """None where the document is no message."""
    if not isinstance(document.get("content"), list):
        return None
    blocks = [as_object(block) for block in document["content"]]
    text, thought = split_reasoning("".join(_texts(blocks, "text")))
    ending, detail = _ENDINGS.get(as_text(document.get("stop_reason")), ("complete", ""))
    explanation = as_text(as_object(document.get("stop_details")).get("explanation"))
    usage = as_object(document.get("usage"))
    read = as_count(usage.get("cache_read_input_tokens"))
    written = as_count(usage.get("cache_creation_input_tokens"))
    return Completion(
        text=text,
        reasoning="\n\n".join(_texts(blocks, "thinking")) or thought,
        tool_calls=_tool_calls(blocks),
        ending=ending,
        detail=f"{detail} {explanation}".strip(),
        served_by=as_text(document.get("model")),
        input_tokens=as_count(usage.get("input_tokens")) + read + written,
        cache_read_tokens=read,
        cache_write_tokens=written,
        output_tokens=as_count(usage.get("output_tokens")),
    )


def _texts(blocks: list[Json], kind: str) -> list[str]:
    return [as_text(block.get(kind)) for block in blocks if block.get("type") == kind]


def _tool_calls(blocks: list[Json]) -> tuple[ToolCall, ...]:
    # The API wants its signed thinking back, unchanged, beside the tools' results.
    thinking = [block for block in blocks if block.get("type") in ("thinking", "redacted_thinking")]
    uses = [block for block in blocks if block.get("type") == "tool_use"]
    return tuple(
        ToolCall(
            id=as_text(use.get("id")),
            name=as_text(use.get("name")),
            arguments=read_arguments(use.get("input")),
            echo=json.dumps(thinking) if thinking and not position else "",
        )
        for position, use in enumerate(uses)
    )
