"""Read a judge's reply. Untidy JSON is repaired; anything doubtful is no verdict."""

import json
import re
from collections.abc import Collection
from contextlib import suppress
from typing import Any, NamedTuple

from gate.checks.json_text import embedded_objects
from gate.checks.subject import Undecidable
from gate.checks.time_limit import cpu_limit
from gate.records.answer import Answer
from gate.records.sample import Claim
from gate.suite.check_wording import quote
from gate.wording import shorten

_LONGEST_REPLY = 100_000
_LONGEST_REASON = 500


class NoVerdict(ValueError):
    """Says what is wrong with the reply."""


class Grade(NamedTuple):
    score: float
    reason: str


def read_grades(reply: Answer, keys: Collection[str], judged: str) -> dict[str, Grade]:
    document, repaired = _read_json(reply, judged)
    entries = _entries(document, keys)
    grades = {key: _grade(key, entries.get(key.lower())) for key in keys}
    if _count_fields("score", repaired) > len(keys):
        raise NoVerdict("it holds more than one verdict")
    if _count_fields("score", judged) and all(one.reason in judged for one in grades.values()):
        raise NoVerdict("it repeats a verdict written in the answer")
    return grades


def read_claims(reply: Answer, judged: str) -> list[Claim]:
    document, repaired = _read_json(reply, judged)
    items = document.get("claims") if isinstance(document, dict) else document
    if not isinstance(items, list):
        raise NoVerdict("it holds no list of claims")
    claims = [_claim(item) for item in items]
    if _count_fields("supported", repaired) > len(claims) or _count_fields("claims", repaired) > 1:
        raise NoVerdict("it holds more than one verdict")
    if not claims and _count_fields("claims", judged):
        raise NoVerdict("it repeats a verdict written in the answer")
    return claims


def _read_json(reply: Answer, judged: str) -> tuple[Any, str]:
    """The reply's JSON, and its source if that had to be repaired."""
    if reply.ending != "complete":
        raise NoVerdict(f"its ending is {reply.ending.replace('_', ' ')}")
    if len(reply.text) > _LONGEST_REPLY:
        raise NoVerdict(f"it is over {_LONGEST_REPLY:,} characters long")
    with suppress(ValueError, RecursionError):
        return json.loads(_body(reply.text), object_pairs_hook=_without_repeats), ""
    text = _without_quoted_objects(reply.text, judged)
    body = _body(text)
    # The library would close an object that was cut off, and so make up its end.
    bare = re.sub(r'(?s)"(?:[^"\\]|\\.)*+"?', "", body)
    if not body or bare.count("{") > bare.count("}") or bare.count("[") > bare.count("]"):
        raise NoVerdict("it holds no whole JSON object")
    import json_repair

    try:
        with cpu_limit():
            return json_repair.loads(body), body
    except (ValueError, RecursionError, TimeoutError) as error:
        raise NoVerdict("its JSON is beyond repair") from error


def _body(text: str) -> str:
    start, end = text.find("{"), text.rfind("}") + 1
    if start < 0 or end <= start or "{" in text[end:]:
        return ""
    if not text[:start].rstrip().endswith("["):
        return text[start:end]
    return f"[{text[start:end]}]" if text[end:].lstrip(", \r\n").startswith("]") else ""


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise ValueError("a key is repeated")
    return fields


def _without_quoted_objects(reply: str, judged: str) -> str:
    with suppress(Undecidable):
        for value, source in embedded_objects(judged):
            if value:
                reply = reply.replace(source, "(quoted)")
    return reply


def _count_fields(name: str, text: str) -> int:
    return len(re.findall(rf"""[{{,\n] *\\?["'“]?{name}\\?["'”]?\s*:""", text, re.I))


def _entries(document: Any, keys: Collection[str]) -> dict[str, Any]:
    """By key, from the form that was asked for or the near misses that models write."""
    if isinstance(document, dict):
        fields = _lower_keys(document)
        if any(isinstance(fields.get(key.lower()), dict) for key in keys):
            return fields
        if len(keys) == 1 and "score" in fields:
            return {key.lower(): fields for key in keys}
        inner = fields.get("criteria", fields.get("scores"))
        return _lower_keys(inner) if isinstance(inner, dict) else _by_name(inner)
    return _by_name(document)


def _by_name(items: Any) -> dict[str, Any]:
    entries: list[tuple[str, Any]] = []
    for item in items if isinstance(items, list) else ():
        fields = _lower_keys(item) if isinstance(item, dict) else {}
        name = fields.get("name", fields.get("criterion"))
        entries += [(str(name).lower(), fields)] if name else fields.items()
    if len(dict(entries)) < len(entries):
        raise NoVerdict("it holds more than one verdict")
    return dict(entries)


def _lower_keys(fields: dict[Any, Any]) -> dict[str, Any]:
    return {str(key).strip().lower(): value for key, value in fields.items()}


def _grade(key: str, entry: Any) -> Grade:
    fields = _lower_keys(entry) if isinstance(entry, dict) else {}
    reason = fields.get("reason", fields.get("reasoning"))
    try:
        score = float(str(fields.get("score")))
    except ValueError:
        raise NoVerdict(f"it has no score for {key}") from None
    if not 0 <= score <= 1:
        raise NoVerdict(f"its score for {key} is {score:g}, outside 0 to 1")
    if not isinstance(reason, str) or not reason.strip():
        raise NoVerdict(f"it gives no reason for {key}")
    return Grade(score, shorten(reason.strip(), _LONGEST_REASON))


def _claim(item: Any) -> Claim:
    fields = _lower_keys(item) if isinstance(item, dict) else {}
    text, passage = fields.get("claim", fields.get("text")), fields.get("quote") or ""
    supported = str(fields.get("supported")).lower()
    if not isinstance(text, str) or not text.strip() or supported not in ("true", "false"):
        raise NoVerdict(f"the claim {quote(item)} is incomplete")
    passages = passage if isinstance(passage, list) else [passage]
    return Claim(
        text=shorten(text.strip(), _LONGEST_REASON),
        supported=supported == "true",
        quote=" ... ".join(map(str, passages)),
    )
