"""What the two model APIs share: reading their JSON, and keeping reasoning out of the answer."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import JsonValue
from pydantic_core import from_json

from gate.records.answer import Ending, ToolCall

Json = dict[str, Any]

# The gate sets these itself, and reads whole replies only.
_RESERVED = ("model", "messages", "stream", "stream_options")
_THOUGHT = re.compile(r"\s*<(think|thinking|thought)>(.*?)(?:</\1>\s*|\Z)", re.DOTALL)


@dataclass(slots=True, kw_only=True)
class Completion:
    """One model turn, as the provider sent it."""

    text: str = ""
    reasoning: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    ending: Ending = "complete"
    detail: str = ""
    served_by: str = ""
    # Includes the tokens read from and written to the provider's prompt cache.
    input_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0


def own_params(params: Mapping[str, JsonValue]) -> Json:
    return {name: value for name, value in params.items() if name not in _RESERVED}


def read_json(body: bytes) -> Any:
    """None where the body is not JSON."""
    try:
        return json.loads(body.decode(errors="replace"))
    except (ValueError, RecursionError):
        return None


def read_arguments(arguments: object) -> JsonValue:
    """A tool call's arguments; their raw text where that is not valid JSON."""
    text = arguments if isinstance(arguments, str) else json.dumps(arguments or {})
    try:
        value: JsonValue = from_json(text.strip() or "{}", allow_inf_nan=False)
    except (ValueError, TypeError):
        return text
    return value


def as_object(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def as_text(value: object) -> str:
    return value if isinstance(value, str) else ""


def as_count(value: object) -> int:
    return int(value) if isinstance(value, int | float) and 0 < value < 1e12 else 0


def split_reasoning(text: str) -> tuple[str, str]:
    """The answer, and the reasoning that a model wrote before it in <think> tags."""
    if thought := _THOUGHT.match(text):
        return text[thought.end() :], thought[2].strip()
    # Some chat templates open the tag themselves, so that the model only closes it.
    reasoning, closed, answer = text.partition("\n</think>")
    if closed and "<think>" not in reasoning:
        return answer.lstrip(), reasoning.strip()
    return text, ""
