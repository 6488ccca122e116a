"""Find log files, and read the JSON values that each has gained since the last run."""

import codecs
import glob
import gzip
import hashlib
import json
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import BufferedIOBase
from pathlib import Path

from gate.errors import InputError

MOST_BYTES = 64 * 2**20
_LOG_NAME = re.compile(r".*\.(jsonl|ndjson|json|log)([.-]\d[\d._-]*)?(\.gz)?", re.I)
_DOCUMENT_OPENING = re.compile(rb"\{|\[\s*\{?|\[\s*\{.*\},")
_NOT_SPACE = re.compile(r"\S")
_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda _: None)


@dataclass(slots=True)
class Cursor:
    """How far a file was read. It holds only while the bytes before it have this digest."""

    offset: int = 0
    lines: int = 0
    digest: str = ""


def find_logs(patterns: Iterable[str], directory: Path) -> tuple[list[Path], list[str]]:
    """The files, with their rotated copies, and the patterns that found none."""
    found: dict[Path, None] = {}
    unmatched = []
    for pattern in patterns:
        named = directory / Path(pattern).expanduser()
        if named.is_dir():
            paths = [path for path in named.rglob("*") if _LOG_NAME.fullmatch(path.name)]
        else:
            paths = [*_matching(pattern, directory), *([named] if named.exists() else [])]
        files = sorted(path for path in paths if path.exists() and not path.is_dir())
        found |= dict.fromkeys(files)
        if not files:
            unmatched.append(pattern)
    return list(found), unmatched


def _matching(pattern: str, directory: Path) -> Iterator[Path]:
    path = Path(pattern).expanduser()
    # As logrotate names its copies, and as the OpenTelemetry Collector does.
    copies = (
        f"{path}[.-][0-9]*",
        f"{path}.gz",
        f"{path.parent / path.stem}-????-??-??T*{path.suffix}*",
    )
    for spelling in (str(path), *copies):
        for name in glob.glob(spelling, root_dir=directory, recursive=True):  # noqa: PTH207
            yield directory / name


@contextmanager
def open_log(path: Path, shown_as: str) -> Iterator["Log"]:
    if not path.is_file():
        raise InputError("This is not a regular file.", file=shown_as, mend="Save it to one first.")
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as stream:
            yield Log(stream)
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"It cannot be read: {reason}.", file=shown_as) from error


class Log:
    """JSON Lines, or else indented JSON documents, which are read whole."""

    def __init__(self, stream: BufferedIOBase) -> None:
        self._stream = stream
        self._hash = hashlib.sha256()
        self.cursor = Cursor()
        self.ends_mid_line = False
        lines = iter(lambda: stream.readline(MOST_BYTES), b"")
        first = next((line for line in lines if line.removeprefix(codecs.BOM_UTF8).strip()), b"")
        opening = first.removeprefix(codecs.BOM_UTF8).strip()
        self._is_document = bool(_DOCUMENT_OPENING.fullmatch(opening))
        # By content, so that a file is still known after it was renamed, moved or compressed.
        known_by = first + stream.read(MOST_BYTES) if self._is_document else opening
        self.identity = hashlib.sha256(known_by).hexdigest()
        stream.seek(0)

    def resume(self, cursor: Cursor) -> None:
        """Skip what was read before, unless it has since been changed."""
        left = cursor.offset
        while left and (block := self._stream.read(min(left, 2**20))):
            self._hash.update(block)
            left -= len(block)
        if self._hash.hexdigest() == cursor.digest:
            self.cursor = cursor
        else:
            self._stream.seek(0)
            self._hash = hashlib.sha256()

    def values(self, mentioning: bytes = b"") -> Iterator[tuple[int, object | ValueError]]:
        """Each value with its line; a list gives its items.

        Lines that lack the lower-case `mentioning` may be passed without being parsed.
        """
        for line, value in self._documents() if self._is_document else self._lines(mentioning):
            for item in value if isinstance(value, list) else (value,):
                yield line, item
        self.cursor.digest = self._hash.hexdigest()

    def _lines(self, mentioning: bytes) -> Iterator[tuple[int, object]]:
        while data := self._stream.readline(MOST_BYTES):
            number = self.cursor.lines + 1
            if data.endswith(b"\n"):
                self._pass(data)
                if not mentioning or mentioning in data.lower():
                    for _, value in _decode(data):
                        yield number, value
            elif len(data) == MOST_BYTES:
                while data:
                    self._pass(data)
                    data = b"" if data.endswith(b"\n") else self._stream.readline(MOST_BYTES)
                yield number, ValueError("The line is over 64 MB. Write smaller batches.")
            else:
                # Its writer may not be done with the last line: the cursor then stays before it.
                found = [value for _, value in _decode(data)]
                self.ends_mid_line = any(isinstance(value, ValueError) for value in found)
                if not self.ends_mid_line:
                    self._pass(data)
                yield from ((number, v) for v in found if not isinstance(v, ValueError))
                return

    def _documents(self) -> Iterator[tuple[int, object]]:
        data = self._stream.read(MOST_BYTES)
        self._pass(data)
        if len(data) == MOST_BYTES:
            yield 1, ValueError("Indented JSON is read up to 64 MB. Write one value a line.")
        else:
            yield from _decode(data)

    def _pass(self, data: bytes) -> None:
        self._hash.update(data)
        self.cursor.offset += len(data)
        self.cursor.lines += data.count(b"\n")


def _decode(data: bytes) -> Iterator[tuple[int, object]]:
    """The values that follow one another in `data`, up to the first that is damaged."""
    line = 1
    try:
        # A crash or a copy-and-truncate rotation leaves NULs before the next line.
        text = data.lstrip(b"\0").removeprefix(codecs.BOM_UTF8).decode().rstrip()
        start = end = 0
        while following := _NOT_SPACE.search(text, end):
            line += text.count("\n", start, following.start())
            start = following.start()
            value, end = _DECODER.raw_decode(text, start)
            yield line, value
    except UnicodeDecodeError:
        yield line, ValueError("This is not UTF-8 text. Write the log in UTF-8.")
    except json.JSONDecodeError as error:
        problem = f"This is not JSON ({error.msg.removesuffix(' at')} at column {error.colno})."
        yield error.lineno, ValueError(f"{problem} Write one JSON object a line.")
    except (RecursionError, ValueError):
        yield line, ValueError("This JSON is nested too deeply, or holds a giant number.")
