"""Counts, shares and cut text, written alike in findings, evidence and reports."""

NOTHING = "–"


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def percent(share: float | None) -> str:
    if share is None:
        return NOTHING
    # One failure among thousands must not round to a clean 100%.
    return f"{hundredths(min(share, 0.999) if share < 1 - 1e-9 else 1)}%"


def points(difference: float) -> str:
    number = hundredths(abs(difference))
    return f"{number} point{'' if number == '1' else 's'}"


def hundredths(share: float) -> str:
    return f"{share * 100:.1f}".removesuffix(".0")


def shorten(text: str, length: int) -> str:
    """At most `length` characters. Shorten before escaping, never after."""
    return text if len(text) <= length else text[: max(length - 1, 0)].rstrip() + "…"
