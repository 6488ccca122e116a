"""The repository's modules that checks import. Editing one of them edits the check."""

import ast
import posixpath
import re
import warnings
from collections.abc import Iterable, Iterator

from gate.errors import InputError
from gate.records.check import Check
from gate.suite import limits, paths
from gate.suite.documents import read_text
from gate.suite.file_source import FileSource

_RELATIVE_IMPORT = re.compile(r"""(?:require|import|from)[ (]{0,4}["'](\.\.?/[\w./-]{1,200})["']""")


def check_files(checks: Iterable[Check], directory: str) -> set[str]:
    return {paths.join(directory, (check.path or "").rpartition(":")[0]) for check in checks}


def with_imports(files: set[str], directory: str, source: FileSource) -> dict[str, str | None]:
    """The code of these files, and of all that they import from the repository."""
    roots = {"", directory, *map(posixpath.dirname, files)}
    found: dict[str, str | None] = {}
    pending = list(files)
    while pending:
        if (path := pending.pop()) not in found:
            code = found[path] = read_code(source, path)
            is_python = path.endswith(".py")
            named = _imported(code or "", path, roots) if is_python else _required(code or "", path)
            pending += [each for each in named if each in source.files]
    return found


def read_code(source: FileSource, path: str) -> str | None:
    try:
        return read_text(source.read(path, limits.PYTHON_BYTES), path)
    except InputError:
        return None


def _required(code: str, path: str) -> Iterator[str]:
    for name in _RELATIVE_IMPORT.findall(code):
        stem = posixpath.normpath(posixpath.join(posixpath.dirname(path), name))
        yield from (stem, f"{stem}.js", f"{stem}.json", f"{stem}/index.js")


def _imported(code: str, path: str, roots: Iterable[str]) -> Iterator[str]:
    """Every file that the code's import statements could stand for."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            nodes = list(ast.walk(ast.parse(code)))
    except (SyntaxError, RecursionError, MemoryError):
        return
    for node in nodes:
        if not isinstance(node, (ast.Import, ast.ImportFrom)):
            continue
        level, package = getattr(node, "level", 0), getattr(node, "module", None)
        folders = ["/".join(path.split("/")[:-level])] if level else roots
        for alias in node.names:
            parts = [*(package.split(".") if package else []), *alias.name.split(".")]
            for folder in folders:
                for count in range(1, len(parts) + 1):
                    stem = posixpath.join(folder, *parts[:count])
                    yield from (f"{stem}.py", f"{stem}/__init__.py")
