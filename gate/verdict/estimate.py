"""How much each scope changed, and how sure that is."""

import math
from dataclasses import dataclass

import numpy as np

from gate.verdict.evidence import Floats, across_cases_p_value, log_e_value
from gate.verdict.scopes import EPSILON, Scope
from gate.verdict.tally import Tally

CONFIDENCE = 0.95
_INTERVAL_ERRORS = 2.2
# A case that has never disagreed may still do so. This is the least variance that it is given.
QUIET_VARIANCE = 0.02


@dataclass(frozen=True, slots=True, kw_only=True)
class Estimate:
    scope: Scope
    # The cases that both sides answered.
    cases: int
    change: float
    error: float
    # Leaves out whatever rests on an earlier run's baseline.
    fresh_change: float
    # Had the subject's missing samples failed.
    worst_change: float
    # Some answer scored less than some answer of the reference to the same case.
    any_worse: bool
    # The drop comes back when we ask again.
    reproduced: bool
    # It also passed the test across cases, where that is called for.
    confirmed: bool

    @property
    def beyond(self) -> bool:
        return self.fresh_change < -self.scope.threshold - EPSILON

    @property
    def hangs_on_missing(self) -> bool:
        """Whether the subject's missing samples could be hiding a regression."""
        limit = -self.scope.threshold - EPSILON
        return not self.confirmed and self.worst_change < min(limit, self.change - EPSILON)

    @property
    def interval(self) -> tuple[float, float]:
        margin = _INTERVAL_ERRORS * self.error
        return max(-1.0, self.change - margin), min(1.0, self.change + margin)


def estimate_scopes(tally: Tally, scopes: list[Scope], *, across_cases: bool) -> list[Estimate]:
    reference, subject = tally.reference, tally.subject
    fresh = np.where(tally.provisional, 0.0, tally.change)
    tried = subject.count + tally.missing
    at_stake = (reference.count > 0) & (tried > 0)
    worst = subject.mean * subject.count / np.maximum(tried, 1) - reference.mean
    worst = np.where(tally.complete, tally.change, 0.0) + np.where(
        at_stake & ~tally.shared, worst - tally.change, 0.0
    )
    any_worse = tally.complete & ~tally.shared & (subject.lowest < reference.highest - EPSILON)
    columns = np.stack(
        [tally.complete, tally.change, case_variances(tally), fresh, at_stake, worst, any_worse]
    )
    estimates = []
    for scope in scopes:
        totals = columns[:, scope.members].sum(axis=1).tolist()
        cases, change, variance, fresh_total, staked, worst_total, worse = totals
        divisor = max(cases, 1)
        reproduced = confirmed = False
        if fresh_total / divisor < -scope.threshold - EPSILON:
            reproduced, confirmed = _confirm(tally, scope, fresh, across_cases)
        estimates.append(
            Estimate(
                scope=scope,
                cases=int(cases),
                change=change / divisor,
                error=math.sqrt(variance) / divisor,
                fresh_change=fresh_total / divisor,
                worst_change=worst_total / max(staked, 1),
                any_worse=worse > 0,
                reproduced=reproduced,
                confirmed=confirmed,
            )
        )
    return estimates


def _confirm(tally: Tally, scope: Scope, fresh: Floats, across_cases: bool) -> tuple[bool, bool]:
    needed = -math.log(scope.alpha)
    if log_e_value(tally.wealth[scope.members]) < needed:
        return False, False
    if not across_cases and log_e_value(tally.unjudged_wealth[scope.members]) >= needed:
        return True, True
    changes = fresh[scope.members][tally.complete[scope.members]]
    return True, across_cases_p_value(changes) <= scope.alpha


def case_variances(tally: Tally) -> Floats:
    """The variance of each case's change."""
    variances = np.zeros(len(tally.change))
    for side in (tally.reference, tally.subject):
        count = np.maximum(side.count, 1)
        # A case that disagreed anywhere is taken for noisy until its own samples say otherwise.
        variances += ((side.squares + tally.range**2 / 4) / count + QUIET_VARIANCE / 2) / count
    return np.where(tally.complete & ~tally.shared, variances, 0.0)
