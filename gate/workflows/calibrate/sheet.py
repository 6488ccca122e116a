"""A sheet of a stored run's judged answers, for people to label. It hides the judge's verdicts."""

import json
import random
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from gate.checks.judge_prompts import conversation
from gate.errors import InputError
from gate.files import write_whole
from gate.records.answer import Answer
from gate.records.case import Case
from gate.records.result import Result, SuiteResult
from gate.suite.check_syntax import describe, needs_judge
from gate.workflows.calibrate.cells import LONGEST_CELL, as_separated, as_workbook

COLUMN_WIDTHS = {
    "suite": 12,
    "case": 16,
    "input": 40,
    "context": 40,
    "expected": 30,
    "criteria": 40,
    "retrieved": 40,
    "tool_calls": 40,
    "answer": 60,
    "label": 10,
    "note": 30,
}
_ALWAYS_SHOWN = ("answer", "label", "note")
_SEPARATORS = {".csv": ",", ".tsv": "\t"}


def write_sheet(result: Result, path: Path, size: int, suite: str | None = None) -> int:
    """Returns how many answers the sheet holds."""
    suffix = path.suffix.lower()
    if suffix not in (*_SEPARATORS, ".xlsx"):
        mend = "Name a .csv, .tsv or .xlsx file."
        raise InputError("A sheet cannot be written in this format.", file=str(path), mend=mend)
    if path.exists():
        raise InputError("It exists, and may hold labels.", file=str(path), mend="Name a new file.")
    rows = _choose([one for one in result.suites if suite in (None, one.name)], size)
    if not rows:
        raise InputError(
            "The result holds no answer that a judge scored" + (f" in {suite}." if suite else "."),
            mend="Run a suite that has `criteria` with: gate run --all --json result.json",
        )
    headers = [h for h in COLUMN_WIDTHS if h in _ALWAYS_SHOWN or any(row[h] for row in rows)]
    table = [headers, *([row.get(header, "") for header in headers] for row in rows)]
    if suffix == ".xlsx":
        write_whole(path, as_workbook(table, COLUMN_WIDTHS, {"label": "pass,fail"}))
    else:
        write_whole(path, as_separated(table, _SEPARATORS[suffix]))
    return len(rows)


def _choose(suites: list[SuiteResult], size: int) -> list[dict[str, str]]:
    """At random, and a second answer to a case only once every case has one."""
    rows = list({tuple(row.values()): row for suite in suites for row in _rows(suite)}.values())
    random.Random(0).shuffle(rows)
    seen: Counter[tuple[str, str]] = Counter()

    def turn(row: dict[str, str]) -> int:
        seen[row["suite"], row["case"]] += 1
        return seen[row["suite"], row["case"]]

    return sorted(rows, key=turn)[:size]


def _rows(suite: SuiteResult) -> Iterator[dict[str, str]]:
    cases = {case.id: case for case in suite.cases}
    for sample in suite.samples:
        case, answer, score = cases.get(sample.draw.case_id), sample.answer, sample.score
        if not (case and answer and score):
            continue
        asked = [describe(c) for c in (*case.checks, *suite.policy.red_lines) if needs_judge(c)]
        judged = any(one.name in asked or one.claims for one in score.checks)
        if score.criteria or judged:
            row = _row(suite, case, answer)
            if all(len(text) <= LONGEST_CELL for text in row.values()):
                yield row


def _row(suite: SuiteResult, case: Case, answer: Answer) -> dict[str, str]:
    calls = [
        {"name": call.name, "arguments": call.arguments, "result": call.result}
        for call in answer.tool_calls
    ]
    criteria = [f"• {criterion.rubric}" for criterion in case.criteria] + [
        f"• Must{' not' * check.negated}: {check.value or 'make only claims that have a source'}"
        for check in (*case.checks, *suite.policy.red_lines)
        if needs_judge(check)
    ]
    values = [f"{name}: {value}" for name, value in case.vars.items()]
    return {
        "suite": suite.name,
        "case": case.id,
        "input": conversation(case.input),
        "context": "\n".join(filter(None, [case.context, *values])),
        "expected": case.expected or "",
        "criteria": "\n".join(criteria),
        "retrieved": answer.context,
        "tool_calls": json.dumps(calls, ensure_ascii=False) if calls else "",
        "answer": answer.text,
    }
