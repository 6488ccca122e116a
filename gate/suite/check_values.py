"""The values that checks take, whether typed in YAML or left as text by a sheet."""

import json
import math
import re

from pydantic import JsonValue

from gate.errors import InputError
from gate.suite.documents import read_document, read_json

_SECONDS = {"ms": 0.001, "s": 1.0, "sec": 1.0, "seconds": 1.0, "min": 60.0}


def read_cell(text: str) -> object:
    """A list or mapping written in a cell; any other text as it is."""
    stripped = text.strip()
    if not stripped.startswith(("[", "{", "- ")):
        return text
    try:
        return read_json(stripped, "cell")
    except InputError:
        return _document(stripped, "cell.yaml")


def read_structure(text: str, file: str) -> JsonValue:
    return as_json(_document(text, file))


def _document(text: str, file: str) -> object:
    try:
        return read_document(text.encode(), file)
    except InputError as error:
        raise ValueError(f"{error.problem} {error.mend}".strip()) from error


def as_json(raw: object) -> JsonValue:
    """Plain JSON values, without the line numbers that a document's values carry."""
    try:
        value: JsonValue = json.loads(json.dumps(raw, allow_nan=False, default=str))
    except (ValueError, TypeError, RecursionError) as error:
        raise ValueError("This value cannot be written as JSON. Put it in quotes.") from error
    return value


def as_text(raw: object, name: str) -> str:
    if isinstance(raw, dict | list):
        raise ValueError(f"{name} takes text. Put a value that starts with {{ or [ in quotes.")
    if raw is None or raw == "":
        raise ValueError(f'{name} has no value. Write it as {name}: "some text".')
    return str(raw).lower() if isinstance(raw, bool) else str(raw)


def as_texts(raw: object, name: str) -> list[JsonValue]:
    if isinstance(raw, str):
        raw = read_cell(raw) if raw.lstrip().startswith("[") else re.split(r"\s*[,，\n]\s*", raw)
    items = raw if isinstance(raw, list) else [raw]
    if not items:
        raise ValueError(f"{name} has an empty list. Write it as {name}: [one, two].")
    return [as_text(item, name) for item in items]


def as_number(raw: object, name: str, *, signed: bool = False) -> float:
    try:
        number = float(str(raw))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise ValueError(f'{name} must be a number, not "{raw}". Write it like 12 or 0.5.')
    if number < 0 and not signed:
        raise ValueError(f"{name} cannot be negative. Write 0 or more.")
    return number


def as_seconds(raw: object, name: str) -> float:
    found = re.fullmatch(r"([\d.]+) ?([a-z]+)", str(raw).strip().lower())
    if found and found[2] in _SECONDS:
        return as_number(found[1], name) * _SECONDS[found[2]]
    return as_number(raw, name)
