"""Append a row to a dataset, leaving the bytes that are there as they are."""

import json
import re
import textwrap
from typing import Any

import yaml

from gate.monitor.adding.tables import append_to_csv, append_to_workbook
from gate.suite import paths
from gate.suite.case_fields import FIELD_OF
from gate.suite.tables import Row, read_rows

_BYTE_ORDER_MARK = "\ufeff"


def append_row(data: bytes, file: str, fields: dict[str, Any]) -> bytes:
    rows, suffix = list(read_rows(data, file, FIELD_OF)), paths.suffix(file)
    if suffix in (".xlsx", ".xlsm"):
        return append_to_workbook(data, file, rows[-1], fields)
    text = data.decode()
    mark, text = (
        _BYTE_ORDER_MARK * text.startswith(_BYTE_ORDER_MARK),
        text.removeprefix(_BYTE_ORDER_MARK),
    )
    newline = found[0] if (found := re.search(r"\r\n|\n|\r", text)) else "\n"
    ended = text if text.endswith(("\n", "\r")) else text + newline
    if header_line := rows[0].header_line:
        return (mark + append_to_csv(ended, newline, header_line, fields)).encode()
    spelling = {FIELD_OF[name]: name for row in rows for name in row.fields if name in FIELD_OF}
    entry = {spelling.get(name, name): value for name, value in fields.items()}
    if suffix in (".jsonl", ".ndjson"):
        at, addition, text = len(ended), json.dumps(entry, ensure_ascii=False) + "\n", ended
    elif suffix == ".json":
        at, addition = _json_item(text, rows[-1], entry)
    else:
        text = ended
        at, addition = _yaml_item(text, rows[-1], entry)
    return (mark + text[:at] + addition.replace("\n", newline) + text[at:]).encode()


def _json_item(text: str, last: Row, entry: dict[str, Any]) -> tuple[int, str]:
    key = rf'"{re.escape(last.listed_under)}"\s*:\s*' if last.listed_under else ""
    opening = re.search(rf"{key}(\[)\s*?([ \t]*)(?=\S)", text)
    assert opening
    _, end = json.JSONDecoder(strict=False).raw_decode(text, opening.start(1))
    at = len(text[: end - 1].rstrip())
    if "\n" not in opening[0]:
        return at, ", " + json.dumps(entry, ensure_ascii=False)
    # Indented like the first entry: by its margin, and by its own step if it spans lines.
    inner = re.compile(r"\{\r?\n([ \t]*)").match(text, opening.end())
    step = inner[1].removeprefix(opening[2]) if inner else None
    written = json.dumps(entry, ensure_ascii=False, indent=step)
    return at, ",\n" + "\n".join(opening[2] + line for line in written.split("\n"))


def _yaml_item(text: str, last: Row, entry: dict[str, Any]) -> tuple[int, str]:
    node: Any = yaml.compose(text, Loader=yaml.SafeLoader)
    if last.listed_under:
        node = next(value for key, value in node.value if key.value == last.listed_under)
    if node.flow_style:
        return node.value[-1].end_mark.index, ", " + json.dumps(entry, ensure_ascii=False)
    # A block list ends where the next key begins; comments above that key stay with it.
    lines = text[: node.end_mark.index].splitlines(keepends=True)
    while not lines[-1].strip() or lines[-1].startswith("#"):
        lines.pop()
    dash = re.compile(r"^( *)-\s", re.M).search(
        text, node.start_mark.index - node.start_mark.column
    )
    written = yaml.safe_dump([entry], sort_keys=False, allow_unicode=True, width=100)
    return len("".join(lines)), textwrap.indent(written, dash[1] if dash else "")
