"""Read rows of case, category and score. A repeated case is a repeated run."""

import re
from dataclasses import dataclass
from typing import Any

from gate.errors import InputError
from gate.records.answer import Answer, Fault, Message
from gate.records.case import DEFAULT_CATEGORY, DEFAULT_MIN_SCORE, Case
from gate.records.sample import CheckResult, Score
from gate.suite.problems import quoted
from gate.suite.tables import Row
from gate.suite.values import as_text, name_key
from gate.workflows.compare_files.runs import Run, Side

# The first header of a group that a row fills is used.
_CASE = ("case", "case_id", "test", "test_id", "test_case", "id", "name")
_SCORE = ("score", "passed", "pass", "success", "result")
_ANSWER = ("answer", "output", "response")
HEADERS = ("case", "category", "score", *_CASE, *_SCORE, *_ANSWER, "input", "reason", "error")

_WORDS = dict.fromkeys(("true", "pass", "passed", "yes"), 1.0) | dict.fromkeys(
    ("false", "fail", "failed", "no"), 0.0
)
_NO_SCORE = ("", "-", "n/a", "#n/a", "na", "nan", "null", "none", "error", "skipped")
_SUMMARIES = ("total", "grand total", "sum", "average", "mean", "overall", "合计", "总计", "平均")
_NUMBER = re.compile(r"\+?((?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d+)?)\s*(%?)")


@dataclass(frozen=True, kw_only=True)
class Scale:
    # What a perfect answer scores in the files.
    top: float = 1
    # The share of `top` from which a run passes.
    min_score: float = DEFAULT_MIN_SCORE


def read_side(rows: list[Row], file: str, scale: Scale) -> Side:
    case_header, score_header = _header(_CASE, rows, file), _header(_SCORE, rows, file)
    side, categorized = Side(), any("category" in row.fields for row in rows)
    for row in rows:
        case_id = _text(row.fields.get(case_header))
        if not case_id:
            mend = f"Fill in `{case_header}`, or remove the row."
            raise InputError("This row names no case.", file=file, line=row.line, mend=mend)
        category = " ".join(_text(row.fields.get("category")).split())
        is_summary = row is rows[-1] and case_id.casefold().rstrip(":") in _SUMMARIES
        if not category and (is_summary or (categorized and len(row.fields) == 1)):
            problem = f"The row {quoted(case_id)} looks like a total or a note, not a case."
            mend = "Remove it, or give it a category."
            raise InputError(problem, file=file, line=row.line, mend=mend)
        known = side.cases.get(case_id)
        if known is None:
            question = _text(row.fields.get("input"))
            side.cases[case_id] = Case(
                id=case_id,
                input=(Message("user", question),) if question else (),
                category=category or DEFAULT_CATEGORY,
                min_score=scale.min_score,
                file=file,
                line=row.line,
            )
        elif category and name_key(category) != name_key(known.category):
            raise InputError(
                f"Case {quoted(case_id)} is in {quoted(category)} here, but in "
                f"{quoted(known.category)} on line {known.line}.",
                file=file,
                line=row.line,
                mend="Give it one category, or give the two cases different names.",
            )
        side.runs.setdefault(case_id, []).append(_run(row, score_header, file, scale))
    return side


def _header(names: tuple[str, ...], rows: list[Row], file: str) -> str:
    for name in names:
        if any(name in row.fields for row in rows):
            return name
    mend = "Give promptfoo's JSON output, or rows with `case`, `category` and `score`."
    raise InputError(f"No row has a `{names[0]}`.", file=file, line=rows[0].line, mend=mend)


def _run(row: Row, score_header: str, file: str, scale: Scale) -> Run:
    fields = row.fields
    written = _text(fields.get(score_header))
    if written.casefold() in _NO_SCORE:
        message = _text(fields.get("error")) or f"The row in {file} has no score."
        return Run(None, Fault(kind="provider", message=message))
    value = _share(written, scale.top)
    if value is None or not 0 <= value <= 1:
        raise InputError(
            f"The score {quoted(written)} is not a number from 0 to {scale.top:g}.",
            file=file,
            line=row.line,
            mend="Write a number, a percentage, pass or fail; --max-score sets another scale.",
        )
    passed = value >= scale.min_score - 1e-9
    reason = "" if passed else _text(fields.get("reason"))
    check = CheckResult(
        name="as scored", source="checks", strength="exact", passed=False, evidence=reason
    )
    answer = next((_text(fields[name]) for name in _ANSWER if name in fields), "")
    score = Score(value=value, passed=passed, checks=(check,) if reason else ())
    return Run(Answer(text=answer), score)


def _share(written: str, top: float) -> float | None:
    text = written.casefold()
    if text in _WORDS:
        return _WORDS[text]
    if number := _NUMBER.fullmatch(text):
        return float(number[1].replace(",", ".")) / (100 if number[2] else top)
    return None


def _text(value: Any) -> str:
    return "" if value is None else as_text(value).strip()
