"""Tool definitions, as gate.yml, OpenAI, Anthropic or an MCP server writes them."""

from typing import Any

from pydantic import ValidationError

from gate.errors import InputError
from gate.records.target import ToolSpec
from gate.suite.config_file import explain
from gate.suite.documents import read_document
from gate.suite.problems import ManyProblems
from gate.suite.values import line_of


def read_tools(data: bytes, file: str) -> tuple[ToolSpec, ...]:
    document = read_document(data, file)
    entries = document.get("tools") if isinstance(document, dict) else document
    if not isinstance(entries, list):
        mend = "Write a list of tools, each with `name`, `description` and `parameters`."
        raise InputError("It lists no tools.", file=file, line=1, mend=mend)
    tools = []
    for at, entry in enumerate(entries):
        try:
            tools.append(ToolSpec.model_validate(_plain_tool(entry)))
        except ValidationError as error:
            line = line_of(entries, at)
            explained = explain(error, ToolSpec, None, file)
            raise ManyProblems(
                [
                    InputError(f"Tool {at + 1}: {e.problem}", file=file, line=line, mend=e.mend)
                    for e in explained
                ]
            ) from None
    return tuple(tools)


def _plain_tool(entry: Any) -> Any:
    if isinstance(entry, dict):
        entry = entry.get("function", entry)
    if not isinstance(entry, dict):
        return entry
    return {
        "parameters" if key in ("input_schema", "inputSchema") else key: value
        for key, value in entry.items()
        if key not in ("type", "strict")
    }
