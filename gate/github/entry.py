"""What the gate remembers, hidden in the text of its check runs.

Only the app that made a check run can change it, whereas anyone with write access can edit a
comment.
"""

import base64
import re
import zlib
from typing import Literal

from gate.github.abridging import ever_shorter
from gate.github.payloads import CheckRun
from gate.records.base import Record
from gate.records.result import Result
from gate.report.storage import dump_result

_HIDDEN = re.compile(r"<!-- prompt-gate (\S+) (\S*) -->")
_ROOM = 65_000


class Listing(Record):
    """The findings that a report showed under a fingerprint."""

    fingerprint: str
    # The fingerprint as known before any call. It differs once a retired model is signed off.
    scope: str
    finding_keys: tuple[str, ...]
    # The newest comment when it was posted: only a later one can accept these findings.
    after_comment: int
    # The check run that holds the result.
    check_id: int


class Entry(Record):
    format_version: Literal[1] = 1
    pull: int
    target_branch: str
    # Whether this pull request's own verdict lets it merge.
    passing: bool = False
    listings: tuple[Listing, ...] = ()


def hide(entry: Entry, result: Result | None = None) -> str:
    """A result is kept with as much of its evidence as fits."""
    while len(packed := _pack(entry.model_dump_json().encode())) > _ROOM // 2:
        entry = entry.model_copy(update={"listings": entry.listings[1:]})
    for version in ever_shorter(result) if result else ():
        text = f"<!-- prompt-gate {packed} {_pack(dump_result(version))} -->"
        if len(text) <= _ROOM:
            return text
    return f"<!-- prompt-gate {packed}  -->"


def read_entry(check: CheckRun) -> Entry | None:
    try:
        return Entry.model_validate_json(_unpack(check, 1))
    except (ValueError, zlib.error):
        return None


def read_result(check: CheckRun) -> Result | None:
    try:
        return Result.model_validate_json(_unpack(check, 2))
    except (ValueError, zlib.error):
        return None


def _pack(data: bytes) -> str:
    return base64.b64encode(zlib.compress(data)).decode()


def _unpack(check: CheckRun, part: int) -> bytes:
    found = _HIDDEN.fullmatch((check.output.text or "").strip()) if check.output else None
    return zlib.decompress(base64.b64decode(found[part])) if found else b""
