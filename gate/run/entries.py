"""Answers as the cache holds them: free of keys, and as compact JSON."""

import json
from dataclasses import MISSING, fields, replace
from typing import Any

from gate.masking import Masker
from gate.records.answer import Answer, ToolCall

_DEFAULTS = {
    kind: {field.name: field.default for field in fields(kind)} for kind in (Answer, ToolCall)
}
_TEXTS = ("text", "reasoning", "detail", "context", "served_by")


def scrub(answer: Answer, masker: Masker, *, batch: str) -> Answer:
    """The answer as it may be kept, with no key and no broken character in it."""
    texts = {name: _scrub(text, masker) for name in _TEXTS if (text := getattr(answer, name))}
    calls = tuple(ToolCall(**_scrub(_set_fields(call), masker)) for call in answer.tool_calls)
    return replace(answer, **texts, tool_calls=calls, batch=batch)


def _scrub(value: Any, masker: Masker) -> Any:
    if isinstance(value, str):
        return masker.mask(value if value.isascii() else value.encode(errors="replace").decode())
    if isinstance(value, dict):
        return {_scrub(key, masker): _scrub(item, masker) for key, item in value.items()}
    return [_scrub(item, masker) for item in value] if isinstance(value, list) else value


def _set_fields(record: Answer | ToolCall) -> dict[str, Any]:
    return {
        name: value
        for name, default in _DEFAULTS[type(record)].items()
        if (value := getattr(record, name)) != default or default is MISSING
    }


_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=_set_fields).encode


def dump_answer(answer: Answer) -> bytes:
    return _encode(_set_fields(answer)).encode()


def load_answer(entry: bytes) -> Answer | None:
    """None where the entry is not one that this release wrote."""
    try:
        stored = json.loads(entry)
        calls = tuple(ToolCall(**call) for call in stored.pop("tool_calls", ()))
        return Answer(**stored, tool_calls=calls)
    except (ValueError, TypeError, AttributeError):
        return None
