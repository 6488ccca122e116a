"""Paths and globs inside a repository: POSIX strings relative to its root."""

import posixpath
import re
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache

from gate.errors import InputError
from gate.suite import limits

_WILDCARD = re.compile(r"[*?\[]")
_UNUSABLE = re.compile(r"[\x00-\x1f]")
_LONGEST_PATH = 1024


def join(directory: str, path: str) -> str:
    """A path as the user wrote it, made relative to the root."""
    return confine(posixpath.join(directory, path.replace("\\", "/")))


def confine(path: str) -> str:
    if len(path) > _LONGEST_PATH or _UNUSABLE.search(path):
        raise InputError(
            f"{path[:60]!r} is not a file name.", mend="Put the text in a file and name that file."
        )
    normal = posixpath.normpath(path)
    parts = normal.casefold().split("/")
    if parts[0] in ("", "..") or ".git" in parts:
        raise InputError(
            "The path leads outside the repository's files.",
            file=path,
            mend="Keep the file in the repository and name it by a relative path.",
        )
    return "" if normal == "." else normal


def follow_links(path: str, link_target: Callable[[str], str | None]) -> str:
    """The path with every symbolic link resolved, none of which may leave the repository."""
    current = confine(path)
    for _ in range(limits.SYMLINK_HOPS):
        parts = current.split("/")
        for count in range(1, len(parts) + 1):
            if (target := link_target("/".join(parts[:count]))) is not None:
                break
        else:
            return current
        try:
            current = confine(posixpath.join(*parts[: count - 1], target, *parts[count:]))
        except InputError as error:
            raise InputError(
                "A symbolic link leads outside the repository's files.",
                file=path,
                mend="Replace it with the file, or with a relative link inside the repository.",
            ) from error
    raise InputError("Symbolic links lead in a circle.", file=path, mend="Link to a real file.")


def is_glob(pattern: str) -> bool:
    return _WILDCARD.search(pattern) is not None


def split_glob(pattern: str) -> tuple[str, str]:
    """The leading folders that hold no wildcard, and the rest."""
    parts = pattern.split("/")
    fixed = next((index for index, part in enumerate(parts) if is_glob(part)), len(parts))
    return "/".join(parts[:fixed]), "/".join(parts[fixed:])


def matches(pattern: str, path: str) -> bool:
    """`*` stays within one name; `**` spans any number of them."""
    return pattern == "**" or _matches(_segments(pattern), path.split("/"))


@lru_cache(maxsize=256)
def _segments(pattern: str) -> tuple[str, ...]:
    # "**.py" is read as GitHub reads it, as "**/*.py".
    return tuple(re.sub(r"(^|/)\*\*(?=[^/*])", r"\1**/*", pattern).split("/"))


def _matches(segments: Sequence[str], names: Sequence[str]) -> bool:
    reached = {0}
    for index, segment in enumerate(segments):
        if segment == "**":
            at_least = index == len(segments) - 1
            reached = set(range(min(reached) + at_least, len(names) + 1))
        else:
            reached = {
                at + 1 for at in reached if at < len(names) and fnmatchcase(names[at], segment)
            }
        if not reached:
            return False
    return len(names) in reached


def suffix(path: str) -> str:
    return posixpath.splitext(path)[1].lower()
