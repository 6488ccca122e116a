"""Pick the cases and the samples that show what a comparison found."""

import heapq
import json
import math
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from gate.records.answer import Answer, Ending, ToolCall
from gate.records.case import Case
from gate.records.comparison import CaseChange, Comparison
from gate.records.result import SuiteResult
from gate.records.sample import Sample
from gate.wording import percent, shorten

ENDINGS: dict[Ending, str] = {
    "cut_off": "The answer was cut off",
    "refused": "The model refused",
    "too_long": "The prompt was too long for the model",
    "crashed": "The program crashed",
    "looping": "The model never stopped calling tools",
}
_MOST_TOOL_STEPS = 8
# What stands in for the answer where another tool's file holds only a score.
_UNRECORDED = Answer(text="")
_DROPPED = ("regressed", "unconfirmed")


@dataclass(frozen=True, slots=True)
class Exhibit:
    """One case, with the sample of each side that best shows how it changed."""

    case: Case
    change: CaseChange
    reference: Sample | None
    subject: Sample | None

    @property
    def question(self) -> str:
        return self.case.input[-1].content if self.case.input else ""

    @property
    def tally(self) -> str:
        change = self.change
        now = f"{change.subject_passes} of {change.subject_samples}"
        if not change.reference_samples:
            return f"passed {now}"
        if change.status == "passing":
            return f"scored {percent(change.reference)}, now {percent(change.subject)}"
        return f"passed {change.reference_passes} of {change.reference_samples}, now {now}"

    @property
    def reasons(self) -> list[str]:
        return failure_reasons(self.subject, self.case) if self.subject else []

    def answers(self, length: int) -> list[tuple[str, str]]:
        """Each side's name, with its tool calls and up to `length` characters of its answer."""
        return [
            (sample.draw.variant.capitalize(), _transcript(sample.answer, length))
            for sample in (self.reference, self.subject)
            if sample and sample.answer and is_recorded(sample.answer)
        ]


class Evidence:
    def __init__(self, suite: SuiteResult, comparison: Comparison) -> None:
        self._suite, self.comparison = suite, comparison

    @cached_property
    def cases(self) -> dict[str, Case]:
        return {case.id: case for case in self._suite.cases}

    @cached_property
    def samples(self) -> dict[str, list[Sample]]:
        by_case = defaultdict(list)
        for sample in self._suite.samples:
            by_case[sample.draw.case_id].append(sample)
        return by_case

    @cached_property
    def harmed(self) -> list[CaseChange]:
        """Cases behind a failing finding, those that broke, and the fallers where a score fell."""
        comparison = self.comparison
        if comparison.reference is None:
            failing = [c for c in comparison.cases if c.subject_passes < c.subject_samples]
            return sorted(failing, key=lambda c: (c.case_id not in self.crossed, c.subject))
        dropped = {s.category: s.threshold for s in comparison.categories if s.status in _DROPPED}
        located = any(scope.status == comparison.overall.status for scope in comparison.categories)
        everywhere = comparison.overall.status in _DROPPED and not located
        # A case that fell by less than the threshold did not pull its category beyond it.
        elsewhere = comparison.overall.threshold if everywhere else math.inf
        harmed = [
            change
            for change in comparison.cases
            if change.status == "broke"
            or change.case_id in self.crossed
            or _drop(change) > dropped.get(self._category(change), elsewhere)
        ]
        return sorted(
            harmed,
            key=lambda c: (
                c.case_id not in self.crossed,
                self._category(c) not in dropped,
                -_drop(c),
            ),
        )

    @property
    def harmed_title(self) -> str:
        if self.comparison.reference is None:
            return "Cases that fail"
        if all(change.status == "broke" for change in self.harmed):
            return "Cases that broke"
        if all(_drop(change) > 0 for change in self.harmed):
            return "Cases that broke or got worse"
        return "Cases that broke or cross a red line"

    @cached_property
    def mended(self) -> list[CaseChange]:
        return [change for change in self.comparison.cases if change.status == "mended"]

    @cached_property
    def worst(self) -> list[CaseChange]:
        imperfect = (c for c in self.comparison.cases if c.subject is not None and c.subject < 1)
        return heapq.nsmallest(5, imperfect, key=lambda change: change.subject or 0)

    def exhibit(self, change: CaseChange) -> Exhibit:
        terms = self.comparison.terms
        samples = self.samples[change.case_id]
        before = sorted((s for s in samples if s.draw.variant == terms.reference), key=_badness)
        after = sorted((s for s in samples if s.draw.variant == terms.subject), key=_badness)
        if change.status == "mended":
            reference, subject = _worst(before), next(iter(after), None)
        else:
            reference, subject = next(iter(before), None), _worst(after)
        return Exhibit(self.cases[change.case_id], change, reference, subject)

    @cached_property
    def crossed(self) -> set[str]:
        return {
            case_id
            for finding in self.comparison.findings
            if finding.kind in ("red_line", "unsupported_claim")
            for case_id in finding.case_ids
        }

    def _category(self, change: CaseChange) -> str:
        return self.cases[change.case_id].category


