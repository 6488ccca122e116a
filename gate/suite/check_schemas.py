"""JSON Schemas and JSON paths inside checks, refused early when they cannot work."""

import json
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

from pydantic import JsonValue

if TYPE_CHECKING:
    from jsonpath import CompoundJSONPath, JSONPath


def verify_schema(schema: JsonValue) -> JsonValue:
    _verify(json.dumps(schema))
    return schema


@lru_cache(maxsize=1024)
def _verify(text: str) -> None:
    from jsonschema import Draft202012Validator, SchemaError
    from jsonschema.validators import validator_for

    schema = json.loads(text)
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

    try:
        return jsonpath.compile(path)
    except (jsonpath.JSONPathError, RecursionError) as error:
        raise ValueError(f'"{path}" is not a JSON path. Write it like $.items[0].name.') from error
