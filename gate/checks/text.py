"""Exact checks on the answer's text."""

import re
import unicodedata
from typing import cast

from gate.checks.subject import Observation, Subject
from gate.checks.time_limit import search
from gate.checks.words import count_words, excerpt, fold
from gate.records.check import Check
from gate.suite.check_wording import plain_number, quote

_FOUND, _NOT_FOUND = Observation(True, "found"), Observation(False, "not found in the answer")
_SAME = Observation(True, "the same text")
_NUMBER = (
    r"(?:(?<![A-Za-z\d)])([-−])[$€£¥]?)?"
    r"((?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?(?:[eE][-+]?\d{1,3})?|(?<![\w.])\.\d+)"
)


def equals(check: Check, subject: Subject) -> Observation:
    text, wanted = _both(check, subject)
    if text == (wanted if check.keep_space else wanted.strip()):
        return _SAME
    return Observation(False, f"the answer is {quote(subject.answer.text)}")


def starts_with(check: Check, subject: Subject) -> Observation:
    text, wanted = _both(check, subject)
    if text.startswith(wanted):
        return _FOUND
    return Observation(False, f"it starts with {quote(subject.answer.text)}")


def ends_with(check: Check, subject: Subject) -> Observation:
    text, wanted = _both(check, subject)
    if text.endswith(wanted):
        return _FOUND
    return Observation(False, f"it ends with {quote(subject.answer.text[-50:])}")


def edit_distance(check: Check, subject: Subject) -> Observation:
    from rapidfuzz.distance import Levenshtein

    most = int(check.maximum or 0)
    distance = Levenshtein.distance(*_both(check, subject), score_cutoff=most + 100)
    shown = f"over {distance - 1}" if distance > most + 100 else distance
    return Observation(distance <= most, f"the distance is {shown}")


def _both(check: Check, subject: Subject) -> tuple[str, str]:
    text = subject.answer.text if check.keep_space else subject.answer.text.strip()
    return fold(text, check.ignore_case), fold(str(check.value), check.ignore_case)


def contains(check: Check, subject: Subject) -> Observation:
    """One text, or any of a list."""
    text = fold(subject.answer.text, check.ignore_case)
    for wanted in check.value if isinstance(check.value, list) else (check.value,):
        start = text.find(fold(str(wanted), check.ignore_case))
        if start >= 0:
            original = subject.answer.text
            shown = original if len(original) == len(text) else text
            return _found(check, shown, start, start + len(str(wanted)))
    return _NOT_FOUND


def contains_all(check: Check, subject: Subject) -> Observation:
    text = fold(subject.answer.text, check.ignore_case)
    wanted = cast(list[str], check.value)
    missing = [item for item in wanted if fold(item, check.ignore_case) not in text]
    if missing:
        return Observation(False, f"missing {', '.join(map(quote, missing[:5]))}")
    return _FOUND


def regex(check: Check, subject: Subject) -> Observation:
    match = search(str(check.value), subject.answer.text, check.ignore_case)
    return _found(check, subject.answer.text, *match.span()) if match else _NOT_FOUND


def _found(check: Check, text: str, start: int, end: int) -> Observation:
    # Only a failure is quoted, so that passing results can be shared between samples.
    return Observation(True, f"found in {excerpt(text, start, end)}") if check.negated else _FOUND


def present(check: Check, subject: Subject) -> Observation:
    return _FOUND if check.value is None else contains(check, subject)


def length(check: Check, subject: Subject) -> Observation:
    size = len(subject.answer.text.strip())
    return Observation(is_in_range(check, size), f"{size} characters")


def word_count(check: Check, subject: Subject) -> Observation:
    size = count_words(subject.answer.text)
    return Observation(is_in_range(check, size), f"{size} words")


def number(check: Check, subject: Subject) -> Observation:
    found = re.findall(_NUMBER, unicodedata.normalize("NFKC", subject.answer.text))
    if not found:
        return Observation(False, "the answer holds no number")
    sign, digits = found[-1]
    value = float(digits.replace(",", "")) * (-1 if sign else 1)
    near = not isinstance(check.value, int | float) or is_near(value, check.value, check.tolerance)
    which = "number" if len(found) == 1 else "last number"
    return Observation(near and is_in_range(check, value), f"its {which} is {plain_number(value)}")


def is_in_range(check: Check, value: float) -> bool:
    return (check.minimum is None or value >= check.minimum) and (
        check.maximum is None or value <= check.maximum
    )


def is_near(value: float, wanted: float, tolerance: float) -> bool:
    if not tolerance:
        return value == wanted
    # 1.1 - 1.0 is a hair over 0.1 in binary, and is meant to be within it.
    margin = tolerance * (1 + 1e-9) + abs(wanted) * 1e-15
    return wanted - margin <= value <= wanted + margin
