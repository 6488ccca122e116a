"""The files that an imported config refers to."""

import glob
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gate.errors import GateError, InputError
from gate.suite.check_values import as_json
from gate.suite.documents import read_document, read_json, read_text
from gate.suite.git import Repository
from gate.workflows.local_files import read_local

FILE = "file://"
SCRIPT_SUFFIXES = (".py", ".js", ".cjs", ".mjs", ".ts", ".cts", ".mts", ".rb", ".go", ".sh")


class NotCarried(Exception):
    """Says why something has no equal here. It is listed, and the import goes on."""


def as_mapping(value: Any, name: str) -> dict[str, Any]:
    if value and not isinstance(value, dict):
        raise NotCarried(f"its `{name}` is not a mapping")
    return value or {}


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def repository_root(folder: Path) -> Path | None:
    existing = next(place for place in (folder, *folder.parents) if place.is_dir())
    with suppress(GateError):
        return Repository.discover(existing).root.resolve()
    return None


def is_reference(value: object) -> bool:
    return isinstance(value, str) and value.startswith(FILE)


def split_function(reference: str) -> tuple[str, str | None]:
    """`file://a.py:f` is the file a.py and the function f."""
    name = reference.removeprefix(FILE)
    file, _, function = name.rpartition(":")
    return (file, function) if file.endswith(SCRIPT_SUFFIXES) else (name, None)


def is_script(reference: str) -> bool:
    return split_function(reference)[0].endswith(SCRIPT_SUFFIXES)


@dataclass(frozen=True)
class Origin:
    folder: Path
    # What is read gets copied into files that will be committed, so nothing beyond this is.
    boundary: Path

    def path(self, reference: str) -> Path:
        name = split_function(reference)[0]
        if "\0" in name:
            raise NotCarried("its file name is not valid")
        path = Path(os.path.realpath(self.folder / name))
        if not path.is_relative_to(self.boundary) or ".git" in path.parts:
            raise NotCarried(f"{name} lies outside the project")
        return path

    def find(self, reference: str) -> list[Path]:
        """The file, or all that match a glob."""
        name = split_function(reference)[0]
        if "://" in name:
            raise NotCarried("it is kept online; save it as a file first")
        paths = [self.path(name)]
        if glob.has_magic(name) and not os.path.isfile(paths[0]):  # noqa: PTH113
            matches = glob.iglob(name, root_dir=self.folder, recursive=True)  # noqa: PTH207
            paths = [self.path(match) for match in sorted(matches)]
        # Unlike Path.is_file, this takes a name that is too long as no file.
        if not (files := [path for path in paths if os.path.isfile(path)]):  # noqa: PTH113
            raise NotCarried(f"there is no file {name}")
        return files

    def name(self, path: Path) -> str:
        return os.path.relpath(path, self.folder)

    def text(self, path: Path) -> str:
        try:
            return read_text(read_local(path), self.name(path))
        except InputError as error:
            raise NotCarried(f"{self.name(path)} is not UTF-8 text of a readable size") from error

    def document(self, path: Path) -> Any:
        """Raises InputError, since a file that does not parse is the user's to mend."""
        name = self.name(path)
        if path.suffix == ".jsonl":
            lines = enumerate(self.text(path).split("\n"), 1)
            return [as_json(read_json(text, name, line)) for line, text in lines if text.strip()]
        return as_json(read_document(read_local(path), name))

    def load(self, value: Any) -> Any:
        """What a `file://` value stands for; any other value as it is."""
        if not is_reference(value):
            return value
        if is_script(value):
            raise NotCarried(f"a script makes it ({value.removeprefix(FILE)})")
        path = self.find(value)[0]
        is_data = path.suffix in (".json", ".yaml", ".yml")
        return self.document(path) if is_data else self.text(path).strip()

    def load_within(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self.load_within(item) for key, item in value.items()}
        return (
            [self.load_within(item) for item in value]
            if isinstance(value, list)
            else self.load(value)
        )
