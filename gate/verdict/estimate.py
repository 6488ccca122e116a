"""How much each scope changed, and how sure that is."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gate.records.comparison import ScopeStatus
from gate.verdict.evidence import Evidence, across_cases_p_value
from gate.verdict.scopes import EPSILON, Scope
from gate.verdict.tally import Counts, Flags, Floats, Tally

CONFIDENCE = 0.95
# In standard errors. Sampling stops when the estimate looks clear, which pulls it towards zero, so
# the usual 1.96 would miss too many slips.
_INTERVAL_ERRORS = 2.5
_SMALL_DROP = 0.02
# A case that has never disagreed may yet do so: it gets this variance, and this share of the
# variance that the others in its scope have shown.
_QUIET_VARIANCE, _QUIET_SHARE = 0.01, 0.5


@dataclass(slots=True, kw_only=True)
class Estimate:
    scope: Scope
    # The cases that both sides answered; all else is about those.
    cases: int
    reference: float
    change: float
    error: float
    # How far a judge's taste may have moved the change, where both sides repeat their text.
    judge_error: float
    subject_samples: float
    # Leaves out whatever rests on cached samples.
    fresh_change: float
    # Some case differs from a cached sample and has not been asked side by side.
    rests_on_cache: bool
    # Had the subject's missing samples failed.
    worst_change: float
    # Had the reference's.
    best_change: float
    # Some answer scored less than one of the reference's to the same case.
    any_worse: bool
    # Two answers to the same case scored differently, on one side or across the sides.
    any_differ: bool
    # The log of the e-value, where the scope fell.
    evidence: float = 0
    # The drop comes back when we ask again.
    reproduced: bool = False
    # It also passed the test across cases, where that is called for.
    confirmed: bool = False
    worst_reproduced: bool = False

    def is_beyond(self, change: float) -> bool:
        return change < -self.scope.threshold - EPSILON

    @property
    def margin(self) -> float:
        # The second term is the rule of three: n clean answers leave a rate of 3 / n open.
        unseen = 3 / self.subject_samples if self.error else 0.0
        return math.hypot(_INTERVAL_ERRORS * math.hypot(self.error, self.judge_error), unseen)

    @property
    def interval(self) -> tuple[float, float]:
        highest = self.best_change + self.margin
        if self.confirmed:
            drop = self.best_change if self.best_change < 0 else self.change
            highest = min(highest, self.scope.least_confirmed(drop, _INTERVAL_ERRORS))
        return max(-1.0, min(self.change, self.worst_change) - self.margin), min(1.0, highest)

    @property
    def hangs_on_missing(self) -> bool:
        """Whether the verdict would be worse had the subject's missing samples failed."""
        if self.confirmed or self.worst_change > self.change - EPSILON:
            return False
        if self.is_beyond(self.change):
            return self.worst_reproduced and not self.reproduced
        return self.is_beyond(self.worst_change)

    @property
    def status(self) -> ScopeStatus:
        if self.confirmed:
            return "regressed"
        if self.is_beyond(self.change):
            return "unconfirmed"
        if self.best_change + self.margin < 0 and self.change <= -_SMALL_DROP + EPSILON:
            return "slipped"
        return "improved" if self.worst_change - self.margin > EPSILON else "held"


def estimate_scopes(
    tally: Tally, scopes: Sequence[Scope], evidence: Evidence, *, across_cases: bool
) -> list[Estimate]:
    """Estimate scopes that have no case in common."""
    labels = np.full(len(tally.change), len(scopes))
    for label, scope in enumerate(scopes):
        labels[scope.members] = label

    def total(values: Floats | Flags | Counts) -> Floats:
        return np.bincount(labels, values, len(scopes))[: len(scopes)].astype(np.float64)

    reference, subject = tally.reference, tally.subject
    fresh = tally.change * ~tally.provisional
    cases = total(tally.complete)
    size = np.maximum(cases, 1)
    seen, level, quiet = map(total, _variance_terms(tally))
    hidden = quiet * (_QUIET_VARIANCE + _QUIET_SHARE * level / size)
    columns: dict[str, NDArray[Any]] = {
        "cases": cases.astype(np.intp),
        "reference": total(reference.mean * tally.complete) / size,
        "change": total(tally.change) / size,
        "error": np.sqrt(seen + hidden) / size,
        "judge_error": np.sqrt(total(tally.change**2 * tally.repeated)) / size,
        "subject_samples": total(subject.count * tally.complete),
        "fresh_change": total(fresh) / size,
        "rests_on_cache": total(tally.provisional & (np.abs(tally.change) > EPSILON)) > 0,
        "worst_change": total(tally.worst_change) / np.maximum(total(tally.worst_complete), 1),
        "best_change": total(tally.best_change) / size,
        "any_worse": total(tally.live & (subject.lowest < reference.highest - EPSILON)) > 0,
        "any_differ": level > EPSILON**2,
    }
    estimates = [
        Estimate(scope=scope, **{name: column.item(at) for name, column in columns.items()})
        for at, scope in enumerate(scopes)
    ]
    for estimate in estimates:
        _test(estimate, evidence, fresh, tally, across_cases)
    return estimates


def _variance_terms(tally: Tally) -> tuple[Floats, Floats, Floats]:
    """For each case: the variance of its change, that of one score, and what quiet may hide."""
    seen, level, quiet = np.zeros((3, len(tally.change)))
    for side in (tally.reference, tally.subject):
        share = tally.live / np.maximum(side.count, 1)
        # A case that disagreed anywhere is taken for noisy until its own samples say otherwise.
        variance = (side.squares + tally.range**2 / 4) * share
        seen += variance * share
        level += variance / 2
        quiet += (tally.range < EPSILON) * share
    return seen, level, quiet


def _test(
    estimate: Estimate, evidence: Evidence, fresh: Floats, tally: Tally, across_cases: bool
) -> None:
    scope = estimate.scope
    members, needed = scope.members, -math.log(scope.alpha)
    if estimate.is_beyond(estimate.worst_change) and estimate.worst_change < estimate.change:
        estimate.worst_reproduced = evidence.log_e_value(members, "worst") >= needed
    if estimate.fresh_change < 0:
        estimate.evidence = evidence.log_e_value(members, "plain")
    if not (estimate.is_beyond(estimate.change) and estimate.is_beyond(estimate.fresh_change)):
        return
    estimate.reproduced = estimate.evidence >= needed
    if estimate.reproduced:
        estimate.confirmed = (
            not across_cases and evidence.log_e_value(members, "unjudged") >= needed
        ) or across_cases_p_value(fresh[members][tally.complete[members]]) <= scope.alpha
