"""Rows out of JSONL, JSON, YAML, CSV, TSV and xlsx files."""

import csv
import json
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from gate.errors import InputError
from gate.suite import limits, paths
from gate.suite.documents import read_json, read_text
from gate.suite.problems import quoted
from gate.suite.values import LocatedList, header_key, too_many_values
from gate.suite.yaml_reader import read_yaml

SUFFIXES = (".jsonl", ".ndjson", ".json", ".yaml", ".yml", ".csv", ".tsv", ".xlsx", ".xlsm")
# Keys under which a JSON or YAML file may hold its list of rows.
_LIST_KEYS = ("cases", "evals", "tests", "rows", "data", "items", "examples")
_SEPARATORS = ",;\t|"
_ROWS_SEARCHED_FOR_HEADER = 30
_LINE = re.compile(r".*\n|.+")
_GAP = re.compile(r"[\s,]*")

Cells = tuple[int, Sequence[str]]


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    # By header: in its known spelling where it has one, otherwise as written.
    fields: dict[str, Any]
    # Set in a table, whose cells are always text and are left out when empty.
    header_line: int | None = None
    sheet: str | None = None
    # The key of the list that held it, such as "evals".
    listed_under: str | None = None


def read_rows(data: bytes, file: str, known_headers: Collection[str]) -> Iterator[Row]:
    """`known_headers` tell a table's header from a title above it."""
    known = {header_key(header): header for header in known_headers}
    suffix = paths.suffix(file)
    if suffix in (".xlsx", ".xlsm"):
        return _workbook_rows(data, file, known)
    if suffix in (".csv", ".tsv", ".tab", ".txt"):
        return _separated_rows(read_text(data, file), file, known)
    if suffix in (".jsonl", ".ndjson"):
        return _json_lines(read_text(data, file), file, known)
    if suffix in SUFFIXES:
        return _listed_rows(read_text(data, file), file, known)
    raise InputError(
        "The format of this file is not supported.",
        file=file,
        mend="Save it as .jsonl, .json, .yaml, .csv, .tsv or .xlsx.",
    )


def _json_lines(text: str, file: str, known: dict[str, str]) -> Iterator[Row]:
    if sum(map(text.count, "\n,[{")) > limits.VALUES:
        raise too_many_values(file, 1)
    if text.lstrip().startswith("["):
        mend = "Name it .json, or write one object to a line."
        raise InputError("It is a JSON list, not JSON Lines.", file=file, line=1, mend=mend)
    for line, content in enumerate(text.split("\n"), 1):
        # Files that were joined keep their byte-order marks.
        if content := content.strip().lstrip("\ufeff"):
            yield Row(line, _fields(read_json(content, file, line), file, line, known))


def _listed_rows(text: str, file: str, known: dict[str, str]) -> Iterator[Row]:
    is_json = paths.suffix(file) == ".json"
    items = read_json(text, file) if is_json else read_yaml(text, file)
    key = None
    if isinstance(items, dict):
        lists = [name for name in items if name.casefold() in _LIST_KEYS]
        if len(lists) == 1:
            key, others = lists[0], [name for name in items if header_key(name) in known]
            _refuse_shared_fields(others, items, file)
            items = items[key]
    if items is None:
        return
    if not isinstance(items, list):
        raise InputError(
            "It does not hold a list.", file=file, line=1, mend="Write a list with one entry a row."
        )
    lines = items.lines if isinstance(items, LocatedList) else _json_item_lines(text, key)
    lines = iter(lines)
    for item in items:
        line = next(lines, 1)
        if item is not None:
            yield Row(line, _fields(item, file, line, known), listed_under=key)


def _refuse_shared_fields(names: list[str], document: dict[str, Any], file: str) -> None:
    for name in names:
        if header_key(name) not in ("name", "id", "description", "notes", "title", "comment"):
            raise InputError(
                f"{quoted(name)} beside the list would not apply to its entries.",
                file=file,
                line=getattr(document, "lines", {}).get(name, 1),
                mend="Set it on each entry.",
            )


def _json_item_lines(text: str, key: str | None) -> Iterator[int]:
    opening = re.search(rf'"{re.escape(key)}"\s*:\s*\[' if key else r"\[", text)
    skip = json.JSONDecoder(strict=False).raw_decode
    at, counted, line = opening.end() if opening else len(text), 0, 1
    while (gap := _GAP.match(text, at)) and text[gap.end() : gap.end() + 1] not in ("]", ""):
        line += text.count("\n", counted, gap.end())
        counted = gap.end()
        yield line
        at = skip(text, counted)[1]


def _fields(item: Any, file: str, line: int, known: dict[str, str]) -> dict[str, Any]:
    if not isinstance(item, dict):
        problem = f"The entry {quoted(item)} has no named fields."
        raise InputError(problem, file=file, line=line, mend='Write it as {"name": "value"}.')
    names = [known.get(header_key(key)) or key for key in item]
    fields = dict(zip(names, item.values(), strict=True))
    if len(fields) < len(item):
        _refuse_repeats(names, file, line)
    return fields


