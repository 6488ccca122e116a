"""How numbers are written in every report."""

import re
from collections.abc import Sequence

from gate.records.comparison import ScopeChange

NOTHING = "–"


def percent(share: float | None) -> str:
    if share is None:
        return NOTHING
    # One failure among thousands must not round to a clean 100%.
    shown = min(share * 100, 99.9) if share < 1 - 1e-9 else 100
    return f"{_trimmed(shown)}%"


def points(size: float) -> str:
    number = _trimmed(size * 100)
    return f"{number} point{'' if number == '1' else 's'}"


def signed(change: float | None) -> str:
    """A change in points."""
    if change is None:
        return NOTHING
    number = _trimmed(abs(change) * 100)
    return number if number == "0" else f"{'−' if change < 0 else '+'}{number}"


def interval(scope: ScopeChange) -> str:
    if scope.interval is None:
        return NOTHING
    low, high = scope.interval
    # A wide interval has no use for tenths of a point.
    digits = 2 if high - low >= 0.1 else 3
    return f"{signed(round(low, digits))} to {signed(round(high, digits))}"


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


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listing(names: Sequence[str], most: int) -> str:
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def _trimmed(number: float) -> str:
    return f"{number:.1f}".removesuffix(".0")
