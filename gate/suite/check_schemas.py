"""JSON Schemas and JSON paths inside checks, refused early when they cannot work."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

from pydantic import JsonValue

if TYPE_CHECKING:
    from jsonpath import CompoundJSONPath, JSONPath


_STEP = r"""\[(?:'[^']*'|"[^"]*"|[^\]])*+\]|(\.\.?)(\w+(?:[ -]\w+)*)"""


def verify_schema(schema: JsonValue) -> JsonValue:
    _verify(json.dumps(schema))
    return schema


@lru_cache(maxsize=1024)
def _verify(text: str) -> None:
    from jsonschema import Draft202012Validator, SchemaError
    from jsonschema.validators import validator_for

    schema = json.loads(text)
    if not isinstance(schema.get("$schema", ""), str):
        raise ValueError('The schema\'s "$schema" is not text. Remove it.')
    for reference in _references(schema):
        if not reference.startswith("#"):
            raise ValueError(
                f'The schema refers to "{reference}", which is never fetched. '
                'Copy that part under "$defs" and refer to it as "#/$defs/name".'
            )
    try:
        validator_for(schema, Draft202012Validator).check_schema(schema)
    except SchemaError as error:
        raise ValueError(
            f"The schema is invalid at {error.json_path}: {error.message[:200]}. Mend it."
        ) from error


def _references(node: JsonValue) -> Iterator[str]:
    if isinstance(node, dict):
        for key, value in node.items():
            if key in ("$ref", "$dynamicRef") and isinstance(value, str):
                yield value
            elif key not in ("const", "enum", "examples", "default"):
                yield from _references(value)
    elif isinstance(node, list):
        for item in node:
            yield from _references(item)


@lru_cache(maxsize=1024)
def compile_path(path: str) -> "JSONPath | CompoundJSONPath":
    import jsonpath

    rooted = path if path.startswith("$") else f"${path}" if path[0] in ".[" else f"$.{path}"
    try:
        return jsonpath.compile(re.sub(_STEP, _bracketed, rooted))
    except (jsonpath.JSONPathError, RecursionError) as error:
        raise ValueError(f'"{path}" is not a JSON path. Write it like $.items[0].name.') from error


def _bracketed(step: re.Match[str]) -> str:
    """After a dot, the library reads neither Chinese names, nor spaces, nor positions."""
    dots, name = step.groups()
    if name is None:
        return step[0]
    position = f",{int(name)}" if re.fullmatch("[0-9]{1,9}", name) else ""
    return f"{dots.removesuffix('.') * 2}['{name}'{position}]"
