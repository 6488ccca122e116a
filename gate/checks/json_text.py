"""Strict JSON, as a whole answer or among prose."""

import json
import re
from collections.abc import Iterator

from pydantic import JsonValue

from gate.checks.subject import Undecidable

_MOST_FALSE_STARTS = 200


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not a JSON value")


_DECODER = json.JSONDecoder(parse_constant=_refuse_constant)


def parse_json(text: str) -> JsonValue:
    """Raises ValueError, worded as evidence."""
    try:
        value: JsonValue = _DECODER.decode(text)
    except json.JSONDecodeError as error:
        if text.lstrip().startswith("```"):
            raise ValueError("not JSON: it is wrapped in a code fence") from error
        place = f"line {error.lineno}, column {error.colno}"
        raise ValueError(f"not JSON: {error.msg.removesuffix(' at')} at {place}") from error
    except RecursionError as error:
        raise ValueError("not JSON that can be read: it is nested too deeply") from error
    return value


def embedded_objects(text: str) -> Iterator[tuple[JsonValue, str]]:
    """Each outermost JSON object in `text`, with its source."""
    position, false_starts = 0, 0
    for opening in re.finditer(r'\{\s*["}]', text):
        if opening.start() < position:
            continue
        try:
            value, position = _DECODER.raw_decode(text, opening.start())
        except (ValueError, RecursionError):
            false_starts += 1
            if false_starts > _MOST_FALSE_STARTS:
                raise Undecidable("the answer holds too many broken JSON objects") from None
        else:
            yield value, text[opening.start() : position]
