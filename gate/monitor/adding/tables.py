"""Append a row to a CSV file or a workbook, where a spreadsheet must see text and no formula."""

import csv
import io
import json
import re
import warnings
import zipfile
from collections.abc import Sequence
from typing import Any

from gate.errors import InputError
from gate.suite.case_fields import FIELD_OF
from gate.suite.tables import Row
from gate.suite.values import header_key

_FIELD_OF_HEADER = {header_key(name): field for name, field in FIELD_OF.items()}
# Not worth a column of their own.
_OPTIONAL = ("id", "notes")
_FORMULA = re.compile(r"\s*(?![+-]\d+(\.\d+)?$)[=+\-@＝＋－＠]")
_LONGEST_CELL = 32_767
# All that openpyxl is sure to write back.
_PLAIN_PART = re.compile(
    r".*/|\[Content_Types\]\.xml|(xl/)?_rels/[^/]*|docProps/.*|xl/theme/.*|xl/printerSettings/.*"
    r"|xl/(workbook|styles|sharedStrings)\.xml|xl/worksheets/.*"
)


def append_to_csv(text: str, newline: str, header_line: int, fields: dict[str, Any]) -> str:
    lines = io.StringIO(text, newline="").readlines()
    top = header_line - 1
    separator = max(",;\t|", key=lines[top].count)
    reader = csv.reader(lines[top:], delimiter=separator, skipinitialspace=True)
    records = [(top + reader.line_num - 1, cells) for cells in reader if cells]
    headers = records[0][1]
    added, cells = _lay_out(headers, _without_formulas(fields))
    for end, record in records if added else ():
        more = added if record is headers else [""] * (len(cells) - len(record))
        content = lines[end].rstrip("\r\n")
        lines[end] = separator.join([content, *more]) + lines[end][len(content) :]
    # Any separator may be the one that a spreadsheet splits on.
    quoted = [
        '"{}"'.format(cell.replace('"', '""')) if re.search(r'^ |[",;|\t\r\n]', cell) else cell
        for cell in cells
    ]
    return "".join(lines) + separator.join(quoted) + newline


def append_to_workbook(data: bytes, file: str, last: Row, fields: dict[str, Any]) -> bytes:
    from openpyxl import load_workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    _refuse_rich_workbook(data, file)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        book = load_workbook(io.BytesIO(data), rich_text=True)
    header_line = last.header_line or 1
    # A row names its sheet only where several hold cases.
    named = [book[last.sheet]] if last.sheet else book.worksheets
    found = (
        (sheet, [str(cell.value or "") for cell in sheet[header_line]])
        for sheet in named
        if sheet.sheet_state == "visible" and sheet.max_row >= last.line
    )
    sheet, headers = max(found, key=lambda each: len(_columns(each[1])))
    added, cells = _lay_out(headers, fields)
    for column, header in enumerate(added, len(headers) + 1):
        sheet.cell(header_line, column, header)
    for column, text in enumerate(cells, 1):
        if len(text) > _LONGEST_CELL:
            mend = "Give --to another file of the dataset."
            raise InputError("The case is too long for a cell.", file=file, mend=mend)
        if text:
            escaped = ILLEGAL_CHARACTERS_RE.sub(lambda code: f"_x{ord(code[0]):04X}_", text)
            sheet.cell(last.line + 1, column, escaped).data_type = "s"
    book.save(written := io.BytesIO())
    return written.getvalue()


def _refuse_rich_workbook(data: bytes, file: str) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        names = archive.namelist()
        sheets = (archive.read(name) for name in names if name.startswith("xl/worksheets/"))
        if not all(map(_PLAIN_PART.fullmatch, names)) or any(
            re.search(rb"<(\w+:)?(f[ >/]|extLst)", sheet) for sheet in sheets
        ):
            raise InputError(
                "It holds formulas, tables, comments or drawings, which saving it could harm.",
                file=file,
                mend="Add the row by hand, or give --to another file of the dataset.",
            )


def _columns(headers: Sequence[str]) -> dict[str, int]:
    """Where each field of a case is."""
    keys = enumerate(map(header_key, headers))
    return {_FIELD_OF_HEADER[key]: at for at, key in keys if key in _FIELD_OF_HEADER}


def _lay_out(headers: Sequence[str], fields: dict[str, Any]) -> tuple[list[str], list[str]]:
    """The headers to add, and the new row's cells."""
    columns, cells = _columns(headers), [""] * len(headers)
    var_columns = {
        header_key(re.sub(r"(?i)^\s*vars?\s*[.:]", "", header)): at
        for at, header in enumerate(headers)
        if at not in columns.values()
    }
    variables = dict(fields.get("vars", {}))
    for name, value in list(variables.items()):
        is_plain = isinstance(value, str) and value.strip() and not _FORMULA.match(value)
        if is_plain and header_key(name) in var_columns:
            cells[var_columns[header_key(name)]] = variables.pop(name)
    added = []
    for name, value in (fields | {"vars": variables}).items():
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        if value and name in columns:
            cells[columns[name]] = text
        elif value and name not in _OPTIONAL:
            added.append(name)
            cells.append(text)
    return added, cells


def _without_formulas(fields: dict[str, Any]) -> dict[str, Any]:
    """What the model is sent must read back unchanged, so it goes inside JSON."""
    safe = dict(fields)
    for name, value in fields.items():
        if not (isinstance(value, str) and _FORMULA.match(value)):
            continue
        if name == "input":
            safe[name] = [{"role": "user", "content": value}]
        elif name == "context":
            safe["vars"] = {**safe.get("vars", {}), name: safe.pop(name)}
        else:
            # The gate trims a cell, but would keep an apostrophe.
            safe[name] = f"'{value}" if name in ("feedback", "notes") else f" {value.lstrip()}"
    return safe
