"""What a comparison found broken, as cases that blame can ask again."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from statistics import fmean

import numpy as np

from gate.records.case import Case
from gate.records.comparison import Comparison, ScopeChange
from gate.records.finding import Finding
from gate.records.policy import Policy
from gate.records.sample import Sample, Score
from gate.verdict.red_lines import crosses_red_line
from gate.workflows.blame.rates import estimate_rates

_DROPS = ("regression", "worse_than_none")
_BREACHES = ("red_line", "unsupported_claim")
# A case that loses less than this tells too little to be worth a call.
_LEAST_LOSS = 0.03


def harms(comparison: Comparison) -> list[Finding]:
    """The confirmed drops and newly crossed red lines."""
    return [
        finding
        for finding in comparison.findings
        if finding.level == "fail"
        and comparison.terms.reference
        and (finding.kind in _DROPS or (finding.kind in _BREACHES and finding.inherited is False))
    ]


@dataclass(frozen=True)
class Symptom:
    # None for the red lines.
    scope: ScopeChange | None
    # Indexes into `Symptoms.cases`, the most harmed first.
    suspects: list[int]


class Symptoms:
    def __init__(
        self,
        cases: Sequence[Case],
        policy: Policy,
        comparison: Comparison,
        samples: Sequence[Sample],
    ) -> None:
        findings, terms = harms(comparison), comparison.terms
        self._policy = policy
        self._breached = {id_ for f in findings if f.kind in _BREACHES for id_ in f.case_ids}
        fallen = {finding.category for finding in findings if finding.kind in _DROPS}
        self.cases = [c for c in cases if c.id in self._breached or {None, c.category} & fallen]
        scores: dict[tuple[str | None, str], list[Score]] = defaultdict(list)
        for sample in samples:
            if sample.score:
                scores[sample.draw.variant, sample.draw.case_id].append(sample.score)
        sides = [(scores[terms.reference, c.id], scores[terms.subject, c.id]) for c in self.cases]
        # A graded score counts as good on the reference's side of the gap between the two means.
        self._cuts = [
            fmean([fmean(score.value for score in side) for side in both if side] or [0])
            for both in sides
        ]
        counts = [
            [count for side in both for count in self._count(index, side)]
            for index, both in enumerate(sides)
        ]
        self.rates = estimate_rates(np.array(counts))
        self._steps = np.array([self._step(i, [*a, *b]) for i, (a, b) in enumerate(sides)])
        self.each = [
            Symptom(scope, self._ranked([scope.category in (None, c.category) for c in self.cases]))
            for scope in (*comparison.categories, comparison.overall)
            if scope.category in fallen
        ]
        if self._breached:
            breached = self._ranked([case.id in self._breached for case in self.cases])
            self.each.insert(0, Symptom(None, breached))

    def is_good(self, index: int, score: Score) -> bool:
        case = self.cases[index]
        if case.id in self._breached:
            return not crosses_red_line(case, score, self._policy)
        return score.value > 0 and score.value >= self._cuts[index] - 1e-9

    def suspects(self) -> list[int]:
        """Taken from each symptom in turn, so that a long one does not crowd out the rest."""
        turns = zip_longest(*(symptom.suspects for symptom in self.each))
        return list(dict.fromkeys(index for turn in turns for index in turn if index is not None))

    def _ranked(self, among: Sequence[bool]) -> list[int]:
        """By points lost, so that a judge's jitter does not pass for harm beside a real break."""
        lost = self.rates.loss * self._steps * among
        least = _LEAST_LOSS * self._steps[lost.argmax()]
        return [int(index) for index in np.argsort(-lost) if lost[index] > least]

    def _step(self, index: int, scores: Sequence[Score]) -> float:
        """How far the case's bad answers score below its good ones."""
        if self.cases[index].id in self._breached:
            return 1.0
        good = [score.value for score in scores if self.is_good(index, score)]
        bad = [score.value for score in scores if not self.is_good(index, score)]
        if good and bad:
            return fmean(good) - fmean(bad)
        # A case with no contrast yet is a suspect only if it can fall all the way.
        return 0.0 if self.cases[index].criteria else 1.0

    def _count(self, index: int, scores: Sequence[Score]) -> tuple[int, int]:
        good = sum(self.is_good(index, score) for score in scores)
        return good, len(scores) - good
