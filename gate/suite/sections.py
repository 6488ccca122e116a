"""Split a prompt's text at its Markdown headings or outer XML tags."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from gate.suite.templates import Passage

_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(\S.*)")
_OPENING_TAG = re.compile(r"<([A-Za-z][\w-]*)(?: [^<>]*)?>\s*")
_FENCE = re.compile(r"\s*(```|~~~)")
# A tag is a part of the heading above it.
_TAG_DEPTH = 7


@dataclass(frozen=True)
class Section:
    title: str
    # From its heading to the next heading of any depth.
    text: str
    file: str
    line: int
    # The titles of the sections that it lies in.
    parents: tuple[str, ...] = ()


def split_sections(passage: Passage) -> Iterator[Section]:
    """Text above the first heading, and headings with no text of their own, are no sections."""
    lines = passage.text.split("\n")
    starts = list(_starts(lines))
    above: list[tuple[int, str]] = []
    ends = [at for at, _, _ in starts[1:]] + [len(lines)]
    for (at, depth, title), end in zip(starts, ends, strict=False):
        above = [outer for outer in above if outer[0] < depth]
        if any(line.strip() for line in lines[at + 1 : end]):
            text, parents = "\n".join(lines[at:end]), tuple(name for _, name in above)
            yield Section(title, text, passage.file, passage.line + at, parents)
        above.append((depth, title))


def _starts(lines: list[str]) -> Iterator[tuple[int, int, str]]:
    fence = tag = None
    closings = {line.strip() for line in lines if line.startswith("</")}
    for at, line in enumerate(lines):
        if marks := _FENCE.match(line):
            fence = None if fence == marks[1] else fence or marks[1]
        elif fence:
            continue
        elif heading := _HEADING.match(line):
            yield at, len(heading[1]), heading[2].rstrip(" \t#") or heading[2]
        elif tag:
            tag = None if line.strip() == f"</{tag}>" else tag
        elif (opening := _OPENING_TAG.fullmatch(line)) and f"</{opening[1]}>" in closings:
            tag = opening[1]
            yield at, _TAG_DEPTH, tag
