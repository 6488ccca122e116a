"""What every source of files can do, in terms of the few things that each does its own way."""

import posixpath
import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from gate.digest import digest
from gate.errors import InputError
from gate.suite import limits, paths
from gate.suite.git import ObjectTooBig
from gate.suite.problems import nearest

FILE, LINK, FOLDER, SUBMODULE = "100644", "120000", "40000", "160000"
LFS_POINTER = re.compile(rb"version https://git-lfs\S+\noid sha256:([0-9a-f]{64})")


class FileSource(ABC):
    """No path, and no symbolic link on it, leaves the repository or reaches into `.git`."""

    name: str
    # The working tree of the repository that the files belong to.
    root: Path

    def read(self, path: str, most_bytes: int = limits.FILE_BYTES) -> bytes:
        real = self.real_path(path)
        if not self.holds(real):
            problem = f"No such file in {self._place}."
            raise InputError(problem, file=path or ".", mend=self._hint(path))
        try:
            data = self.content(real, most_bytes)
        except ObjectTooBig:
            size = f"{most_bytes // limits.MEGABYTE} MB"
            raise InputError(f"It is larger than {size}.", file=path, mend="Split it.") from None
        except OSError as error:
            raise InputError(f"Cannot read it: {error.strerror}.", file=path) from error
        if LFS_POINTER.match(data):
            raise InputError("It is a Git LFS pointer.", file=path, mend="Run `git lfs pull`.")
        return data

    def exists(self, path: str) -> bool:
        return self.holds(self.real_path(path))

    def glob(self, pattern: str) -> list[str]:
        folder, rest = paths.split_glob(paths.confine(pattern))
        if not rest:
            return [folder] if self.exists(folder) else []
        return sorted(
            posixpath.join(folder, name) for name in self.below(folder) if paths.matches(rest, name)
        )

    def below(self, folder: str) -> list[str]:
        """The files under a folder, relative to it. Files that git ignores are left out."""
        real = self.real_path(folder)
        prefix = f"{real}/" if real else ""
        return [path[len(prefix) :] for path in self.files if path.startswith(prefix)]

    def digest(self, patterns: Sequence[str]) -> str:
        """Of the content as git would store it, so line endings of a checkout do not count."""
        return digest(self.blob_ids(self.select(patterns)))

    def select(self, patterns: Sequence[str]) -> set[str]:
        """Files that match, lie in a folder that matches, or are linked to by one of those."""
        chosen: set[str] = set()
        pending = [paths.split_glob(paths.confine(pattern)) for pattern in patterns]
        while pending:
            folder, rest = pending.pop()
            real = self.real_path(folder)
            found = {path for path in (folder, real) if path in self.files}
            found.update(
                posixpath.join(real, name)
                for name in (() if real in self.files else self.below(real))
                if not rest or paths.matches(rest, name) or paths.matches(f"{rest}/**", name)
            )
            pending += [(path, "") for path in found - chosen if self._links_inside(path)]
            chosen |= found
        return chosen

    def _links_inside(self, path: str) -> bool:
        try:
            return self.files[path] == LINK and self.real_path(path) != path
        except InputError:
            return False

    def real_path(self, path: str) -> str:
        return paths.follow_links(path, self.link_target)

    @property
    def _place(self) -> str:
        return "the working tree" if self.name == "working tree" else f"commit {self.name}"

    def _hint(self, path: str) -> str:
        name = posixpath.basename(path)
        alike = [each for each in self.files if each.endswith(paths.suffix(name))][:2000]
        match = nearest(path, alike, cutoff=0.75)
        return f"Did you mean {match}?" if match else "Paths are relative to the config file."

    @property
    @abstractmethod
    def files(self) -> Mapping[str, str]:
        """The git mode of every file, by path."""

    @abstractmethod
    def blob_ids(self, real_paths: Collection[str]) -> dict[str, str]: ...

    @abstractmethod
    def link_target(self, path: str) -> str | None: ...

    @abstractmethod
    def holds(self, real_path: str) -> bool: ...

    @abstractmethod
    def content(self, real_path: str, most_bytes: int) -> bytes: ...

    @abstractmethod
    def checkout(self) -> AbstractContextManager[Path]:
        """A real folder with this side's files, to run its code in."""
