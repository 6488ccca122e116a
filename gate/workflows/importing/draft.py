"""What an import will write, and what it could not carry."""

import json
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, Literal

import yaml

from gate.digest import digest
from gate.errors import GateError
from gate.suite.file_source import FILE, FileSource
from gate.workflows.importing.origin import NotCarried
from gate.workflows.local_files import read_local

Part = Literal["assertion", "test", "prompt", "provider", "setting"]
FOLDER = "evals"
# YAML is kinder to edit; JSON Lines is far quicker to read.
_MOST_CASES_IN_YAML = 1_000


class Draft(FileSource):
    """Readable like a repository, so that it can be linted before anything is written."""

    name = "working tree"

    def __init__(self, out: Path, root: Path) -> None:
        self.out, self.root = out, root
        self.new_files: dict[Path, str] = {}
        self.suites: dict[str, dict[str, Any]] = {}
        self.losses: Counter[tuple[Part, str]] = Counter()
        self.differences: dict[str, None] = {}
        self._linked: set[Path] = set()
        self._by_content: dict[str, Path] = {}

    def lose(self, part: Part, name: str, why: object) -> None:
        self.losses[part, f"{name}: {why}"] += 1

    @contextmanager
    def carrying(self, part: Part, name: str) -> Iterator[None]:
        try:
            yield
        except NotCarried as why:
            self.lose(part, name, why)

    def differs(self, how: str) -> None:
        self.differences[how] = None

    def add_file(self, folder: str, stem: str, suffix: str, text: str) -> Path:
        """Under a name that is free. The same text is written once."""
        key = digest(folder, suffix, text)
        if key not in self._by_content:
            home = self.out / FOLDER / folder
            names = (stem, *(f"{stem}-{n}" for n in range(2, 10)), f"{stem}-{key[:8]}", key)
            paths = (home / f"{name}{suffix}" for name in names)
            free = (path for path in paths if not (path in self.new_files or os.path.lexists(path)))
            self._by_content[key] = path = next(free)
            self.new_files[path] = text
        return self._by_content[key]

    def add_cases(self, stem: str, cases: list[dict[str, Any]]) -> Path:
        if len(cases) <= _MOST_CASES_IN_YAML:
            return self.add_file("", stem, ".yaml", as_yaml(cases))
        lines = (json.dumps(case, ensure_ascii=False) + "\n" for case in cases)
        return self.add_file("", stem, ".jsonl", "".join(lines))

    def link(self, path: Path) -> bool:
        """Whether gate.yml can name the user's own file, so that later edits to it are gated."""
        if path.is_relative_to(self.root):
            self._linked.add(path)
        return path in self._linked

    def relative(self, path: Path, folder: str | None = None) -> str:
        """As gate.yml spells it, or a file in one of our folders."""
        start = self.out if folder is None else self.out / FOLDER / folder
        return Path(os.path.relpath(path, start)).as_posix()

    def add_suite(self, name: str, suite: dict[str, Any]) -> None:
        names = (name, *(f"{name}-{n}" for n in range(2, len(self.suites) + 2)))
        self.suites[next(free for free in names if free not in self.suites)] = suite

    @property
    def files(self) -> Mapping[str, str]:
        paths = (*self.new_files, *self._linked)
        return {path.relative_to(self.root).as_posix(): FILE for path in paths}

    def holds(self, real_path: str) -> bool:
        path = self.root / real_path
        return path in self.new_files or path in self._linked

    def content(self, real_path: str, most_bytes: int) -> bytes:
        path = self.root / real_path
        return self.new_files[path].encode() if path in self.new_files else read_local(path)

    def blob_ids(self, real_paths: Collection[str]) -> dict[str, str]:
        return {path: digest(self.read(path).hex()) for path in real_paths}

    def link_target(self, path: str) -> None:
        return None

    def checkout(self) -> AbstractContextManager[Path]:
        raise GateError("An import runs none of the code that it reads.")


def slug(text: str, fallback: str, longest: int = 40) -> str:
    text = unicodedata.normalize("NFC", text[:400]).lower()
    words = "-".join(re.findall(r"[^\W_]+(?:(?<=\d)\.\d+)?", text))
    return (words if len(words) <= longest else words[: longest + 1].rpartition("-")[0]) or fallback


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


def _text(dumper: yaml.SafeDumper, text: str) -> yaml.Node:
    # PyYAML would leave these bare, and newer YAML reads them as numbers.
    numeric = re.fullmatch(r"[-+.\d][\d.eE+-]*", text)
    style = "|" if "\n" in text else "'" if numeric else None
    style = '"' if re.search("[\x85\u2028\u2029]", text) else style
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _text)


def as_yaml(value: object) -> str:
    return yaml.dump(value, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100)
