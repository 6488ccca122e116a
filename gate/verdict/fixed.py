"""Decide from samples that were drawn elsewhere, where no more can be asked for."""

from collections.abc import Iterable, Sequence

from gate.records.case import Case
from gate.records.comparison import Comparison, ScopeChange, Terms
from gate.records.finding import Finding
from gate.records.policy import Policy
from gate.records.sample import Sample
from gate.verdict.trial import Trial

# The share of its interval's half-width, about 1.3 standard errors, by which a drop must stand out.
_STANDS_OUT = 0.6


def decide_fixed(
    cases: Sequence[Case], policy: Policy, terms: Terms, samples: Iterable[Sample]
) -> Comparison:
    """Samples are full runs, any number for each case and side; equal repeats form the pairs.

    A trial samples on until noise falls back inside a threshold. That cannot be done here, so a
    drop that is beyond its threshold but within noise is only a remark.
    """
    trial = Trial(cases, policy, terms)
    trial.add(sorted(samples, key=lambda sample: sample.draw.repeat))
    comparison = trial.conclude()
    scopes = (*comparison.categories, comparison.overall)
    noise = {scope.category for scope in scopes if _is_noise(scope)}

    def soften(finding: Finding) -> Finding:
        if finding.kind != "unconfirmed_drop" or finding.category not in noise:
            return finding
        return finding.model_copy(update={"level": "remark"})

    return comparison.model_copy(update={"findings": tuple(map(soften, comparison.findings))})


def _is_noise(scope: ScopeChange) -> bool:
    if scope.status != "unconfirmed" or scope.change is None or scope.interval is None:
        return False
    return -scope.change < min(0.25, _STANDS_OUT * (scope.interval[1] - scope.change))
