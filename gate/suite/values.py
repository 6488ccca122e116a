"""Values read from a document that remember how and where they were written."""

import json
import re
import unicodedata
from functools import lru_cache
from typing import Any

from gate.errors import InputError
from gate.suite import limits


class LocatedDict(dict[str, Any]):
    __slots__ = ("lines",)
    lines: dict[str, int]


class LocatedList(list[Any]):
    __slots__ = ("lines",)
    lines: list[int]


class WrittenFloat(float):
    """A number such as `1.50`, which is still "1.50" wherever it is used as text."""

    __slots__ = ("text",)
    text: str

    def __str__(self) -> str:
        return self.text


def read_float(text: str) -> float:
    number = float(text)
    if repr(number) == text:
        return number
    written = WrittenFloat(number)
    written.text = text
    return written


def line_of(document: Any, *path: str | int) -> int | None:
    """The line of the value at this path in a YAML document, or of the nearest one above it."""
    line = None
    for step in path:
        lines = getattr(document, "lines", ())
        if step in (range(len(lines)) if isinstance(lines, list) else lines):
            line, document = document.lines[step], document[step]
    return line


def as_text(value: Any) -> str:
    if isinstance(value, (bool, dict, list)):
        return json.dumps(value, ensure_ascii=False)
    return str(value)


@lru_cache(maxsize=4096)
def header_key(header: str) -> str:
    """`Must Contain`, `must_contain` and `mustContain` are the same header."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", header).casefold())


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """Categories are the same whatever their letter case and spaces."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().split()).removesuffix(".")


def too_many_values(file: str, line: int) -> InputError:
    problem = f"It holds over {limits.VALUES:,} values or lines."
    return InputError(problem, file=file, line=line, mend="Split it.")


def too_deep(file: str, line: int) -> InputError:
    problem = f"It is nested more than {limits.NESTING} levels deep."
    return InputError(problem, file=file, line=line, mend="Flatten it.")
