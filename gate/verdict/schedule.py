"""Which scopes are still undecided, and which of their cases to ask again."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gate.records.policy import Mode
from gate.verdict.estimate import Estimate, estimate_scopes
from gate.verdict.evidence import Evidence
from gate.verdict.history import SCREENING
from gate.verdict.scopes import EPSILON, Scope
from gate.verdict.tally import Counts, Floats, Ledger, Tally


class Effort(NamedTuple):
    reference_runs: int
    # The budget: pairs a case on average, the full runs included.
    pairs: int
    # A scope stays open while a drop of `thresholds` is within `errors` standard errors.
    thresholds: float
    errors: float


EFFORTS: dict[Mode, Effort] = {
    "quick": Effort(1, 12, 2.0, 1.5),
    "standard": Effort(3, 14, 1.75, 1.75),
    "full": Effort(5, 20, 1.5, 2.0),
}

# Pairs for each case of an open scope, turn by turn. Late turns are long, so that a small
# category can use the budget that the others left without many round trips.
_NOISY_PAIRS = (2, 2, 2, 3, 3, 6, 16, 48, 128)
_QUIET_PAIRS = (0, 1, 1, 1, 2, 2, 3, 4, 8)
_EVEN_PAIRS = (1, 1, 2, 2, 3, 4, 4, 4, 4)
MOST_ROUNDS = len(_NOISY_PAIRS)
_CLEAR_ERRORS = 1.5
# Evidence, as a log, from which a drop is likely enough to ask the quiet cases at once.
_PROMISING = 0.3


class Schedule:
    """Keeps how far each scope has been sampled, which the estimates of large ones depend on."""

    def __init__(self, scopes: Sequence[Scope], mode: Mode, *, across_cases: bool) -> None:
        self._categories, self._whole = scopes[:-1], scopes[-1]
        self._effort, self._across_cases = EFFORTS[mode], across_cases
        self._turns = dict.fromkeys(scopes, 0)
        # How many confirming pairs every case of a large scope has been asked for.
        self._depths = {scope: 0 for scope in scopes if scope.is_large}

    def estimates(self, ledger: Ledger, tally: Tally) -> list[Estimate]:
        """One for each category, then the whole suite's."""
        evidence = Evidence(ledger)
        return [
            estimate
            for scopes in (self._categories, [self._whole])
            for estimate in estimate_scopes(
                self._even_tally(ledger, scopes) or tally,
                scopes,
                evidence,
                across_cases=self._across_cases,
            )
        ]

    def _even_tally(self, ledger: Ledger, scopes: Sequence[Scope]) -> Tally | None:
        large = [scope for scope in scopes if scope in self._depths]
        if not large:
            return None
        depth: Floats = np.full(ledger.cases, np.inf)
        for scope in large:
            depth[scope.members] = self._depths[scope]
        # A case that screening left without a pair needs all that came later.
        for scores in (ledger.reference, ledger.subject):
            depth[ledger.total((ledger.position == SCREENING) & ~np.isnan(scores)) == 0] = np.inf
        return Tally(ledger, depth)

    @property
    def turns_taken(self) -> int:
        return sum(self._turns.values())

    def cover_all(self, depth: int) -> None:
        """Note that every case is being asked for this many pairs, for whatever reason."""
        self._depths = {scope: max(depth, old) for scope, old in self._depths.items()}

    def advance(self, estimates: Sequence[Estimate], tally: Tally, drawn: Counts) -> Counts:
        """Take a turn in every open scope. Gives the pairs that each case should have after it."""
        wanted = drawn.copy()
        failed = any(estimate.confirmed and _is_clear(estimate) for estimate in estimates)
        for estimate in estimates:
            if self._is_open(estimate, tally, failed):
                members = estimate.scope.members
                wanted[members] = np.maximum(
                    wanted[members], self._take_turn(estimate, tally, drawn[members])
                )
        return wanted

    def _is_open(self, estimate: Estimate, tally: Tally, failed: bool) -> bool:
        scope = estimate.scope
        if self._turns[scope] >= MOST_ROUNDS:
            return False
        if estimate.rests_on_cache and estimate.status != "held" and not estimate.confirmed:
            return True
        if estimate.reproduced:
            # More pairs cannot sway the test across cases, so a clear drop is settled either way.
            return not (failed or _is_clear(estimate))
        if failed:
            # The verdict stands; only a category that plainly broke as well is worth naming.
            plain = estimate.is_beyond(estimate.change + _CLEAR_ERRORS * estimate.error)
            return scope.category is not None and (plain or _flips_explain(estimate, tally))
        if estimate.is_beyond(estimate.change):
            return True
        # More pairs can outweigh a stray fault, but not a case that never gets an answer.
        if estimate.hangs_on_missing and (tally.missing * tally.live)[scope.members].any():
            return not (estimate.worst_reproduced and _is_clear(estimate, estimate.worst_change))
        lowest = estimate.change - self._effort.errors * estimate.error
        return estimate.any_worse and lowest < -_drop_to_rule_out(scope, self._effort)

    def _take_turn(self, estimate: Estimate, tally: Tally, drawn: Counts) -> Counts:
        scope, members = estimate.scope, estimate.scope.members
        turn = self._turns[scope]
        self._turns[scope] += 1
        broke = tally.broke[members]
        if scope in self._depths:
            depth = self._depths[scope] + _EVEN_PAIRS[turn]
            if scope.category is None:
                self.cover_all(depth)
            self._depths[scope] = depth
            return np.maximum(depth, drawn + broke * _NOISY_PAIRS[turn])
        noisy = (tally.range[members] > EPSILON) | (tally.missing[members] > 0)
        # Where cases that keep on failing explain the drop, the rest can wait.
        explained = turn <= 2 and _flips_explain(estimate, tally)
        quiet = 0 if explained else max(_QUIET_PAIRS[turn], estimate.evidence > _PROMISING)
        # Where neither side ever scored, little is left to lose.
        floored = tally.highest[members] == 0
        pairs = np.where(floored, min(quiet, turn % 3 // 2), quiet)
        pairs = np.where(noisy, _NOISY_PAIRS[turn], pairs)
        return np.asarray(drawn + pairs + (2 * broke if explained and turn else 0), dtype=np.intp)


def _drop_to_rule_out(scope: Scope, effort: Effort) -> float:
    """A pass should rule this much out. In a tiny scope no budget could rule out less."""
    reach = effort.thresholds * max(scope.threshold, 0.75 / len(scope.members))
    return max(reach, scope.threshold + 0.025 * (effort.thresholds - 1))


def _flips_explain(estimate: Estimate, tally: Tally) -> bool:
    """Whether the cases that went from one extreme to the other pass the threshold alone."""
    members = estimate.scope.members
    flipped = members[tally.broke[members] | tally.mended[members]]
    return estimate.is_beyond(tally.change[flipped].sum() / len(members))


def _is_clear(estimate: Estimate, change: float | None = None) -> bool:
    """Whether the drop is too large to be a slight one that noise has pushed over the line."""
    highest = (estimate.change if change is None else change) + _CLEAR_ERRORS * estimate.error
    return highest < -estimate.scope.threshold / 2
