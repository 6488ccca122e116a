"""Hold requests against GitHub's own OpenAPI description, which GITHUB_OPENAPI names."""

import functools
import json
import os
from pathlib import Path

import jsonschema


@functools.cache
def description():
    file = os.environ.get("GITHUB_OPENAPI")
    return json.loads(Path(file).read_bytes()) if file else None


def resolved(node):
    """OpenAPI 3.0 as plain JSON Schema: references followed, `nullable` spelt out."""
    if isinstance(node, list):
        return [resolved(item) for item in node]
    if not isinstance(node, dict):
        return node
    if "$ref" in node:
        target = description()
        for step in node["$ref"].split("/")[1:]:
            target = target[step]
        return resolved(target)
    schema = {key: resolved(value) for key, value in node.items()}
    return {"anyOf": [schema, {"type": "null"}]} if node.get("nullable") is True else schema


def violations(method, template, query, body):
    """What is wrong with a request; nothing where no description is named."""
    if description() is None:
        return []
    operation = description()["paths"].get(template, {}).get(method.lower())
    if operation is None:
        return [f"{method} {template} is not in the description"]
    parameters = {p["name"]: p["schema"] for p in resolved(operation.get("parameters", []))}
    found = [f"unknown parameter {name}" for name in query if name not in parameters]
    for name in query.keys() & parameters.keys():
        is_number = parameters[name].get("type") == "integer"
        found += _errors(parameters[name], int(query[name]) if is_number else query[name])
    if body is not None:
        schema = resolved(operation["requestBody"]["content"]["application/json"]["schema"])
        found += [f"unknown field {name}" for name in body if name not in schema["properties"]]
        found += _errors(schema, body)
    return [f"{method} {template}: {problem}" for problem in found]


def _errors(schema, value):
    return [error.message[:300] for error in jsonschema.Draft4Validator(schema).iter_errors(value)]
