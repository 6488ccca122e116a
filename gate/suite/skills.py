"""An agent skill: a SKILL.md and the files in its folder."""

import hashlib
import posixpath
import re
from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice
from typing import Any

from gate.digest import digest
from gate.errors import InputError
from gate.records.answer import SKILL_TOOL
from gate.records.target import ToolSpec
from gate.suite import limits
from gate.suite.file_source import FileSource
from gate.suite.yaml_reader import read_yaml

_FRONT_MATTER = re.compile(r"(\s*---[ \t]*\n.*?\n)---[ \t]*(?:\n|\Z)", re.DOTALL)
_FILES_LISTED = 200


def _tool(name: str, description: str, argument: str) -> ToolSpec:
    schema: dict[str, Any] = {"properties": {argument: {"type": "string"}}, "required": [argument]}
    # Validating would build the model's validator on every start.
    return ToolSpec.model_construct(
        name=name, description=description, parameters={"type": "object", **schema}
    )


_USE_SKILL = _tool(SKILL_TOOL, "Load a skill's instructions.", "name")
READ_FILE = _tool("read_skill_file", "Read one of the skill's files.", "path")


@dataclass(frozen=True)
class Skill:
    name: str
    description: str
    body: str
    # By path relative to the skill's folder. SKILL.md is not among them.
    files: dict[str, bytes]

    def content_digest(self) -> str:
        files = {path: hashlib.sha256(data).hexdigest() for path, data in self.files.items()}
        return digest(self.name, self.description, self.body, files)

    def offered(self) -> tuple[str, tuple[ToolSpec, ...]]:
        """The system message and tools of an agent that knows only the description."""
        text = (
            "You are an assistant with skills: instructions for special tasks. If a skill fits "
            f"the user's request, call {SKILL_TOOL} before you do anything else. Otherwise "
            f"answer without it.\n\nSkills:\n- {self.name}: {self.description}"
        )
        return text, (_USE_SKILL,)

    def loaded(self) -> tuple[str, tuple[ToolSpec, ...]]:
        """The system message and tools of an agent that has chosen the skill."""
        if not self.files:
            return self.body, ()
        names = "\n".join(f"- {name}" for name in islice(self.files, _FILES_LISTED))
        return f"{self.body}\n\nRead these files with {READ_FILE.name}:\n{names}", (READ_FILE,)

    def read(self, path: str) -> str | None:
        data = self.files.get(posixpath.normpath(path))
        if data and b"\0" in data:
            return f"[A binary file of {len(data):,} bytes.]"
        return None if data is None else data.decode(errors="replace")


def load_skill(source: FileSource, path: str, text: str, withheld: Collection[str]) -> Skill:
    """`withheld` files, and `evals/`, hold the expected answers and are kept from the model."""
    mend = "Start it with `---`, a `name:` line, a `description:` line and `---`."
    if not (front := _FRONT_MATTER.match(text)):
        raise InputError("The skill has no front matter.", file=path, line=1, mend=mend)
    fields = read_yaml(front[1], path)
    for key in ("name", "description"):
        if not isinstance(fields, dict) or not isinstance(fields.get(key), str):
            raise InputError(f"The skill has no `{key}`.", file=path, line=1, mend=mend)
    folder, files, size = posixpath.dirname(path), {}, 0
    for name in sorted(source.below(folder)):
        file = posixpath.join(folder, name)
        if file == path or file in withheld or name.startswith("evals/") or not source.exists(file):
            continue
        data = source.read(file)
        files[name] = data if b"\0" in data else data.replace(b"\r\n", b"\n")
        if (size := size + len(data)) > limits.SKILL_BYTES:
            problem = f"The skill's folder holds over {limits.SKILL_BYTES // limits.MEGABYTE} MB."
            raise InputError(problem, file=path, mend="Give the skill a folder of its own.")
    return Skill(fields["name"], fields["description"].strip(), text[front.end() :].strip(), files)
