"""Read the two files, and say which side of one is held against which side of the other."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from gate.errors import InputError
from gate.suite.documents import read_document
from gate.suite.problems import quoted
from gate.suite.tables import read_rows
from gate.workflows.compare_files import promptfoo
from gate.workflows.compare_files.rows import HEADERS, Scale, read_side
from gate.workflows.compare_files.runs import Side
from gate.workflows.local_files import read_local


def read_pairs(base: str, candidate: str, scale: Scale) -> dict[str, tuple[Side, Side]]:
    """By the name of the suite that each pair makes."""
    before, after = _read(base, scale), _read(candidate, scale)
    if len(before) == len(after) == 1:
        return {"results": (before[0], after[0])}
    names = _names(before)
    labels = [[(side.provider, side.prompt) for side in sides] for sides in (before, after)]
    if len(set(labels[0])) == len(before) and sorted(labels[0]) == sorted(labels[1]):
        matched = [after[labels[1].index(label)] for label in labels[0]]
    elif sorted(names) == sorted(_names(after)):
        matched = [after[_names(after).index(name)] for name in names]
    else:
        raise InputError(
            f"The files do not hold the same providers and prompts. {base} has "
            f"{_columns(before)}; {candidate} has {_columns(after)}.",
            mend="Pick one of each by its number, as in results.json#1.",
        )
    return dict(zip(names, zip(before, matched, strict=True), strict=True))


def _read(reference: str, scale: Scale) -> list[Side]:
    picked = re.fullmatch(r"(.+)#(\d{1,6})", reference)
    file = picked[1] if picked else reference
    sides = _parse(read_local(Path(file)), file, scale)
    if not sides:
        raise InputError("It holds no result.", file=file, mend="Run the evaluation again.")
    if not picked:
        return sides
    if not 1 <= int(picked[2]) <= len(sides):
        raise InputError(f"It has no #{picked[2]}.", file=file, mend=f"Pick {_columns(sides)}.")
    return [sides[int(picked[2]) - 1]]


def _parse(data: bytes, file: str, scale: Scale) -> list[Side]:
    if file.casefold().endswith(".json"):
        document = read_document(data, file)
        if (entries := promptfoo.find_entries(document)) is not None:
            return promptfoo.read_sides(entries, file)
        if isinstance(document, dict) and "format_version" in document:
            problem = "This is a result of the gate, which holds both sides already."
            raise InputError(problem, file=file, mend="Use `gate report`.")
    rows = list(read_rows(data, file, HEADERS))
    if rows and promptfoo.is_entry(rows[0].fields):
        return promptfoo.read_sides([row.fields for row in rows], file)
    return [read_side(rows, file, scale)] if rows else []


def _names(sides: Sequence[Side]) -> list[str]:
    seen: Counter[str] = Counter()
    names = []
    for side in sides:
        seen[side.provider] += 1
        names.append(f"{side.provider}, prompt {seen[side.provider]}")
    return names


def _columns(sides: Sequence[Side]) -> str:
    return ", ".join(
        f"#{number}" + (f" {side.provider} {quoted(side.prompt, 30)}" if side.provider else "")
        for number, side in enumerate(sides[:20], 1)
    )
