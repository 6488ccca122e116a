"""The two tests that can confirm a drop."""

import math
from typing import Literal

import numpy as np

from gate.verdict.tally import Counts, Floats, Ledger, Tally

# "plain": the pairs as scored. "unjudged": without those in which a judge only repeated its view
# of texts that it had seen. "worst": like the last, had the subject's missing samples failed.
Reading = Literal["plain", "unjudged", "worst"]

# Each pair multiplies a bettor's wealth by 1 + stake * (reference - subject). While no case has
# got worse that is at best a fair game, so wealth reaches 1 / alpha with a chance of at most
# alpha, whichever case is drawn next and whenever drawing stops (Ville's inequality).
_STAKES = (0.3, 0.6, 0.9)
# Guesses at the share of cases that got worse.
_SHARES = np.array([0.02, 0.1, 0.5])
SCREENING_WEIGHT = 0.6

# The test across cases adds this many imagined cases of this spread, so that a few cases that
# moved by the same small step do not look certain.
_PRIOR_CASES, _PRIOR_SPREAD = 4, 0.2


def stake_weights(tally: Tally) -> Floats:
    """How much to stake on each case's next pairs: most where the reference is reliable."""
    shortfall = tally.highest - tally.reference.mean
    return np.where(tally.highest > 0, 1 / (1 + (shortfall / 0.2) ** 2), 0.2)


class Evidence:
    """E-values against "no case got worse", for any set of cases."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._wealth: dict[Reading, Floats] = {}

    def log_e_value(self, members: Counts, reading: Reading) -> float:
        if reading not in self._wealth:
            self._wealth[reading] = self._log_wealth(getattr(self._ledger, reading))
        bets = self._wealth[reading][:, members].sum(axis=1)
        # An average of e-values is an e-value.
        return float(np.logaddexp.reduce(bets)) - math.log(len(bets))

    def _log_wealth(self, differences: Floats) -> Floats:
        """One row a bet, one column a case."""
        ledger = self._ledger
        flat = [ledger.total(np.log1p(stake * differences)) for stake in _STAKES]
        weighted = [ledger.total(np.log1p(s * ledger.weight * differences)) for s in _STAKES]
        one_case = np.logaddexp.reduce(flat) - math.log(len(flat))
        some_cases = np.logaddexp(np.log1p(-_SHARES)[:, None], np.log(_SHARES)[:, None] + one_case)
        return np.vstack([some_cases, weighted, flat[-1]])


def across_cases_p_value(changes: Floats) -> float:
    """A one-sided, moderated paired t-test of "the average case did not get worse"."""
    freedom = len(changes) - 1 + _PRIOR_CASES
    squares = float(((changes - changes.mean()) ** 2).sum()) + _PRIOR_CASES * _PRIOR_SPREAD**2
    t = -float(changes.mean()) / math.sqrt(squares / freedom / len(changes))
    return student_tail(t, freedom)


def student_tail(t: float, freedom: int) -> float:
    """P(T > t). Integrated here because importing SciPy costs more than a small run."""
    if t < 0:
        return 1 - student_tail(-t, freedom)
    start = math.atan(t / math.sqrt(freedom))
    angles = np.linspace(start, min(math.pi / 2, start + 10 / math.sqrt(freedom)), 1001)
    scale = math.exp(math.lgamma((freedom + 1) / 2) - math.lgamma(freedom / 2)) / math.sqrt(math.pi)
    return scale * float(np.trapezoid(np.cos(angles) ** (freedom - 1), angles))
