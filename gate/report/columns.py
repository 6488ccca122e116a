"""Lay text out by terminal columns, of which a Chinese character takes two."""

import re
import unicodedata
from collections.abc import Sequence


def text_width(text: str) -> int:
    return len(text) if text.isascii() else sum(map(_character_width, text))


def clip(text: str, width: int) -> str:
    return text if text_width(text) <= width else _head(text, width - 1) + "…"


def wrap(text: str, width: int) -> list[str]:
    """Breaks at spaces, and inside a word that is longer than a line."""
    lines, line = [], ""
    for word in re.findall(r" *[^ ]+", text):
        if line and text_width(line + word) > width:
            lines.append(line)
            line, word = "", word.lstrip()
        line += word
        while text_width(line) > width:
            lines.append(_head(line, width) or line[0])
            line = line[len(lines[-1]) :]
    return [*lines, line] if line or not lines else lines


def align(rows: Sequence[Sequence[str]], sides: str) -> list[list[str]]:
    """Pads the cells of each column to one width. `sides` has "<" or ">" for each column."""
    widths = [max(map(text_width, column)) for column in zip(*rows, strict=True)]
    return [[_pad(*cell) for cell in zip(row, widths, sides, strict=True)] for row in rows]


def _pad(text: str, width: int, side: str) -> str:
    padding = " " * (width - text_width(text))
    return text + padding if side == "<" else padding + text


def _head(text: str, width: int) -> str:
    for index, character in enumerate(text):
        width -= _character_width(character)
        if width < 0:
            return text[:index]
    return text


def _character_width(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1
