"""What a comparison may cost, and what it can detect, before any call is made."""

import math
from collections.abc import Sequence

from gate.records.case import Case
from gate.records.comparison import Terms
from gate.records.policy import FULL_RUNS, Mode, Policy
from gate.verdict.floors import MOST_FLOOR_RUNS
from gate.verdict.schedule import EFFORTS
from gate.verdict.trial import has_reference

_NOISE: dict[Mode, float] = {"quick": 1.0, "standard": 0.8, "full": 0.6}


def call_range(cases: Sequence[Case], policy: Policy, terms: Terms) -> tuple[int, int]:
    """The fewest and the most answers, with nothing cached and no fault."""
    effort = EFFORTS[terms.mode]
    compared = sum(has_reference(case, terms) for case in cases)
    fewest = FULL_RUNS[terms.mode] * len(cases) + effort.reference_runs * compared
    if compared:
        return fewest, 2 * effort.pairs * len(cases)
    has_floor = terms.primary and (policy.risk is not None or policy.floor is not None)
    return fewest, fewest + has_floor * MOST_FLOOR_RUNS * len(cases)


def detectable_drop(cases_in_scope: int, threshold: float, mode: Mode, categories: int) -> float:
    """The drop, spread over all cases of a scope, that fails at least nine runs in ten.

    A fit to simulations of a flaky model. Cases that break for good are caught at smaller drops.
    """
    cases = max(cases_in_scope, 1)
    # More categories leave each a smaller share of the false alarms, and so need more evidence.
    strictness = math.log(200 * max(categories, 1)) / math.log(1000)
    noise = 0.3 / math.sqrt(cases) + 0.8 * strictness / cases
    return min(1.0, threshold + _NOISE[mode] * noise)
