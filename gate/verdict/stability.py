"""Whether the subject is unstable: from run to run, or within cases beside the reference."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from gate.digest import digest
from gate.records.comparison import Terms
from gate.records.finding import Finding
from gate.verdict.history import SCREENING, History, scores_of
from gate.verdict.scopes import EPSILON
from gate.verdict.tally import Counts, Floats, Ledger, Tally
from gate.verdict.wording import sentence
from gate.wording import count, percent, points

RUN_GAP, SPREAD_RATIO = 0.15, 2
_ALPHA, _PERMUTATIONS = 0.005, 1999
# More cases than this add nothing to either test but time and calls.
_MOST_CASES = 200
# Pairs for a first look at the cases that varied, and for the test.
_LOOK, _TEST = 2, 6
# A variance this high, on average, is worth a look whatever the reference seems to do.
_HIGH_VARIANCE = 0.12
_FEWEST_VARYING = 3


class Spread:
    """Compares the sides' variance within cases, on pairs drawn after the suspicion arose."""

    def __init__(self, ledger: Ledger, screened: Tally, terms: Terms) -> None:
        self._ledger, self._terms = ledger, terms
        # Chosen by the scores of both sides together, so that neither side is favoured.
        varied = np.flatnonzero(screened.range > EPSILON if _is_suspect(screened) else [])
        self._watched = varied[:: math.ceil(len(varied) / _MOST_CASES) or 1]
        self._depth = 0

    def deepen(self) -> Counts:
        """The confirming pairs that each case should have by the next round."""
        depth = np.zeros(self._ledger.cases, dtype=np.intp)
        if len(self._watched):
            if not self._depth:
                self._depth = _LOOK
            elif self._depth == _LOOK:
                theirs, ours = _squares(self._scores(_LOOK))
                self._depth = _TEST if ours > SPREAD_RATIO * theirs + EPSILON else _LOOK
            depth[self._watched] = self._depth
        return depth

    def findings(self) -> Iterator[Finding]:
        if not len(self._watched):
            return
        scores = self._scores(_TEST)
        theirs, ours = _squares(scores)
        if ours <= SPREAD_RATIO**2 * theirs + EPSILON:
            return
        shuffled_theirs, shuffled_ours = _squares(_shuffled(scores, self._terms))
        if _is_rare(shuffled_ours - shuffled_theirs, ours - theirs):
            freedom = len(scores) * (_TEST - 1)
            yield Finding(
                kind="unstable",
                level="conditional",
                message=sentence(
                    f"the {self._terms.subject} is unstable: in {count(len(scores), 'case')} that "
                    f"vary, its scores spread by {points(math.sqrt(ours / freedom))} against the "
                    f"{self._terms.reference}'s {points(math.sqrt(theirs / freedom))}"
                ),
                reference=self._terms.reference,
            )

    def _scores(self, pairs: int) -> Floats:
        """One row for each watched case that has them all: the reference's, then the subject's."""
        ledger = self._ledger
        table = np.full((ledger.cases, 2 * pairs), np.nan)
        rows = (ledger.position > SCREENING) & (ledger.position < pairs) & ledger.fresh
        case, position = ledger.case[rows], ledger.position[rows].astype(np.intp)
        table[case, position] = ledger.reference[rows]
        table[case, pairs + position] = ledger.subject[rows]
        watched = table[self._watched]
        return np.asarray(watched[~np.isnan(watched).any(axis=1)])


def _is_suspect(screened: Tally) -> bool:
    reference, subject = screened.reference, screened.subject
    usable = screened.live & (subject.count > 1)
    ours = (subject.squares / np.maximum(subject.count - 1, 1))[usable]
    if (ours > EPSILON).sum() < _FEWEST_VARYING:
        return False
    # One answer has no variance, but its distance from the subject's mean bounds it.
    bound = screened.change[usable] ** 2 - ours / subject.count[usable]
    known = (reference.squares / np.maximum(reference.count - 1, 1))[usable]
    is_known = (reference.count[usable] > 1) & ~screened.provisional[usable]
    if ours.sum() > SPREAD_RATIO * np.where(is_known, known, bound).sum():
        return True
    return bool(ours.mean() > _HIGH_VARIANCE and not is_known.all())


def run_gap_findings(
    histories: Sequence[History], run_scores: Sequence[float], terms: Terms
) -> Iterator[Finding]:
    if len(run_scores) < 2 or max(run_scores) - min(run_scores) <= RUN_GAP + EPSILON:
        return
    by_case = [[score.value for score in scores_of(history.runs)] for history in histories]
    varied = [runs for runs in by_case if len(runs) == len(run_scores) and len(set(runs)) > 1]
    if not varied:
        return
    scores = np.array(varied[:: math.ceil(len(varied) / _MOST_CASES)])
    gaps = np.ptp(_shuffled(scores, terms).sum(axis=1), axis=1)
    if _is_rare(gaps, np.ptp(scores.sum(axis=0))):
        lowest, highest = min(run_scores), max(run_scores)
        yield Finding(
            kind="unstable",
            level="conditional",
            message=sentence(
                f"the {terms.subject} is unstable: its full runs differ by "
                f"{points(highest - lowest)}, from {percent(lowest)} to {percent(highest)}"
            ),
        )


def _squares(scores: Floats) -> tuple[Floats, Floats]:
    """Each side's sum of squares within cases, for a table or a stack of tables."""
    theirs, ours = (
        ((side - side.mean(axis=-1, keepdims=True)) ** 2).sum(axis=(-2, -1))
        for side in np.split(scores, 2, axis=-1)
    )
    return theirs, ours


def _shuffled(scores: Floats, terms: Terms) -> Floats:
    """A stack of tables, each with every case's scores in a random order."""
    generator = np.random.default_rng(int(digest(terms.seed), 16))
    return generator.permuted(np.broadcast_to(scores, (_PERMUTATIONS, *scores.shape)), axis=2)


def _is_rare(shuffled: Floats, observed: Floats) -> bool:
    return bool(((shuffled >= observed - EPSILON).sum() + 1) / (_PERMUTATIONS + 1) <= _ALPHA)
