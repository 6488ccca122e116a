"""The histories of all cases as arrays, one entry a case."""

from collections.abc import Sequence

import numpy as np

from gate.records.sample import Score
from gate.verdict.evidence import STAKES, Floats, log_wealth
from gate.verdict.history import History, is_cut_short


class SideTally:
    def __init__(self, columns: Floats) -> None:
        self.count, self.mean, self.squares, self.lowest, self.highest = columns


class Tally:
    def __init__(self, cases: int) -> None:
        self._table = np.zeros((14, cases))
        self.reference, self.subject = SideTally(self._table[:5]), SideTally(self._table[5:10])
        # `missing` counts the subject's samples that were tried and have no result.
        self.missing, self.drawn, self._provisional, self._shared = self._table[10:]
        self.wealth = np.zeros((cases, len(STAKES)))
        self.unjudged_wealth = np.zeros((cases, len(STAKES)))
        self._counted = [0] * cases
        self._derive()

    def update(self, histories: Sequence[History], touched: Sequence[int]) -> None:
        rows, owners = [], []
        differences: list[float] = []
        unjudged: list[float] = []
        for index in touched:
            history = histories[index]
            reference, subject = history.compared()
            missing = sum(1 for s in history.subject if s.fault and not is_cut_short(s))
            state = (missing, len(history.subject), history.provisional, history.shared)
            rows.append((*_moments(reference), *_moments(subject), *state))
            start, self._counted[index] = self._counted[index], len(history.differences)
            differences += history.differences[start:]
            unjudged += history.unjudged_differences[start:]
            owners += [index] * (len(history.differences) - start)
        if rows:
            self._table[:, touched] = np.array(rows).T
        if owners:
            np.add.at(self.wealth, owners, log_wealth(np.array(differences)))
            np.add.at(self.unjudged_wealth, owners, log_wealth(np.array(unjudged)))
        self._derive()

    def _derive(self) -> None:
        reference, subject = self.reference, self.subject
        self.complete = (reference.count > 0) & (subject.count > 0)
        self.provisional = self.complete & (self._provisional > 0)
        self.shared = self._shared > 0
        self.change = np.where(self.complete, subject.mean - reference.mean, 0.0)
        lowest = np.minimum(reference.lowest, subject.lowest)
        highest = np.maximum(reference.highest, subject.highest)
        # How far apart any two of the case's scores lie.
        self.range = np.where(self.complete & ~self.shared, highest - lowest, 0.0)


def _moments(scores: list[Score]) -> tuple[float, float, float, float, float]:
    if not scores:
        return 0, 0, 0, 0, 0
    values = [score.value for score in scores]
    lowest, highest = min(values), max(values)
    if lowest == highest:
        return len(values), lowest, 0, lowest, highest
    mean = sum(values) / len(values)
    return len(values), mean, sum([(value - mean) ** 2 for value in values]), lowest, highest
