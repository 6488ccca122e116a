"""Read-only questions to git. Nothing here writes to the user's tree, index or refs."""

import os
import subprocess
import threading
import weakref
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from gate.errors import GateError, InputError

# A container runs as another user than the one who owns the checkout.
_SETTINGS = ("-c", "safe.directory=*", "-c", "core.fsmonitor=false")
# Without optional locks, `git status` leaves the index as it is.
_ENVIRONMENT = {"GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"}
_USUAL_DEFAULTS = ("main", "master", "trunk", "develop")


class GitError(GateError):
    """git failed, or lacks an object."""


class ObjectTooBig(Exception):
    pass


def _start(
    folder: Path, arguments: tuple[str, ...], env: Mapping[str, str] | None = None
) -> subprocess.Popen[bytes]:
    try:
        return subprocess.Popen(
            ["git", *_SETTINGS, *arguments],
            cwd=folder,
            env={**os.environ, **_ENVIRONMENT, **(env or {})},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL if "--batch" in arguments else subprocess.PIPE,
        )
    except OSError as error:
        raise GitError(f"Cannot run git in {folder}: {error.strerror}.") from error


@dataclass(frozen=True)
class Repository:
    root: Path
    git_dir: Path

    @classmethod
    def discover(cls, path: Path) -> "Repository":
        folder = next(each for each in (path.resolve(), *path.resolve().parents) if each.is_dir())
        try:
            found = cls(folder, folder).run("rev-parse", "--show-toplevel", "--git-common-dir")
        except GitError as error:
            if "not a git repository" not in str(error):
                raise
            raise InputError(
                f"{folder} is not in a git repository.",
                mend="The baseline is read from git: run `git init` and commit your prompt.",
            ) from error
        root, git_dir = os.fsdecode(found).splitlines()
        return cls(Path(root), (folder / git_dir).resolve())

    def run(
        self, *arguments: str, env: Mapping[str, str] | None = None, stdin: bytes = b""
    ) -> bytes:
        with _start(self.root, arguments, env) as process:
            output, complaint = process.communicate(stdin)
        if process.returncode:
            name = next((word for word in arguments if word[:1] != "-" and "=" not in word), "")
            raise GitError(f"git {name} failed: {complaint.decode(errors='replace').strip()}")
        return output

    def _ask(self, *arguments: str) -> str | None:
        try:
            return os.fsdecode(self.run(*arguments)).strip() or None
        except GitError:
            return None

    def resolve(self, ref: str) -> str | None:
        return self._ask("rev-parse", "-q", "--verify", "--end-of-options", f"{ref}^{{commit}}")

    def merge_base(self, a: str, b: str) -> str | None:
        return self._ask("merge-base", "--end-of-options", a, b)

    def default_branch(self) -> str:
        names = ["origin/HEAD", *(f"origin/{name}" for name in _USUAL_DEFAULTS)]
        refs = [f"refs/remotes/{name}" for name in names]
        refs += [f"refs/heads/{name}" for name in _USUAL_DEFAULTS]
        listed = self._ask("for-each-ref", "--format=%(refname) %(symref)", *refs) or ""
        targets = {line.split()[0]: line.split()[-1] for line in listed.splitlines()}
        for ref in refs:
            if ref in targets:
                return targets[ref].split("/", 2)[2]
        branches = self._ask("for-each-ref", "--format=%(refname:short)", "refs/heads") or "HEAD"
        if len(branches.splitlines()) == 1:
            return branches
        raise InputError(
            "Cannot tell which branch is the default one.", mend="Name the base with --base."
        )

    def current_branch(self) -> str | None:
        return self._ask("symbolic-ref", "-q", "--short", "HEAD")

    def latest_tag(self, pattern: str) -> str | None:
        """The highest version that matches; `v2.0-rc1` comes before `v2.0`."""
        order = ("-c", "versionsort.suffix=-", "tag", "--list", "--sort=-version:refname")
        tags = self._ask(*order, "--no-column", "--", pattern)
        return tags.splitlines()[0] if tags else None

    @cached_property
    def objects(self) -> "ObjectReader":
        return ObjectReader(self.root)


class ObjectReader:
    """Any number of objects through one `git cat-file` process."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None

    def read(self, name: str, most_bytes: int) -> tuple[str, bytes]:
        """The object's id and content."""
        with self._lock:
            if self._process is None:
                self._process = _start(self._root, ("cat-file", "--batch"))
                self._stop = weakref.finalize(self, stop_process, self._process)
            try:
                return self._exchange(self._process, name, most_bytes)
            except BaseException:
                # A reply that was not read to its end would be taken for the next one.
                self._stop()
                self._process = None
                raise

    @staticmethod
    def _exchange(process: subprocess.Popen[bytes], name: str, most: int) -> tuple[str, bytes]:
        assert process.stdin and process.stdout
        with suppress(BrokenPipeError):
            process.stdin.write(os.fsencode(name.replace("\n", " ")) + b"\n")
            process.stdin.flush()
        header = process.stdout.readline().split()
        if len(header) == 3 and header[2].isdigit():
            size = int(header[2])
            if size > most:
                raise ObjectTooBig
            content = process.stdout.read(size)
            if process.stdout.read(1):
                return header[0].decode(), content
        raise GitError(f"git cannot read {name}. Fetch it, or check the clone with `git fsck`.")


def stop_process(process: subprocess.Popen[bytes]) -> None:
    with suppress(OSError), process:
        process.kill()
