"""promptfoo's tests in CSV and xlsx files, with their `__expected` columns."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from gate.errors import InputError
from gate.suite.documents import read_text
from gate.suite.tables import Cells, split_cells
from gate.workflows.importing.draft import Draft
from gate.workflows.importing.origin import is_reference, is_script
from gate.workflows.local_files import read_local

SUFFIXES = (".csv", ".tsv", ".xlsx")
# Any other start of a cell is part of a text that the answer must equal.
_TYPES = (
    "agent-rubric|answer-relevance|bleu|classifier|i?contains(?:-all|-any)?|cost|equals|factuality"
    "|(?:contains|is)-(?:html|json|sql|xml)|context-(?:faithfulness|recall|relevance)|finish-reason"
    "|conversation-relevance|g-eval|gleu|guardrails|is-refusal|is-valid-[a-z-]+-call|javascript"
    "|latency|levenshtein|llm-rubric|pi|meteor|model-graded-(?:closedqa|factuality)|moderation"
    "|perplexity(?:-score)?|python|regex|rouge-n|ruby|similar(?::(?:cosine|dot|euclidean))?"
    "|starts-with|tool-call-f1|skill-used|trajectory:[a-z-]+|trace-[a-z-]+|search-rubric|webhook"
    "|word-count"
)
_ASSERTION = re.compile(rf"((?:not-)?(?:{_TYPES}))(?:\((\d+(?:\.\d+)?)\))?(?::(.*))?", re.S)
_SHORT_FORMS = {"fn:": "javascript:", "eval:": "javascript:", "grade:": "llm-rubric:"}
_ROWS_SEARCHED = 30


def read_sheet(path: Path, name: str, sheet: str | None, draft: Draft) -> Iterator[dict[str, Any]]:
    data, is_workbook = read_local(path), path.suffix.lower() == ".xlsx"
    found = _workbook_rows(data, name, sheet, draft) if is_workbook else _text_rows(data, name)
    rows = [(line, cells) for line, cells in found if any(map(str.strip, cells))]
    marked = (
        at
        for at, (_, cells) in enumerate(rows[:_ROWS_SEARCHED])
        if any(cell.strip().lower().startswith("__expected") for cell in cells)
    )
    start = next(marked, 0)
    headers = [cell.strip() for cell in rows[start][1]] if rows else []
    for line, cells in rows[start + 1 :]:
        if any(cell.strip() for cell in cells[len(headers) :]):
            mend = "Put a cell that holds the separator in quotes."
            raise InputError("It has more cells than the header.", file=name, line=line, mend=mend)
        yield _test([pair for pair in zip(headers, cells, strict=False) if pair[0]])


def _workbook_rows(data: bytes, name: str, wanted: str | None, draft: Draft) -> Iterable[Cells]:
    from gate.suite.workbooks import read_sheets

    sheets = read_sheets(data, name)
    for title, rows in sheets[1:]:
        if rows and wanted is None:
            draft.lose(
                "test", f"{name}#{title}", "only the first sheet is read unless one is named"
            )
    for number, (title, rows) in enumerate(sheets, 1):
        if wanted in (None, title, str(number)):
            return rows
    raise InputError(f"It has no sheet {wanted}.", file=name, mend="Mend the name after #.")


def _text_rows(data: bytes, name: str) -> Iterable[Cells]:
    text = read_text(data, name)
    first_lines = [line for line in text.split("\n", _ROWS_SEARCHED)[:-1] if line.strip()] or [text]
    header = next((line for line in first_lines if "__expected" in line.lower()), first_lines[0])
    separator = max(",;\t|", key=header.count)
    return split_cells(text, name, separator, spaced=f"{separator} " in header)


def _test(cells: Sequence[tuple[str, str]]) -> dict[str, Any]:
    test: dict[str, Any] = {"vars": {}, "options": {}, "metadata": {}}
    assertions: dict[str, dict[str, Any]] = {}
    thresholds = {}
    for header, cell in cells:
        kind, _, rest = header.removeprefix("__").partition(":")
        kind = kind.lower()
        if not header.startswith("__"):
            test["vars"][header] = cell
        elif not cell.strip():
            continue
        elif kind.startswith("expected"):
            assertions[header + "+" * sum(name.rstrip("+") == header for name in assertions)] = (
                _assertion(cell.strip())
            )
        elif kind in ("prefix", "suffix"):
            test["options"][kind] = cell
        elif kind == "metadata" and rest:
            items = [item.strip().replace("\\,", ",") for item in re.split(r"(?<!\\),", cell)]
            test["metadata"][rest.removesuffix("[]")] = items if rest.endswith("[]") else cell
        elif kind == "config" and rest.endswith(":threshold"):
            thresholds[rest.removesuffix(":threshold")] = cell
        else:
            test["description" if kind == "description" else header.removeprefix("__")] = cell
    for header, assertion in assertions.items():
        # The bare name sets the threshold of every column.
        if threshold := thresholds.get(header, thresholds.get("__expected")):
            assertion["threshold"] = threshold
    return {**test, "assert": list(assertions.values())}


def _assertion(cell: str) -> dict[str, Any]:
    if is_reference(cell) and is_script(cell):
        return {"type": "python" if ".py" in cell else "javascript", "value": cell}
    for short, full in _SHORT_FORMS.items():
        if cell.startswith(short):
            cell = full + cell.removeprefix(short)
    found = _ASSERTION.fullmatch(cell)
    if not found:
        return {"type": "equals", "value": cell}
    kind, threshold, value = found.groups()
    assertion: dict[str, Any] = {"type": kind, "value": value and value.strip()}
    base = kind.removeprefix("not-")
    if threshold:
        assertion["threshold"] = float(threshold)
    elif base in ("similar", "levenshtein", "cost", "latency", "context-faithfulness"):
        assertion["threshold"] = 0.8 if base == "similar" else 0.75
    return assertion
