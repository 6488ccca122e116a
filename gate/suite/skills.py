"""An agent skill: a SKILL.md and the files in its folder."""

import hashlib
import posixpath
import re
from collections.abc import Collection
from dataclasses import dataclass

from gate.digest import digest
from gate.errors import InputError
from gate.suite import limits
from gate.suite.file_source import FileSource
from gate.suite.yaml_reader import read_yaml

_FRONT_MATTER = re.compile(r"(\s*---[ \t]*\n.*?\n)---[ \t]*(?:\n|\Z)", re.DOTALL)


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
