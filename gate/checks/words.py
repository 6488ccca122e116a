"""Text as words, for languages with and without spaces."""

import re
import unicodedata
from functools import cache

from gate.suite.check_wording import quote

_UNSPACED = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff"
_AROUND = 30


def fold(text: str, ignore_case: bool) -> str:
    """What looks the same is the same: an accent typed with or after its letter, any space."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).replace("\u00a0", " ").replace("\u202f", " ")
    return text.casefold() if ignore_case else text


def words(text: str) -> list[str]:
    """Lower-case words without punctuation. Each Chinese or Japanese character is one."""
    return _word_pattern().findall(unicodedata.normalize("NFKC", text).casefold())


def is_unspaced(word: str) -> bool:
    return "\u3040" <= word <= "\u9fff"


def count_words(text: str) -> int:
    spaced = re.sub(f"[{_UNSPACED}]", " x ", text)
    return sum(any(map(str.isalnum, piece)) for piece in spaced.split())


def join_words(parts: list[str]) -> str:
    return (
        "".join(word if is_unspaced(word) else f" {word} " for word in parts)
        .replace("  ", " ")
        .strip()
    )


def excerpt(text: str, start: int, end: int) -> str:
    """A match with a little of what stands around it."""
    left, right = max(start - _AROUND, 0), min(end, start + 2 * _AROUND) + _AROUND
    return quote("…" * (left > 0) + text[left:right] + "…" * (right < len(text)), 5 * _AROUND)


@cache
def _word_pattern() -> re.Pattern[str]:
    # A number keeps its separators, so that 12 is not found in 12.50.
    return re.compile(rf"\d+(?:[.,]\d+)*|[{_UNSPACED}]|[^\W\d_{_UNSPACED}]+")
