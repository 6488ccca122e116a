"""What can be said of a check without an answer."""

from gate.records.check import Check, Strength

_JUDGED = ("supported_claims", "rubric")
_SUBSTRING_KINDS = ("contains", "starts_with", "ends_with")
# A pattern that matches all of these is taken to match anything.
_UNLIKE_ANSWERS = ("", "a", "Z", "7", "?", "好", "two words.\nTwo lines", " ")


def strength(check: Check) -> Strength:
    if check.kind == "present":
        return "presence"
    return "semantic" if check.kind in _JUDGED or check.kind == "similar" else "exact"


def needs_judge(check: Check) -> bool:
    return check.kind in _JUDGED


def needs_embedder(check: Check) -> bool:
    return check.kind == "similar"


def runs_code(check: Check) -> bool:
    return check.kind in ("python", "javascript")


def cannot_fail(check: Check) -> str | None:
    """Why no answer could fail this check, if that is so."""
    if check.negated:
        return None
    kind, value = check.kind, check.value
    if kind in _SUBSTRING_KINDS and value == "":
        return "every answer holds the empty text"
    if kind == "regex" and _matches_anything(str(value)):
        return "its pattern matches any answer"
    if kind in ("length", "word_count") and check.maximum is None and not check.minimum:
        return "every answer has at least that length"
    if kind == "tool_called" and check.minimum == 0 and check.maximum is None:
        return "every answer makes at least 0 calls"
    if kind in ("similar", *_JUDGED) and check.minimum == 0:
        return "every answer reaches a min of 0"
    return None


def _matches_anything(pattern: str) -> bool:
    import regex

    # Anchors and lookarounds can refuse answers that none of the trial texts resembles.
    if regex.search(r"\(\?<?[=!]|(\^|\\A).*(\$|\\[Zz])", pattern):
        return False
    try:
        return all(regex.search(pattern, text, timeout=0.1) for text in _UNLIKE_ANSWERS)
    except TimeoutError:
        return False
