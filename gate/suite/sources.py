"""Where one side's files come from: the working tree, a commit, or an overlay on either."""

import hashlib
import os
import posixpath
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cached_property
from pathlib import Path

from gate.suite import limits
from gate.suite.file_source import FILE, FOLDER, LFS_POINTER, LINK, SUBMODULE, FileSource
from gate.suite.git import GitError, ObjectTooBig, Repository

__all__ = ["FileSource", "GitTree", "Overlay", "WorkingTree"]

_LITTER = re.compile(r"(^|/)(__pycache__/|\.DS_Store$|\.gate/|~\$[^/]*$)")


class WorkingTree(FileSource):
    """`outputs` are files and folders that the gate itself writes: no part of any change."""

    name = "working tree"

    def __init__(self, root: Path, outputs: Iterable[Path] = ()) -> None:
        self.root = root.resolve()
        self._outputs = tuple(f"{os.path.relpath(each.resolve(), self.root)}/" for each in outputs)
        self._git = Repository(self.root, self.root / ".git")

    def _list(self, *options: str) -> list[str] | None:
        """None in a folder that is not in git yet."""
        try:
            return os.fsdecode(self._git.run("ls-files", "-z", *options)).split("\0")[:-1]
        except GitError:
            if self._git.git_dir.exists():
                raise
            return None

    @cached_property
    def _index(self) -> dict[str, tuple[str, str]]:
        return _entries(self._list("--stage") or (), id_column=1)

    @cached_property
    def _touched(self) -> set[str]:
        listed = self._list("--modified", "--others", "--exclude-standard")
        if listed is None:
            listed = [path.relative_to(self.root).as_posix() for path in self.root.rglob("*")]
        return {path.rstrip("/") for path in listed if path in self._index or self._counts(path)}

    def _counts(self, untracked: str) -> bool:
        return not (f"{untracked}/".startswith(self._outputs) or _LITTER.search(untracked))

    def is_dirty(self) -> bool:
        """Whether anything that a run could read differs from the commit."""
        status = self._git.run("status", "--porcelain", "-z", "--untracked-files=all")
        entries = os.fsdecode(status).split("\0")[:-1]
        return any(not entry.startswith("?? ") or self._counts(entry[3:]) for entry in entries)

    @cached_property
    def files(self) -> dict[str, str]:
        modes = {path: mode for path, (mode, _) in self._index.items()}
        for path in self._touched:
            if (self.root / path).is_symlink():
                modes[path] = LINK
            elif self.holds(path):
                modes[path] = FILE
            elif modes.get(path) != SUBMODULE:
                modes.pop(path, None)
        return modes

    def blob_ids(self, real_paths: Collection[str]) -> dict[str, str]:
        ids = {path: self._index[path][1] for path in real_paths if path not in self._touched}
        fresh = []
        for path in set(real_paths) & self._touched:
            if self.files[path] == LINK:
                ids[path] = _blob_id(os.fsencode(self.link_target(path) or ""))
            elif self.files[path] == SUBMODULE:
                ids[path] = Repository.discover(self.root / path).resolve("HEAD") or ""
            else:
                fresh.append(path)
        if fresh:
            # git applies .gitattributes here, as it would on a commit.
            escaped = (re.sub(r'(["\\])', r"\\\1", path).replace("\n", r"\n") for path in fresh)
            names = os.fsencode("".join(f'"{path}"\n' for path in escaped))
            hashed = self._git.run("hash-object", "--stdin-paths", stdin=names)
            ids.update(zip(fresh, hashed.decode().split(), strict=True))
        return ids

    def link_target(self, path: str) -> str | None:
        try:
            return (self.root / path).readlink().as_posix() if path else None
        except OSError:
            return None

    def holds(self, real_path: str) -> bool:
        # Unlike Path.is_file, this takes a name that is too long for "no".
        return os.path.isfile(self.root / real_path)  # noqa: PTH113

    def content(self, real_path: str, most_bytes: int) -> bytes:
        return _read_file(self.root / real_path, most_bytes)

    def checkout(self) -> AbstractContextManager[Path]:
        return nullcontext(self.root)


