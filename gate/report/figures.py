"""How numbers are written in every report."""

import re
from collections.abc import Sequence

from gate.records.comparison import ScopeChange
from gate.wording import NOTHING, hundredths


def signed(change: float | None) -> str:
    """A change in points."""
    if change is None:
        return NOTHING
    number = hundredths(abs(change))
    return number if number == "0" else f"{'−' if change < 0 else '+'}{number}"


def interval(scope: ScopeChange) -> str:
    if scope.interval is None:
        return NOTHING
    low, high = scope.interval
    # A wide interval has no use for tenths of a point.
    digits = 2 if high - low >= 0.1 else 3
    # An end that is near zero keeps its side.
    return " to ".join(signed(round(end, digits) or end) for end in (low, high))


def money(dollars: float | None) -> str:
    if dollars is None:
        return "unknown"
    if 0 < dollars < 0.0001:
        return "under $0.0001"
    return f"${dollars:.4f}" if 0 < dollars < 0.1 else f"${dollars:,.2f}"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return NOTHING
    if seconds < 1:
        return f"{seconds * 1000:.0f} ms"
    if seconds < 90:
        return f"{seconds:.1f} s"
    return "{} min {} s".format(*divmod(round(seconds), 60))


def moment(timestamp: str) -> str:
    """An ISO 8601 time in UTC, to the minute. Anything else stays as it is."""
    return re.sub(r"T(\d\d:\d\d)[\d:.]*(Z|\+00:00)$", r" \1 UTC", timestamp)


def listing(names: Sequence[str], most: int) -> str:
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest
