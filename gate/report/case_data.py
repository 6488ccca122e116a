"""Pack every case and sample for the HTML report's script, which unpacks them in browse.js."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from typing import BinaryIO

from gate.records.answer import Answer, ToolCall
from gate.records.case import Case
from gate.records.comparison import CaseChange
from gate.records.sample import Sample
from gate.report.evidence import ending, is_recorded, tool_request
from gate.report.figures import duration, money
from gate.report.storage import encode_json
from gate.report.suites import SuiteView
from gate.report.wording import Label
from gate.wording import shorten

LONGEST_TEXT = 20_000
# Worst first.
_STATUSES = {
    "red line": Label("red line", "bad"),
    "broke": Label("broke", "bad"),
    "worse": Label("worse", "bad"),
    "missing": Label("missing", "unknown"),
    "failing": Label("failing", "warn"),
    "flaky": Label("flaky", "warn"),
    "mended": Label("mended", "good"),
    "passing": Label("passing", "good"),
}


class _Shared:
    """Values that many samples repeat are stored once, and named by their position."""

    def __init__(self, output: BinaryIO) -> None:
        self._output = output
        self._positions: dict[bytes, int] = {}

    def add(self, value: object) -> int | None:
        if value is None:
            return None
        encoded = _script_json(value)
        key = hashlib.sha256(encoded).digest()
        if key not in self._positions:
            self._output.write(b"," + encoded if self._positions else encoded)
            self._positions[key] = len(self._positions)
        return self._positions[key]


def write_cases(views: Sequence[SuiteView], output: BinaryIO) -> None:
    """Writes JSON that can stand inside a `<script>` element."""
    output.write(b'{"shared":[')
    shared = _Shared(output)
    by_status: dict[str, list[bytes]] = {status: [] for status in _STATUSES}
    for view in views:
        for status, change in _statuses(view):
            by_status[status].append(_script_json(_case(view, change, _STATUSES[status], shared)))
    cases = (case for group in by_status.values() for case in group)
    output.writelines((b'],"cases":[', b",".join(cases), b"]}"))


def _script_json(value: object) -> bytes:
    return encode_json(value).replace(b"<", rb"\u003c")


def _statuses(view: SuiteView) -> Iterator[tuple[str, CaseChange]]:
    evidence = view.evidence
    for change in evidence.harmed:
        if change.case_id in evidence.crossed:
            yield "red line", change
        else:
            slid = change.status != "broke" and view.evidence.comparison.reference is not None
            yield "worse" if slid else change.status, change
    harmed = {change.case_id for change in evidence.harmed}
    yield from ((c.status, c) for c in view.evidence.comparison.cases if c.case_id not in harmed)


def _case(view: SuiteView, change: CaseChange, status: Label, shared: _Shared) -> object:
    exhibit, terms = view.evidence.exhibit(change), view.evidence.comparison.terms
    case = exhibit.case
    group = {
        "suite": view.name,
        "category": case.category,
        "status": status.text,
        "tone": status.tone,
        "reference": terms.reference,
        "subject": terms.subject,
    }
    runs = [
        _run(sample, sample is exhibit.reference or sample is exhibit.subject, shared)
        for sample in view.evidence.samples[case.id]
    ]
    return (
        case.id,
        shared.add(group),
        change.reference,
        change.subject,
        shorten(exhibit.question, 120),
        _labels(case),
        [(title, _cut(text)) for title, text in _texts(case) if text],
        runs,
    )


def _labels(case: Case) -> list[str]:
    place = f"{case.file}:{case.line}" if case.file and case.line else case.file
    labels = ("critical" if case.critical else "", case.difficulty, *case.tags, place)
    return [label for label in labels if label]


def _texts(case: Case) -> Iterable[tuple[str, str | None]]:
    yield "Context", case.context
    for turn in case.input:
        yield "Input" if len(case.input) == 1 else turn.role.capitalize(), turn.content
    yield "Variables", json.dumps(case.vars, ensure_ascii=False) if case.vars else None
    yield "Expected", case.expected
    yield "Notes", case.notes
    yield "Feedback", case.feedback


def _run(sample: Sample, telling: bool, shared: _Shared) -> object:
    draw, answer = sample.draw, sample.answer
    return (
        shared.add({"variant": draw.variant, "phase": draw.phase, "repeat": draw.repeat}),
        int(telling),
        shared.add(_answer(answer) if answer and is_recorded(answer) else None),
        shared.add(sample.score),
        shared.add(sample.fault and _cut(sample.fault.message)),
        _usage(answer) if answer else "",
    )


def _answer(answer: Answer) -> object:
    rarely_set = {
        "reasoning": _cut(answer.reasoning),
        "context": _cut(answer.context),
        "ending": _cut(ending(answer)),
        "served_by": answer.served_by,
        "tool_calls": [_tool_call(call) for call in answer.tool_calls],
    }
    return {"text": _cut(answer.text)} | {name: held for name, held in rarely_set.items() if held}


def _tool_call(call: ToolCall) -> object:
    return {
        "call": _cut(tool_request(call)),
        "result": _cut(call.result or ""),
        "failed": call.is_error,
        "simulated": call.simulated,
        "time": duration(call.seconds),
    }


def _usage(answer: Answer) -> str:
    parts = []
    if answer.input_tokens or answer.output_tokens:
        parts.append(f"{answer.input_tokens:,} tokens in, {answer.output_tokens:,} out")
    if answer.seconds:
        parts.append(duration(answer.seconds))
    if answer.cost:
        parts.append(money(answer.cost))
    return " · ".join(parts)


def _cut(text: str) -> str:
    return shorten(text, LONGEST_TEXT)
