"""The JSON Schema of gate.yml, which gives editors completion and squiggles."""

from typing import Any

from gate.suite.check_syntax import checks_schema
from gate.suite.config import Config


def config_schema() -> dict[str, Any]:
    schema = Config.model_json_schema()
    definitions = schema["$defs"]
    definitions["Checks"] = checks_schema()
    suite = definitions["SuiteConfig"]["properties"]
    for key in ("checks", "red_lines"):
        suite[key]["anyOf"] = [{"$ref": "#/$defs/Checks"}, {"type": ["object", "string", "null"]}]
    for name in ("ProgramSpec", "McpServerSpec"):
        definitions[name]["properties"]["command"]["anyOf"].append({"type": "string"})
    for definition in (schema, *definitions.values()):
        for field in definition.get("properties", {}).values():
            field.pop("title", None)
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **schema,
        "title": "gate.yml",
        "patternProperties": {"^x-": {}},
    }
