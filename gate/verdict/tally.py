"""All pairs as columns, and their sums for each case."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from gate.verdict.history import SCREENING, Row

Floats = NDArray[np.float64]
Counts = NDArray[np.intp]
Flags = NDArray[np.bool_]


class Ledger:
    """Every row so far, as one array for each field of `Row`."""

    def __init__(self, cases: int) -> None:
        self.cases = cases
        self.shared = np.zeros(cases, dtype=np.bool_)
        self._columns = np.zeros((len(Row._fields) + 1, 0))
        self.extend([], np.zeros(cases))

    def extend(self, rows: Sequence[Row], weights: Floats) -> None:
        """Add a round's rows, each with the weight that its case had before the round."""
        fields = np.fromiter(chain.from_iterable(rows), float).reshape(-1, len(Row._fields)).T
        new = np.vstack([fields, weights[fields[0].astype(np.intp)]])
        self._columns = columns = np.hstack([self._columns, new])
        self.case: Counts = columns[0].astype(np.intp)
        self.position, self.reference, self.subject = columns[1:4]
        self.reference_passed, self.subject_passed = columns[4:6] > 0
        self.missing, self.reference_missing, self.fresh, self.vouches = columns[6:10] > 0
        self.plain, self.unjudged, self.worst, self.weight = columns[10:]

    def total(self, values: Floats | Flags) -> Floats:
        """The sum of a column for each case."""
        return np.bincount(self.case, values, self.cases).astype(np.float64, copy=False)


class Side:
    """One side's scores in the chosen rows, for each case."""

    def __init__(self, ledger: Ledger, scores: Floats, passed: Flags, chosen: Flags) -> None:
        chosen = chosen & ~np.isnan(scores)
        case, values, cases = ledger.case[chosen], scores[chosen], ledger.cases
        self.count = np.bincount(case, minlength=cases)
        self.passes = np.bincount(case[passed[chosen]], minlength=cases)
        self.mean = np.bincount(case, values, cases) / np.maximum(self.count, 1)
        self.squares = np.bincount(case, (values - self.mean[case]) ** 2, cases)
        self.lowest, self.highest = np.ones(cases), np.zeros(cases)
        np.minimum.at(self.lowest, case, values)
        np.maximum.at(self.highest, case, values)


class Tally:
    """Both sides of each case, from its full runs and its first `depth` confirming pairs."""

    def __init__(self, ledger: Ledger, depth: Floats | float = np.inf) -> None:
        reached = ledger.position < (depth if isinstance(depth, float) else depth[ledger.case])
        fresh = reached & ledger.fresh
        refreshed = (ledger.total(fresh & ~np.isnan(ledger.reference)) > 0) & (
            ledger.total(fresh & ~np.isnan(ledger.subject)) > 0
        )
        # Cached samples stand in only until the case has been asked side by side.
        chosen = fresh | (reached & ~refreshed[ledger.case])
        self.reference = reference = Side(ledger, ledger.reference, ledger.reference_passed, chosen)
        recent = (ledger.position == SCREENING) & (ledger.total(ledger.vouches) > 0)[ledger.case]
        self.subject = subject = Side(
            ledger, ledger.subject, ledger.subject_passed, chosen | recent
        )
        self.missing = ledger.total(reached & ledger.missing)
        self.complete: Flags = (reference.count > 0) & (subject.count > 0)
        self.provisional: Flags = self.complete & ~refreshed
        # The cases whose sides can differ.
        self.live: Flags = self.complete & ~ledger.shared
        self.change: Floats = (subject.mean - reference.mean) * self.live
        self.highest: Floats = np.maximum(reference.highest, subject.highest)
        # How far apart any two of the case's scores lie.
        self.range: Floats = (
            self.highest - np.minimum(reference.lowest, subject.lowest)
        ) * self.live
        # Always passing on one side, and always failing on the other.
        self.broke: Flags = (
            self.live & (reference.passes == reference.count) & (subject.passes == 0)
        )
        self.mended: Flags = self.live & (reference.passes == 0) & (subject.passes == subject.count)
        # A judge has scored the same two texts differently more than once.
        self.repeated: Flags = ledger.total(ledger.plain != ledger.unjudged) > 0
        at_stake = (reference.count > 0) & (self.missing > 0) & ~ledger.shared
        worst = subject.mean * subject.count / np.maximum(subject.count + self.missing, 1)
        # The change, had the subject's missing samples failed.
        self.worst_change: Floats = np.where(at_stake, worst - reference.mean, self.change)
        self.worst_complete: Flags = self.complete | at_stake
        lost = ledger.total(reached & ledger.reference_missing)
        # The change, had the reference's missing samples failed.
        self.best_change: Floats = self.change + self.live * reference.mean * lost / np.maximum(
            reference.count + lost, 1
        )
