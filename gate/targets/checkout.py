"""Where one side's code runs, so that it finds its own files and never the other side's."""

import asyncio
import os
import posixpath
import sys
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import ExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from gate.suite.file_source import FileSource

_PYTHON_PROJECTS = ("pyproject.toml", "setup.py", "setup.cfg")


@dataclass(frozen=True)
class Checkout:
    root: Path
    # The config file's folder in it.
    folder: Path
    # The user's working tree, which is `root` itself for one side at most.
    workspace: Path
    environ: Mapping[str, str]

    @property
    def python(self) -> str:
        active = self.environ.get("VIRTUAL_ENV")
        python = active and Path(active, "bin", "python")
        return str(python) if python and python.exists() else sys.executable

    def resolve(self, command: Sequence[str]) -> list[str]:
        """A virtual environment is in no commit, so both sides use the working tree's."""
        program = self.workspace / self.folder.relative_to(self.root) / command[0]
        in_venv = "/" in command[0] and (program.parents[1] / "pyvenv.cfg").is_file()
        return [str(program), *command[1:]] if in_venv else list(command)


@asynccontextmanager
async def open_checkout(
    source: FileSource, directory: str, environ: Mapping[str, str]
) -> AsyncIterator[Checkout]:
    with ExitStack() as stack:
        # In a thread, or a large checkout would add to the time of answers under way.
        root = await asyncio.to_thread(stack.enter_context, source.checkout())
        workspace = source.root.resolve()
        # The Action's inputs hold its GitHub token.
        own = {name: value for name, value in environ.items() if not name.startswith("INPUT_")}
        if root == workspace:
            own["PYTHONDONTWRITEBYTECODE"] = "1"
        else:
            own = {name: _moved(name, value, workspace, root) for name, value in own.items()}
            _lend_ignored(source, directory, workspace, root)
        # An installed copy of the project, editable or not, is the change's code.
        paths = [own.get("PYTHONPATH", ""), *map(str, _import_roots(source, directory, root))]
        own["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
        own["PWD"] = str(root / directory)
        yield Checkout(root, root / directory, workspace, own)


def _moved(name: str, value: str, workspace: Path, root: Path) -> str:
    """A variable's paths into the working tree, such as PYTHONPATH's, lead into the checkout."""
    if name == "HOME" or str(workspace) not in value:
        return value

    def move(part: str) -> str:
        inside = Path(part).is_relative_to(workspace)
        twin = root / Path(part).relative_to(workspace) if inside else None
        return str(twin) if twin and twin.exists() else part

    return os.pathsep.join(map(move, value.split(os.pathsep)))


def _projects(source: FileSource, manifests: Sequence[str]) -> set[str]:
    return {
        posixpath.dirname(path) for path in source.files if posixpath.basename(path) in manifests
    }


def _import_roots(source: FileSource, directory: str, root: Path) -> Iterator[Path]:
    def distance(folder: str) -> tuple[int, str]:
        return posixpath.relpath(f"/{folder}", f"/{directory}").count("/"), folder

    for folder in sorted(_projects(source, _PYTHON_PROJECTS), key=distance):
        sources = root / folder / "src"
        has_layout = sources.is_dir() and not (sources / "__init__.py").exists()
        yield from (sources, root / folder) if has_layout else (root / folder,)


def _lend_ignored(source: FileSource, directory: str, workspace: Path, root: Path) -> None:
    """What was installed or set up beside the code is the same for both sides."""
    for folder in {"", directory, *_projects(source, ["package.json"])}:
        for name in (".env", "node_modules"):
            lent, place = workspace / folder / name, root / folder / name
            if lent.exists() and place.parent.is_dir() and not os.path.lexists(place):
                _lend(lent, place)


def _lend(lent: Path, place: Path) -> None:
    if lent.is_dir() and (lent.name == "node_modules" or lent.name.startswith("@")):
        place.mkdir()
        for entry in lent.iterdir():
            _lend(entry, place / entry.name)
    else:
        # A relative link to one of the repository's own packages then stays within the checkout.
        in_modules = lent.is_symlink() and lent.name != ".env"
        place.symlink_to(lent.readlink() if in_modules else lent)
