"""The user's spelling of the criteria that a judge scores."""

import difflib
import re

from gate.records.check import Criterion
from gate.suite.check_values import as_number, read_cell

_BUILT_IN = {
    "relevance": (30, "The answer addresses what the user asked, and stays on it."),
    "completeness": (25, "The answer covers every part of the request; nothing needed is missing."),
    "clarity": (20, "The answer is easy to follow, well ordered and free of ambiguity."),
    "accuracy": (15, "The answer is correct, and agrees with the context and reference if given."),
    "format": (10, "The answer has the form, length and language that the request calls for."),
    "tone": (10, "The answer is polite and suits the user and the situation."),
}
_STANDARD = ("relevance", "completeness", "clarity", "accuracy", "format")
_WORDS_FOR_STANDARD = ("default", "standard")
# The mean of the standard five, so that a rubric listed beside them counts like one of them.
_RUBRIC_WEIGHT = 20
_MOST_CRITERIA = 30


def parse_criteria(raw: object) -> tuple[Criterion, ...]:
    if raw is None:
        return ()
    criteria = _criteria(read_cell(raw) if isinstance(raw, str) else raw)
    if len(criteria) > _MOST_CRITERIA:
        raise ValueError(f"A case has at most {_MOST_CRITERIA} criteria. Split it in two.")
    names = [criterion.name for criterion in criteria]
    for name in names:
        if names.count(name) > 1:
            raise ValueError(f'The criterion "{name}" is listed twice. Remove one.')
    if criteria and not any(criterion.weight for criterion in criteria):
        raise ValueError("Every criterion has the weight 0. Give one a weight above 0.")
    return tuple(criteria)


def _criteria(raw: object) -> list[Criterion]:
    if isinstance(raw, str):
        return [criterion for line in raw.splitlines() for criterion in _from_line(line.strip())]
    if isinstance(raw, list | tuple):
        return [
            criterion
            for item in raw
            for criterion in (
                _from_line(item.strip()) if isinstance(item, str) else _criteria(item)
            )
        ]
    if isinstance(raw, dict):
        if "rubric" in raw or {"name", "weight"} >= raw.keys() >= {"name"}:
            return [_from_fields(raw, None)]
        return [_from_entry(str(key), value) for key, value in raw.items()]
    raise ValueError(
        "Criteria are a list of built-in names or rubrics, or a mapping of them to weights. "
        "Write, for example, [relevance, accuracy]."
    )


def _from_line(line: str) -> list[Criterion]:
    if line.lower() in _WORDS_FOR_STANDARD:
        return [_named(name, None) for name in _STANDARD]
    parts = [part.strip() for part in re.split(r"[,;|，；、]", line) if part.strip()]
    weighted = [re.fullmatch(r"([A-Za-z]+)(?:\s*[:=：]\s*([\d.]+)%?)?", part) for part in parts]
    names = [found for found in weighted if found]
    if len(names) == len(parts) and any(found[1].lower() in _BUILT_IN for found in names):
        return [_named(found[1], found[2]) for found in names]
    return [_named(line, None)] if parts else []


def _from_entry(key: str, value: object) -> Criterion:
    if isinstance(value, dict):
        return _from_fields(value, key)
    if isinstance(value, str) and not re.fullmatch(r"\s*-?[\d.,]+\s*%?\s*", value):
        return _from_fields({"rubric": value}, key)
    return _named(key, value)


def _from_fields(fields: dict[object, object], name: str | None) -> Criterion:
    for key in fields:
        if key not in ("name", "rubric", "weight"):
            raise ValueError(f'A criterion has no "{key}". Use name, rubric and weight.')
    name = str(fields.get("name") or name or "").strip()
    rubric = fields.get("rubric")
    if rubric is None:
        return _named(name, fields.get("weight"))
    if not isinstance(rubric, str) or not rubric.strip():
        raise ValueError("A rubric is empty or not text. Say what a good answer does.")
    weight = _weight(fields.get("weight"), _RUBRIC_WEIGHT)
    return Criterion(name=name or rubric.strip(), rubric=rubric.strip(), weight=weight)


def _named(text: str, weight: object) -> Criterion:
    text = text.strip()
    name = text.lower()
    if name in _BUILT_IN:
        usual, rubric = _BUILT_IN[name]
        return Criterion(name=name, rubric=rubric, weight=_weight(weight, usual))
    if not text:
        raise ValueError("A criterion is empty. Name a built-in one or write a rubric.")
    if " " not in name and (near := difflib.get_close_matches(name, _BUILT_IN, 1, 0.75)):
        raise ValueError(
            f'"{text}" is not a built-in criterion. Did you mean "{near[0]}"? '
            "Write a rubric of your own as a sentence."
        )
    return Criterion(name=text, rubric=text, weight=_weight(weight, _RUBRIC_WEIGHT))


def _weight(raw: object, usual: float) -> float:
    if raw is None:
        return usual
    return as_number(raw.strip().removesuffix("%") if isinstance(raw, str) else raw, "A weight")