def _refuse_repeats(names: Iterable[str], file: str, line: int) -> None:
    seen = set()
    for name in filter(None, names):
        if name in seen:
            problem = f"{quoted(name)} is given twice."
            raise InputError(problem, file=file, line=line, mend="Keep one, or rename the other.")
        seen.add(name)


def _separated_rows(text: str, file: str, known: dict[str, str]) -> Iterator[Row]:
    separators = "\t,;|" if paths.suffix(file) == ".tsv" else _SEPARATORS
    start = text[: limits.MEGABYTE]

    def fit(separator: str) -> tuple[int, int]:
        cells = split_cells(start, file, separator, strict=False)
        score, line = _find_header(islice(cells, _ROWS_SEARCHED_FOR_HEADER), known)
        return score, -line

    separator = max(separators, key=fit)
    score, above = fit(separator)
    if not score and text.strip():
        raise _no_header(file, known)
    if text.count(separator) + text.count("\n") > limits.VALUES:
        raise too_many_values(file, 1)
    header_line = -above
    # A title is free text, whose quotes need not pair up.
    body = text.split("\n", header_line - 1)[-1]
    yield from _table(split_cells(body, file, separator, first_line=header_line), file, known)


def split_cells(
    text: str,
    file: str,
    separator: str,
    *,
    strict: bool = True,
    first_line: int = 1,
    spaced: bool = True,
) -> Iterator[Cells]:
    """The rows that are not empty. `spaced`: spaces after a separator belong to no cell."""
    csv.field_size_limit(limits.RENDERED_CHARACTERS)
    lines = (found[0] for found in _LINE.finditer(text))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=spaced, strict=strict)
    line = first_line
    try:
        for cells in reader:
            if any(cells):
                yield line, cells
            line = first_line + reader.line_num
    except csv.Error as error:
        if "field limit" in str(error):
            problem = f"A cell holds over {limits.RENDERED_CHARACTERS:,} characters."
            mend = "Shorten it, or close its quotes."
            raise InputError(problem, file=file, line=line, mend=mend) from None
        raise InputError(
            "A quoted cell is not closed, or text follows its closing quote.",
            file=file,
            line=line,
            mend='Put the whole cell in quotes, and write a quote inside it as "".',
        ) from None


def _find_header(rows: Iterable[Cells], known: dict[str, str]) -> tuple[int, int]:
    """How many known names the header has, and its line. A title may be one of them by chance."""
    best = (0, 1)
    for line, cells in rows:
        filled = [cell for cell in cells[: limits.COLUMNS] if cell.strip()]
        score = len({header_key(cell) for cell in filled if len(cell) < 100} & known.keys())
        if score > best[0]:
            best = (score, line)
        if score > 1 and score * 2 > len(filled):
            break
    return best


def _no_header(file: str, known: dict[str, str]) -> InputError:
    names = ", ".join(list(known.values())[:4])
    mend = f"Name the columns in the first row, such as {names}."
    return InputError("No header row was found.", file=file, line=1, mend=mend)


def _workbook_rows(data: bytes, file: str, known: dict[str, str]) -> Iterator[Row]:
    from gate.suite.workbooks import read_sheets

    tables = []
    for sheet, rows in read_sheets(data, file):
        score, header_line = _find_header(rows[:_ROWS_SEARCHED_FOR_HEADER], known)
        if score:
            tables.append((score, sheet, [row for row in rows if row[0] >= header_line]))
    if not tables:
        raise _no_header(file, known)
    # A sheet of notes may hold one known word by chance.
    needed = min(2, max(score for score, _, _ in tables))
    tables = [table for table in tables if table[0] >= needed]
    for _, sheet, rows in tables:
        yield from _table(iter(rows), file, known, sheet if len(tables) > 1 else None)


def _table(
    rows: Iterator[Cells], file: str, known: dict[str, str], sheet: str | None = None
) -> Iterator[Row]:
    header_line, written = next(rows, (1, ()))
    if len(written) > limits.COLUMNS:
        problem = f"It has over {limits.COLUMNS} columns."
        raise InputError(problem, file=file, line=header_line, mend="Remove the unused ones.")
    headers = [known.get(header_key(cell), cell.strip()) for cell in written]
    _refuse_repeats(headers, file, header_line)
    # Columns to the left of the first header number the rows, as pandas writes them.
    first_named = next((at for at, header in enumerate(headers) if header), 0)
    for line, cells in rows:
        fields = {}
        for at, cell in enumerate(cells):
            if at < first_named or not (text := cell.strip()):
                continue
            if at >= len(headers) or not headers[at]:
                raise InputError(
                    f"The cell {quoted(text)} is in column {at + 1}, which has no header.",
                    file=file,
                    line=line,
                    mend="Name the column, or put a cell that holds the separator in quotes.",
                )
            fields[headers[at]] = text
        if fields and cells != written:
            yield Row(line, fields, header_line=header_line, sheet=sheet)
