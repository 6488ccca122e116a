"""Write a table that a spreadsheet opens as plain text, and undo the marks that takes."""

import csv
import io
import re
from collections.abc import Mapping, Sequence

# A spreadsheet would run these as formulas, or rewrite them as numbers, dates or booleans.
_NOT_KEPT = re.compile(
    r"\s*[=+\-@'#＝＋－＠]|\s*[$€£¥(.]?\d[\d\s.,:/%eE+\-)]*(?:[ap]m)?$|(?:true|false)$"
    r"|(?:\d{1,2}[ -])?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[\d ,-]+$",
    re.I,
)
LONGEST_CELL = 32_000


def guard(text: str) -> str:
    return f"'{text}" if _NOT_KEPT.match(text) else text


def unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and _NOT_KEPT.match(text, 1) else text


def as_separated(rows: Sequence[Sequence[str]], separator: str) -> bytes:
    out = io.StringIO()
    # Quoting every cell keeps it whole where a spreadsheet splits at another separator too.
    writer = csv.writer(out, delimiter=separator, quoting=csv.QUOTE_ALL)
    writer.writerows([guard(cell) for cell in row] for row in rows)
    # Excel reads UTF-8 only after a byte-order mark.
    return out.getvalue().encode("utf-8-sig")


def as_workbook(
    rows: Sequence[Sequence[str]], widths: Mapping[str, int], choices: Mapping[str, str]
) -> bytes:
    """The first row is the header; `choices` gives a column its drop-down list."""
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
    from openpyxl.styles import Alignment, Font
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.datavalidation import DataValidation

    book = Workbook()
    sheet = book.worksheets[0]
    sheet.title, sheet.freeze_panes = "Labels", "A2"
    wrapped = Alignment(wrap_text=True, vertical="top")
    for line, row in enumerate(rows, 1):
        for column, text in enumerate(row, 1):
            # Guarded here too, since the workbook may be saved as CSV later.
            cell = sheet.cell(
                line, column, guard(ILLEGAL_CHARACTERS_RE.sub("\ufffd", text)) or None
            )
            cell.alignment, cell.number_format = wrapped, "@"
    for column, header in enumerate(rows[0], 1):
        letter = get_column_letter(column)
        sheet.cell(1, column).font = Font(bold=True)
        sheet.column_dimensions[letter].width = widths[header]
        if header in choices:
            menu = DataValidation(type="list", formula1=f'"{choices[header]}"', allow_blank=True)
            menu.add(f"{letter}2:{letter}{len(rows)}")
            sheet.add_data_validation(menu)
    out = io.BytesIO()
    book.save(out)
    return out.getvalue()
