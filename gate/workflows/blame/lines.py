"""A file's change as edits of single lines, any of which can be taken back."""

import difflib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from rapidfuzz import fuzz
from rapidfuzz.distance import Indel

# A new line this much like an old one is its rewording, and the two are one edit.
_ALIKE = 50
_FARTHEST_REWORDING = 20


@dataclass(frozen=True)
class LineEdit:
    file: str
    # How many of the candidate's lines stand before it.
    at: int
    old: str | None
    new: str | None


def split_lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def line_hunks(file: str, old_text: str, new_text: str) -> Iterator[list[LineEdit]]:
    old, new = split_lines(old_text), split_lines(new_text)
    steps = Indel.opcodes(old, new)
    for same, run in groupby(steps, key=lambda step: step.tag == "equal"):
        if not same:
            changed = list(run)
            first, last = changed[0], changed[-1]
            removed, added = (
                old[first.src_start : last.src_end],
                new[first.dest_start : last.dest_end],
            )
            yield list(_paired(file, first.dest_start, removed, added))


def _paired(file: str, at: int, removed: list[str], added: list[str]) -> Iterator[LineEdit]:
    if len(removed) == len(added):
        lines = zip(removed, added, strict=True)
        yield from (LineEdit(file, at + i, old, new) for i, (old, new) in enumerate(lines))
        return
    done = 0
    for old in removed:
        near = range(done, min(len(added), done + _FARTHEST_REWORDING))
        likeness, match = max(((fuzz.ratio(old, added[i]), -i) for i in near), default=(0, 0))
        if likeness < _ALIKE:
            yield LineEdit(file, at + done, old, None)
            continue
        yield from (LineEdit(file, at + i, None, added[i]) for i in range(done, -match))
        yield LineEdit(file, at - match, old, added[-match])
        done = 1 - match
    yield from (LineEdit(file, at + i, None, added[i]) for i in range(done, len(added)))


def take_back(text: str, edits: Iterable[LineEdit]) -> str:
    """The candidate's text without these edits, which come in the order of the file."""
    lines, kept, done = split_lines(text), list[str](), 0
    for edit in edits:
        kept += lines[done : edit.at]
        kept += [] if edit.old is None else [edit.old]
        done = edit.at + (edit.new is not None)
    kept += lines[done:]
    ending = "\n" if kept and (text.endswith("\n") or not text or not kept[-1]) else ""
    return "\n".join(kept) + ending


def neighbours(edits: Sequence[LineEdit]) -> Iterator[list[LineEdit]]:
    """The edits in runs with no other line between them."""
    run: list[LineEdit] = []
    for edit in edits:
        if run and (edit.file, edit.at) != (run[-1].file, run[-1].at + (run[-1].new is not None)):
            yield run
            run = []
        run.append(edit)
    if run:
        yield run


def unified_diff(file: str, before: str, after: str) -> str:
    def with_endings(text: str) -> list[str]:
        *whole, last = text.split("\n")
        unended = [f"{last}\n\\ No newline at end of file\n"] if last else []
        return [f"{line}\n" for line in whole] + unended

    lines = difflib.unified_diff(
        with_endings(before), with_endings(after), f"a/{file}", f"b/{file}", n=2
    )
    return "".join(lines)
