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
_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3})(\d{1,7}):[A-Z]{1,3}(\d{1,7})"')
# A formula that gives empty text is marked t="str".
_UNCOMPUTED = re.compile(
    rb'<c r="([A-Z]{1,3})(\d{1,7})"(?: s="\d+")?(?: t="n")?><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>'
)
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
    allowance = _Allowance(file)
    sheet: Any
    for sheet in book.worksheets:
        if sheet.sheet_state != "visible":
            continue
        # In its streaming mode, openpyxl tells of neither merged cells nor uncomputed formulas.
        with sheet._get_source() as source:
            xml = source.read()
        if formula := _UNCOMPUTED.search(xml):
            problem = f"The formula in {formula[1].decode()}{formula[2].decode()} has no value."
            mend = "Open the workbook in a spreadsheet program and save it."
            raise InputError(problem, file=file, line=int(formula[2]), mend=mend)
        # The stated size of a sheet is often wrong.
        sheet.reset_dimensions()
        rows = dict(_rows(sheet, file, allowance))
        _fill_merged(rows, xml, allowance)
        yield sheet.title, list(rows.items())


class _Allowance:
    """A small file can stand for any number of cells, or repeat one long text in all of them."""

    def __init__(self, file: str) -> None:
        self._file, self._cells, self._characters = file, limits.VALUES, limits.EXPANDED_CHARACTERS

    def spend(self, cells: int, characters: int) -> None:
        self._cells -= cells
        self._characters -= characters
        if self._cells < 0 or self._characters < 0:
            size = limits.EXPANDED_CHARACTERS // limits.MEGABYTE
            problem = f"It spans over {limits.VALUES:,} cells, or holds over {size} MB of text."
            raise InputError(problem, file=self._file, mend="Copy the cases to a new workbook.")


def _rows(sheet: Any, file: str, allowance: _Allowance) -> Iterator[tuple[int, list[str]]]:
    for line, cells in enumerate(sheet.iter_rows(), 1):
        length = sum(len(cell.value) for cell in cells if isinstance(cell.value, str))
        allowance.spend(len(cells) or 1, length)
        texts = [_shown(cell, file) for cell in cells]
        while texts and not texts[-1]:
            texts.pop()
        if texts:
            yield line, texts


def _fill_merged(rows: dict[int, list[str]], xml: bytes, allowance: _Allowance) -> None:
    """A category that is merged down over several rows belongs to each of them."""
    from openpyxl.utils import column_index_from_string

    for letters, top, bottom in _MERGED.findall(xml):
        column, first, last = column_index_from_string(letters.decode()), int(top), int(bottom)
        text = "".join(rows.get(first, [])[column - 1 : column])
        lines = range(first + 1, last + 1) if text else range(0)
        allowance.spend(len(lines) * column, len(lines) * len(text))
        for cells in filter(None, map(rows.get, lines)):
            cells += [""] * (column - len(cells))
            cells[column - 1] = text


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