class GitTree(FileSource):
    def __init__(self, repository: Repository, commit: str) -> None:
        self.repository, self.commit, self.name = repository, commit, commit[:7]
        self.root = repository.root
        # By folder: the repository, or the submodule, that stores it.
        self._owners: dict[str, Repository] = {}
        self._folders: dict[str, dict[str, tuple[str, str]]] = {}

    def _folder(self, path: str) -> dict[str, tuple[str, str]]:
        """Folders are read one at a time, so that a large repository costs nothing."""
        if path not in self._folders:
            mode, name = self._entry(path) if path else (FOLDER, f"{self.commit}^{{tree}}")
            owner = self._owners.get(posixpath.dirname(path), self.repository)
            if mode == SUBMODULE and _has_submodule(self.repository, path):
                root = self.repository.root / path
                owner, mode, name = Repository.discover(root), FOLDER, f"{name}^{{tree}}"
            self._owners[path], entries = owner, {}
            if mode == FOLDER:
                tree_id, tree = owner.objects.read(name, limits.FILE_BYTES)
                entry = rb"(?s)(\d+) ([^\0]+)\0(.{%d})" % (len(tree_id) // 2)
                for kind, child, child_id in re.findall(entry, tree):
                    entries[os.fsdecode(child)] = (kind.decode(), child_id.hex())
            self._folders[path] = entries
        return self._folders[path]

    def _entry(self, path: str) -> tuple[str, str]:
        folder, name = posixpath.split(path)
        return self._folder(folder).get(name, ("", ""))

    @cached_property
    def _listing(self) -> dict[str, tuple[str, str]]:
        listed = self.repository.run("ls-tree", "-r", "-z", "--full-tree", self.commit)
        return _entries(os.fsdecode(listed).split("\0")[:-1], id_column=2)

    @cached_property
    def files(self) -> dict[str, str]:
        return {path: mode for path, (mode, _) in self._listing.items()}

    def blob_ids(self, real_paths: Collection[str]) -> dict[str, str]:
        return {path: self._listing[path][1] for path in real_paths}

    def link_target(self, path: str) -> str | None:
        is_link = self._entry(path)[0] == LINK
        return os.fsdecode(self._blob(path, limits.FILE_BYTES)) if is_link else None

    def _blob(self, path: str, most_bytes: int) -> bytes:
        name = self._entry(path)[1]
        return self._owners[posixpath.dirname(path)].objects.read(name, most_bytes)[1]

    def holds(self, real_path: str) -> bool:
        return self._entry(real_path)[0].startswith("100")

    def content(self, real_path: str, most_bytes: int) -> bytes:
        data = self._blob(real_path, most_bytes)
        if not (pointer := LFS_POINTER.match(data)):
            return data
        name = pointer[1].decode()
        stored = self.repository.git_dir / "lfs" / "objects" / name[:2] / name[2:4] / name
        if not stored.is_file():
            raise GitError(f"{real_path} is in Git LFS. Run `git lfs fetch origin {self.commit}`.")
        return _read_file(stored, most_bytes)

    @contextmanager
    def checkout(self) -> Iterator[Path]:
        with _scratch_folder() as scratch:
            folder = scratch / self.repository.root.name
            folder.mkdir(exist_ok=True)
            settings = ["core.splitIndex=false", "core.sparseCheckout=false", "core.hooksPath=/"]
            options = [word for setting in settings for word in ("-c", setting)]
            options.append(f"--work-tree={folder}")
            own_index = {"GIT_INDEX_FILE": f"{folder}.index"}
            self.repository.run(*options, "read-tree", self.commit, env=own_index)
            self.repository.run(*options, "checkout-index", "--all", env=own_index)
            yield folder


class Overlay(FileSource):
    """Another source with some files replaced, added or (None) removed."""

    def __init__(self, source: FileSource, files: Mapping[str, bytes | None]) -> None:
        self.name, self.root, self._source = source.name, source.root, source
        self._changes = {source.real_path(path): data for path, data in files.items()}

    @cached_property
    def files(self) -> dict[str, str]:
        modes = {**self._source.files, **dict.fromkeys(self._changes, FILE)}
        return {
            path: mode for path, mode in modes.items() if self._changes.get(path, 1) is not None
        }

    def blob_ids(self, real_paths: Collection[str]) -> dict[str, str]:
        own = {path: data for path, data in self._changes.items() if path in real_paths}
        inherited = self._source.blob_ids([path for path in real_paths if path not in own])
        return inherited | {path: _blob_id(data or b"") for path, data in own.items()}

    def link_target(self, path: str) -> str | None:
        return self._source.link_target(path)

    def holds(self, real_path: str) -> bool:
        if real_path in self._changes:
            return self._changes[real_path] is not None
        return self._source.holds(real_path)

    def content(self, real_path: str, most_bytes: int) -> bytes:
        data = self._changes.get(real_path)
        return self._source.content(real_path, most_bytes) if data is None else data

    @contextmanager
    def checkout(self) -> Iterator[Path]:
        import shutil

        with self._source.checkout() as original, _scratch_folder() as folder:
            for path in self.files:
                copy = folder / path
                copy.parent.mkdir(parents=True, exist_ok=True)
                if (original / path).is_symlink() or (original / path).is_file():
                    shutil.copy(original / path, copy, follow_symlinks=False)
                if (data := self._changes.get(path)) is not None:
                    copy.write_bytes(data)
            yield folder


def _has_submodule(repository: Repository, path: str) -> bool:
    """A commit cannot turn just any repository that lies in the workspace into its submodule."""
    entry = repository.run("--literal-pathspecs", "ls-files", "-z", "--stage", "--", path)
    mode, _ = _entries(os.fsdecode(entry).split("\0")[:-1], id_column=1).get(path, ("", ""))
    return mode == SUBMODULE and (repository.root / path / ".git").exists()


def _entries(lines: Iterable[str], id_column: int) -> dict[str, tuple[str, str]]:
    entries = {}
    for line in lines:
        facts, _, path = line.partition("\t")
        columns = facts.split()
        entries[path] = (columns[0], columns[id_column])
    return entries


def _blob_id(data: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()


def _read_file(path: Path, most_bytes: int) -> bytes:
    if path.stat().st_size > most_bytes:
        raise ObjectTooBig
    return path.read_bytes()


@contextmanager
def _scratch_folder() -> Iterator[Path]:
    from tempfile import TemporaryDirectory

    with TemporaryDirectory(prefix="gate-", ignore_cleanup_errors=True) as folder:
        yield Path(folder).resolve()