def failure_reasons(sample: Sample, case: Case) -> list[str]:
    if sample.score is None:
        return [f"No result: {sample.fault.message}"] if sample.fault else []
    score = sample.score
    reasons = [
        f"Failed {'red line' if check.source == 'red_lines' else 'check'}: {check.name}"
        + (f" ({check.evidence})" if check.evidence else "")
        for check in score.checks
        if not check.passed and check.strength != "presence"
    ]
    if sample.answer and sample.answer.ending != "complete":
        reasons.append(ending(sample.answer))
    if score.criteria and score.value < 1:
        lowest = min(score.criteria, key=lambda criterion: criterion.score)
        reasons.append(
            f"Judged {percent(score.value)} where {percent(case.min_score)} passes. "
            f"Lowest was {lowest.name}, {percent(lowest.score)}: {lowest.reason}"
        )
    return reasons


def is_recorded(answer: Answer) -> bool:
    return answer != _UNRECORDED


def ending(answer: Answer) -> str:
    if answer.ending == "complete":
        return ""
    return ENDINGS[answer.ending] + (f": {answer.detail}" if answer.detail else ".")


def tool_request(call: ToolCall) -> str:
    arguments = "" if call.arguments is None else json.dumps(call.arguments, ensure_ascii=False)
    return f"{call.name}({arguments})"


def tool_step(call: ToolCall) -> str:
    outcome = "" if call.result is None else f" → {'error: ' if call.is_error else ''}{call.result}"
    return f"{tool_request(call)}{' [simulated]' if call.simulated else ''}{outcome}"


def _transcript(answer: Answer, length: int) -> str:
    calls = answer.tool_calls
    lines = [
        f"{number}. {shorten(tool_step(call), length // 3)}"
        for number, call in enumerate(calls[:_MOST_TOOL_STEPS], 1)
    ]
    if len(calls) > _MOST_TOOL_STEPS:
        lines.append(f"… and {len(calls) - _MOST_TOOL_STEPS:,} more tool calls")
    text = shorten(answer.text.strip(), length) or "(no text)"
    return "\n".join([*lines, text])


def _drop(change: CaseChange) -> float:
    if change.reference is None or change.subject is None:
        return 0
    return round(change.reference - change.subject, 9)


def _badness(sample: Sample) -> tuple[bool, bool, float]:
    if sample.score is None:
        return True, False, 0
    crossed = any(c.source == "red_lines" and not c.passed for c in sample.score.checks)
    return False, crossed, -sample.score.value


def _worst(best_first: list[Sample]) -> Sample | None:
    scored = [sample for sample in best_first if sample.score]
    return max(scored, key=_badness) if scored else next(iter(best_first), None)
