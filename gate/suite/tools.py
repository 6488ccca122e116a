"""Read a file of tool definitions."""

from pydantic import ValidationError

from gate.errors import InputError
from gate.records.target import ToolSpec
from gate.suite.config import plain_tool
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
            tools.append(ToolSpec.model_validate(plain_tool(entry)))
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
