"""The parts of a suite that have a threshold: each category, and the whole."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gate.records.case import Case
from gate.records.policy import Thresholds
from gate.verdict.tally import Counts

# The chance, for a whole suite, of confirming a drop when no case got worse.
FALSE_ALARMS = 0.01
# Rounding must not push a drop that is exactly at a threshold beyond it.
EPSILON = 1e-9


@dataclass(frozen=True, slots=True, eq=False)
class Scope:
    # None for the whole suite.
    category: str | None
    members: Counts
    threshold: float
    alpha: float

    @property
    def is_large(self) -> bool:
        """Whether noise is small beside the threshold: from 40 cases at 5 points, 250 at 2.

        Asking the noisy cases more often pulls an estimate towards zero. In a small scope that
        is lost in the noise; a large one is estimated from equally many pairs of every case.
        """
        return len(self.members) * max(self.threshold, 0.02) ** 2 >= 0.1 - EPSILON

    def least_confirmed(self, change: float, errors: float) -> float:
        """The end nearest zero of a confirmed drop's interval, `errors` standard errors wide.

        Margins allow for noise that was never seen. A drop that passed a test at `alpha` lies so
        many standard errors from zero that its own size bounds the error as well.
        """
        return change * (1 - errors / math.sqrt(-2 * math.log(self.alpha)))


def established(cases: Sequence[Case]) -> list[int]:
    """The cases that count for the whole suite. Adding easy ones must not offset a drop."""
    return [index for index, case in enumerate(cases) if not case.added] or [*range(len(cases))]


def make_scopes(cases: Sequence[Case], thresholds: Thresholds) -> list[Scope]:
    """The categories in the order of the dataset, then the whole suite."""
    members: dict[str, list[int]] = {}
    for index, case in enumerate(cases):
        members.setdefault(case.category, []).append(index)
    # A lone category and the whole suite are one test, so they need not split the budget.
    half = FALSE_ALARMS if len(members) == 1 else FALSE_ALARMS / 2
    return [
        *(
            Scope(name, np.array(indices), thresholds.of(name), half / len(members))
            for name, indices in members.items()
        ),
        Scope(None, np.array(established(cases), dtype=np.intp), thresholds.overall, half),
    ]
