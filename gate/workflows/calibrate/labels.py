"""Read people's labels, and find the case that each labelled answer belongs to."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from gate.checks.semantic import reaches
from gate.digest import digest
from gate.errors import InputError
from gate.records.answer import Answer, Message, ToolCall
from gate.records.case import Case
from gate.suite.check_syntax import needs_judge, parse_criteria
from gate.suite.problems import nearest, quoted
from gate.suite.project import Suite
from gate.suite.tables import Row, read_rows
from gate.suite.values import as_text, name_key
from gate.workflows.calibrate.cells import unguard
from gate.workflows.calibrate.sheet import COLUMN_WIDTHS
from gate.workflows.local_files import read_local

_OTHER_NAMES = {
    "case": ("case_id", "id"),
    "input": ("question",),
    "answer": ("output", "response"),
    "label": ("human_label", "human", "标签"),
    "note": ("notes", "comment"),
}
_HEADERS = ["case", "answer", "label", *COLUMN_WIDTHS, *sum(_OTHER_NAMES.values(), ())]
_PASS = ("pass", "passed", "p", "yes", "y", "true", "good", "ok", "✓", "✔", "✅", "通过", "是")
_FAIL = ("fail", "failed", "f", "no", "n", "false", "bad", "✗", "✘", "❌", "不通过", "否")


@dataclass(frozen=True, kw_only=True)
class Labelled:
    suite: Suite
    case: Case
    answer: Answer
    passed: bool
    note: str
    line: int


@dataclass(frozen=True)
class Labels:
    rows: list[Labelled]
    unlabelled: int


def load_labels(path: Path, suites: Mapping[str, Suite], only: str | None) -> Labels:
    if only is not None and only not in suites:
        raise InputError(f"There is no suite {quoted(only)}.", mend=f"Use {', '.join(suites)}.")
    reader, file = _Reader(suites, only), str(path)
    found: dict[str, Labelled] = {}
    unlabelled = 0
    rows = list(read_rows(read_local(path), file, _HEADERS))
    _refuse_rival_labels(rows, file)
    for row in rows:
        try:
            named = reader.suite_named(row)
            if only and named and named != only:
                continue
            if not _text(row, "label"):
                unlabelled += 1
                continue
            one = reader.read(row, named)
        except ValueError as error:
            raise InputError(str(error), file=file, line=row.line) from None
        first = found.setdefault(digest(one.suite.name, one.case.id, one.answer), one)
        if first.passed != one.passed:
            problem = f"Line {first.line} gives the same answer the opposite label."
            raise InputError(problem, file=file, line=row.line, mend="Settle on one.")
    if not found:
        mend = 'Write "pass" or "fail" in a column named label.'
        raise InputError("No answer has a label.", file=file, mend=mend)
    return Labels(list(found.values()), unlabelled)


def _refuse_rival_labels(rows: Sequence[Row], file: str) -> None:
    """One of the two may be a model's, and must not fill the gaps that people left."""
    names = [n for n in ("label", *_OTHER_NAMES["label"]) if any(n in row.fields for row in rows)]
    if len(names) > 1:
        problem = f"Both {quoted(names[0])} and {quoted(names[1])} hold labels."
        raise InputError(problem, file=file, mend="Rename the column that is not to be used.")


def _field(row: Row, name: str) -> Any:
    names = (name, *_OTHER_NAMES.get(name, ()))
    return next((row.fields[key] for key in names if row.fields.get(key) is not None), None)


def _text(row: Row, name: str) -> str:
    value = _field(row, name)
    text = "" if value is None else as_text(value).strip()
    return unguard(text) if row.header_line else text


class _Reader:
    def __init__(self, suites: Mapping[str, Suite], only: str | None) -> None:
        self._suites = suites
        self._cases = {name: {c.id: c for c in suite.cases} for name, suite in suites.items()}
        judged = [name for name, suite in suites.items() if suite.policy.judge] or list(suites)
        self._default = only or (judged[0] if len(judged) == 1 else None)

    def suite_named(self, row: Row) -> str | None:
        if not (written := _text(row, "suite")):
            return None
        if name := _spelled_as(written, self._suites):
            return name
        names = ", ".join(self._suites)
        raise ValueError(f"There is no suite {quoted(written)}. Use one of {names}.")

    def read(self, row: Row, suite_name: str | None) -> Labelled:
        suite = self._suite(suite_name or self._default)
        case = self._case(row, suite)
        answer = Answer(
            text=_text(row, "answer"), context=_text(row, "retrieved"), tool_calls=_calls(row)
        )
        if not (answer.text or answer.tool_calls):
            raise ValueError("This row has a label and no answer. Put it in the column answer.")
        return Labelled(
            suite=suite,
            case=case,
            answer=answer,
            passed=_passes(_text(row, "label"), case),
            note=_text(row, "note"),
            line=row.line,
        )

    def _suite(self, name: str | None) -> Suite:
        if name is None:
            names = ", ".join(self._suites)
            raise ValueError(f"This row names no suite. Pass --suite with one of {names}.")
        if self._suites[name].policy.judge is None:
            raise ValueError(f"The suite {quoted(name)} has no judge. Add `judge` to it.")
        return self._suites[name]

    def _case(self, row: Row, suite: Suite) -> Case:
        """The suite's case as it is today, less what needs no judge."""
        name, cases = _text(row, "case"), self._cases[suite.name]
        if row.fields.keys() & {"case", "case_id"}:
            name = _spelled_as(name, cases) or name
        elif name not in cases and _text(row, "input"):
            return _own_case(row)
        if name not in cases:
            if not name:
                raise ValueError("This row has neither a case nor an input. Add one of them.")
            near = nearest(name, cases)
            mend = f"Did you mean {quoted(near)}?" if near else "Remove the row, or mend its id."
            raise ValueError(f"The suite {quoted(suite.name)} has no case {quoted(name)}. {mend}")
        case, policy = cases[name], suite.policy
        checks = tuple(filter(needs_judge, case.checks))
        if not (
            case.criteria or checks or policy.risk == "S" or any(map(needs_judge, policy.red_lines))
        ):
            raise ValueError(
                f"No judge scores {quoted(name)}. Give it criteria, or remove the row."
            )
        return case.model_copy(update={"checks": checks})


def _spelled_as(written: str, names: Collection[str]) -> str | None:
    if written in names:
        return written
    alike = [name for name in names if name_key(name) == name_key(written)]
    return alike[0] if len(alike) == 1 else None


def _own_case(row: Row) -> Case:
    question, context = _text(row, "input"), _text(row, "context")
    criteria = parse_criteria(_field(row, "criteria") or "default")
    return Case(
        id=_text(row, "case") or digest(question, context, criteria)[:8],
        input=(Message("user", question),),
        context=context or None,
        expected=_text(row, "expected") or None,
        criteria=criteria,
    )


def _calls(row: Row) -> tuple[ToolCall, ...]:
    written = _text(row, "tool_calls")
    try:
        return TypeAdapter(tuple[ToolCall, ...]).validate_json(written) if written else ()
    except ValueError:
        raise ValueError("The tool_calls cell was changed. Copy it from a new sheet.") from None


def _passes(label: str, case: Case) -> bool:
    word = name_key(label).strip(".!。\ufe0f")
    if word in _PASS + _FAIL:
        return word in _PASS
    if number := re.fullmatch(r"(\d*[.,]?\d+) ?(%?)", label):
        score = float(number[1].replace(",", ".")) / (100 if number[2] else 1)
        if score <= 1:
            return reaches(score, case.min_score)
    raise ValueError(f"The label {quoted(label)} is unclear. Write pass, fail, or 0 to 1.")
