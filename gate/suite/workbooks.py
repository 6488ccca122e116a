"""The cells of an xlsx workbook, as the text that the sheet shows."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any

from gate.errors import InputError
from gate.suite import limits

Sheet = tuple[str, list[tuple[int, list[str]]]]
_NUMBER_FORMAT = re.compile(r"(#,##)?(0+)(?:\.(0+))?(%?)")
_ESCAPED_CHARACTER = re.compile(r"_x00([01][0-9A-F])_")


def read_sheets(data: bytes, file: str) -> list[Sheet]:
    """The rows that are not empty, of every visible sheet."""
    try:
        _check_size(data, file)
        with warnings.catch_warnings():
            # openpyxl warns of styles and extensions that it drops.
            warnings.simplefilter("ignore")
            return list(_sheets(data, file))
    except InputError:
        raise
    except Exception as error:  # A damaged workbook raises whatever its parsers happen to.
        raise InputError(
            f"It cannot be read as an xlsx workbook ({type(error).__name__}).",
            file=file,
            mend="Save it again as .xlsx, with no password.",
        ) from error


def _check_size(data: bytes, file: str) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > limits.UNPACKED_WORKBOOK_BYTES:
            size = limits.UNPACKED_WORKBOOK_BYTES // limits.MEGABYTE
            raise InputError(f"It unpacks to over {size} MB.", file=file, mend="Split it.")


def _sheets(data: bytes, file: str) -> Iterator[Sheet]:
    from openpyxl import load_workbook

    book = load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
    sheet: Any
    for sheet in book.worksheets:
        if sheet.sheet_state == "visible":
            # The stated size of a sheet is often wrong.
            sheet.reset_dimensions()
            yield sheet.title, list(_rows(sheet, file))


def _rows(sheet: Any, file: str) -> Iterator[tuple[int, list[str]]]:
    for line, cells in enumerate(sheet.iter_rows(), 1):
        if line > limits.SHEET_ROWS:
            raise InputError("It has more rows than a sheet can.", file=file, mend="Save it again.")
        texts = [_shown(cell, file) for cell in cells]
        while texts and not texts[-1]:
            texts.pop()
        if texts:
            yield line, texts


def _shown(cell: Any, file: str) -> str:
    value = cell.value
    if value is None:
        return ""
    if cell.data_type == "e":
        problem = f"The cell {cell.coordinate} holds the error {value}."
        mend = "Mend its formula, or start text with an apostrophe."
        raise InputError(problem, file=file, line=cell.row, mend=mend)
    if isinstance(value, str):
        text = _ESCAPED_CHARACTER.sub(lambda code: chr(int(code[1], 16)), value)
        return text.replace("\r\n", "\n")
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, (int, float)):
        return _number(value, cell.number_format or "")
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    return str(value)


def _number(value: float, number_format: str) -> str:
    if not (shape := _NUMBER_FORMAT.fullmatch(number_format)):
        return str(value) if isinstance(value, int) else f"{value:.15g}"
    grouped, digits, decimals, percent = shape.groups("")
    width = len(digits) + (len(decimals) + 1 if decimals else 0)
    shown = value * 100 if percent else value
    return f"{shown:0{width}{',' if grouped else ''}.{len(decimals)}f}{percent}"
