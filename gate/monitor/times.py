"""Times as the monitor keeps them, in seconds since 1970, and as logs spell them."""

import re
from datetime import UTC, datetime, tzinfo

HOUR = 3600
DAY = 24 * HOUR
WEEK = 7 * DAY

_EARLIEST, _LATEST = 946_684_800, 4_102_444_800  # The years 2000 and 2100.
# Fourteen digits are a date and a time run together.
_NUMBER = re.compile(r"(?!\d{14}$)\d{9,}(\.\d+)?")
_YEAR_FIRST = re.compile(r"\d{4}")
# Go and JavaScript follow the offset with the zone's name, and JavaScript puts GMT before it.
_OFFSET_AND_NAME = re.compile(r" (?:GMT|UTC)?([+-]\d\d:?\d\d)( .*)?$")
_WEB_SERVER_DATE = re.compile(r"^(\d\d/[A-Za-z]{3}/\d{4}):")
_MEND = "Write it like 2026-03-31T14:05:00Z."


def day_of(time: float) -> int:
    return int(time // DAY)


def show_time(time: float, pattern: str = "%Y-%m-%d %H:%M UTC") -> str:
    return datetime.fromtimestamp(time, UTC).strftime(pattern)


def parse_time(value: object) -> float:
    """A time without a zone is UTC. ValueError where it is unreadable or ambiguous."""
    if isinstance(value, str) and not _NUMBER.fullmatch(value := value.strip()):
        moment = _parse_text(value)
        time = (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    elif isinstance(value, str | int | float) and len(str(value)) < 40:
        time = float(value)
        # Milli-, micro- and nanoseconds: no two units overlap within a century.
        time /= next((unit for unit in (1, 1e3, 1e6) if time / unit < _LATEST), 1e9)
    else:
        time = 0
    if not _EARLIEST <= time < _LATEST:
        raise ValueError(f"The time {value!r:.40} is not in this century. {_MEND}")
    return time


def _parse_text(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        pass
    from dateutil import parser

    plain = _OFFSET_AND_NAME.sub(r" \1", _WEB_SERVER_DATE.sub(r"\1 ", text[:100]))
    swapped = not _YEAR_FIRST.match(plain)
    try:
        # Two readings that differ show a missing part, or a day and month that can be swapped.
        first = parser.parse(plain, default=datetime(2001, 1, 1), tzinfos=_zone)
        second = parser.parse(plain, default=datetime(2002, 3, 3), dayfirst=swapped, tzinfos=_zone)
    except (ValueError, OverflowError):
        raise ValueError(f"The time {text!r:.40} cannot be read. {_MEND}") from None
    if first != second:
        raise ValueError(f"The time {text!r:.40} could be more than one date. {_MEND}")
    return first


def _zone(name: str | None, offset: int | None) -> tzinfo | int:
    if name and offset is None:
        raise ValueError("Zone names such as CST or IST mean several things.")
    return offset or UTC
