"""Decide on runs that were made elsewhere, where no drop can be confirmed by asking again."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import NormalDist, fmean

from gate.records.case import Case
from gate.records.comparison import CaseChange, Comparison, ScopeChange, ScopeStatus, Terms
from gate.records.finding import Finding, FindingKind, Level
from gate.records.policy import Policy
from gate.records.sample import BASELINE, CANDIDATE, Sample, Score
from gate.verdict.exact_test import Sides, drop_p_value
from gate.verdict.scopes import EPSILON, Scope, make_scopes
from gate.verdict.trial import Trial
from gate.verdict.wording import scope_name, sentence
from gate.wording import percent, points

# The chance that noise alone turns a pass conditional.
_NOISE_ALARMS = 0.1
# No amount of noise excuses a larger drop.
_LARGEST_EXCUSED = 0.15
_FINDINGS: dict[ScopeStatus, tuple[FindingKind, Level, str]] = {
    "regressed": ("regression", "fail", ""),
    "unconfirmed": ("unconfirmed_drop", "conditional", "; more runs could rule out chance"),
    "slipped": ("small_drop", "remark", ", which is within the noise that these runs show"),
}


def decide_finished(cases: Sequence[Case], policy: Policy, samples: Sequence[Sample]) -> Comparison:
    """The sides may have any number of runs of a case, in any order."""
    trial = Trial(cases, policy, Terms(reference=BASELINE))
    trial.add(samples)
    described = trial.conclude()
    scores: dict[tuple[str, str], list[Score]] = defaultdict(list)
    for sample in samples:
        if sample.score:
            scores[sample.draw.case_id, sample.draw.variant].append(sample.score)
    by_case = [(scores[case.id, BASELINE], scores[case.id, CANDIDATE]) for case in cases]
    scopes = make_scopes(cases, policy.thresholds)
    judge = _Judge(by_case, policy, len(scopes), described.confidence)
    drafts = {scope.category: scope for scope in (*described.categories, described.overall)}
    *categories, overall = (judge.decide(scope, drafts[scope.category]) for scope in scopes)
    # A lone category and the whole suite are one finding.
    alone = len(categories) == 1 and categories[0].status in (overall.status, "held", "slipped")
    outages = [finding for finding in described.findings if finding.kind == "outage"]
    decided = {
        "overall": overall,
        "categories": tuple(categories),
        "cases": tuple(map(_recount, described.cases, by_case)),
        "findings": (*_findings([overall] if alone else [*categories, overall]), *outages),
    }
    return described.model_copy(update=decided)


class _Judge:
    def __init__(
        self,
        by_case: Sequence[tuple[list[Score], list[Score]]],
        policy: Policy,
        scopes: int,
        confidence: float,
    ) -> None:
        self._scores = by_case
        self._across_cases = policy.thresholds.evidence == "across_cases"
        self._sides: dict[int, Sides] = {
            index: ([score.value for score in before], [score.value for score in after])
            for index, (before, after) in enumerate(by_case)
            if before and after
        }
        self._noise = _noise_variance(list(self._sides.values()))
        self._noise_errors = NormalDist().inv_cdf(1 - _NOISE_ALARMS / scopes)
        self._interval_errors = NormalDist().inv_cdf((1 + confidence) / 2)

    def decide(self, scope: Scope, draft: ScopeChange) -> ScopeChange:
        members = [index for index in scope.members.tolist() if index in self._sides]
        if not members:
            return draft
        sides = [self._sides[index] for index in members]
        reference, subject = (fmean(fmean(case[side]) for case in sides) for side in (0, 1))
        change, size = subject - reference, len(sides)
        noise = math.sqrt(self._noise * sum(1 / len(a) + 1 / len(b) for a, b in sides)) / size
        # One more case might have flipped, however quiet the runs look.
        error = max(noise, math.sqrt(sum(map(_change_variance, sides)) + 0.25) / size)
        margin = self._interval_errors * error
        beyond = -change > scope.threshold + EPSILON
        status: ScopeStatus = "improved" if change > margin else "held"
        if beyond and drop_p_value([self._evidence(index) for index in members]) <= scope.alpha:
            status = "regressed"
        elif draft.status == "incomplete":
            status = "incomplete"
        elif beyond:
            excused = -change <= min(self._noise_errors * noise, _LARGEST_EXCUSED) + EPSILON
            status = "slipped" if excused else "unconfirmed"
        low, high = max(change - margin, -1.0), min(change + margin, 1.0)
        if status == "regressed":
            high = min(high, scope.least_confirmed(change, self._interval_errors))
        figures = {"reference": reference, "subject": subject, "change": change}
        bounds = {"interval": (low, high), "could_miss": max(0.0, -low)}
        return draft.model_copy(update={"status": status, **figures, **bounds})

    def _evidence(self, index: int) -> Sides:
        """A judge that repeats its own grade has given one opinion, however many runs hold it."""
        before, after = self._sides[index]
        judged = any(0 < value < 1 for value in (*before, *after)) or any(
            check.strength == "semantic" for check in self._scores[index][1][0].checks
        )
        if self._across_cases or (judged and len(set(before)) == len(set(after)) == 1):
            return [fmean(before)], [fmean(after)]
        return before, after


def _noise_variance(cases: Sequence[Sides]) -> float:
    """How much one score varies by chance, as far as the runs show it."""
    repeated = [side for case in cases for side in case if len(side) > 1]
    freedom = sum(len(side) - 1 for side in repeated)
    if repeated and freedom >= len(cases):
        return sum(map(_squares, repeated)) / freedom
    # Chance moves cases up about as much as down, so a lopsided excess is not counted as noise.
    changes = [fmean(after) - fmean(before) for before, after in cases]
    up = sum(change**2 for change in changes if change > 0)
    down = sum(change**2 for change in changes if change < 0)
    return min((up + down) / 2, 1.5 * min(up, down)) / max(len(cases), 1)


def _change_variance(case: Sides) -> float:
    if min(map(len, case)) == 1:
        return (fmean(case[1]) - fmean(case[0])) ** 2
    return sum(_squares(side) / (len(side) - 1) / len(side) for side in case)


def _squares(values: Sequence[float]) -> float:
    mean = fmean(values)
    return sum((value - mean) ** 2 for value in values)


def _recount(change: CaseChange, scores: tuple[list[Score], list[Score]]) -> CaseChange:
    """A trial counts only the baseline's runs that have a partner; here all of them count."""
    before = scores[0]
    if len(before) == change.reference_samples:
        return change
    return replace(
        change,
        reference=fmean(score.value for score in before),
        reference_passes=sum(score.passed for score in before),
        reference_samples=len(before),
    )


def _findings(scopes: Sequence[ScopeChange]) -> Iterator[Finding]:
    for scope in sorted(scopes, key=lambda scope: scope.change or 0):
        if scope.status in _FINDINGS:
            kind, level, qualifier = _FINDINGS[scope.status]
            message = sentence(
                f"{scope_name(scope.category)} fell {points(scope.change or 0)}, from "
                f"{percent(scope.reference or 0)} to {percent(scope.subject or 0)}{qualifier}"
            )
            yield Finding(
                kind=kind, level=level, message=message, category=scope.category, reference=BASELINE
            )
