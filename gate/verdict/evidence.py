"""The two tests that can confirm a drop."""

import math

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

# Each pair multiplies a bettor's wealth by 1 + stake * (reference - subject). While no case has
# got worse that is at best a fair game, so wealth reaches 1 / alpha with a chance of at most
# alpha, whichever case is drawn next and whenever drawing stops (Ville's inequality).
STAKES = np.array([0.2, 0.4, 0.6, 0.8, 0.95])
# Guesses at the share of cases that got worse.
_SHARES = np.array([0.01, 0.05, 0.2, 0.6])

# The test across cases adds this many imagined cases of this spread, so that a few cases that
# moved by the same small step do not look certain.
_PRIOR_CASES, _PRIOR_SPREAD = 4, 0.2


def log_wealth(differences: Floats) -> Floats:
    """What each pair adds to the log of wealth: one row a pair, one column a stake."""
    return np.log1p(differences[:, None] * STAKES)


def log_e_value(wealth: Floats) -> float:
    """Evidence against "no case got worse", from each case's log wealth at each stake."""
    each_case = np.exp(wealth).mean(axis=1)
    some_cases = np.log1p(_SHARES[:, None] * (each_case - 1)).sum(axis=1)
    all_cases = wealth.sum(axis=0)
    # An average of e-values is an e-value.
    bets = np.concatenate([some_cases - math.log(len(_SHARES)), all_cases - math.log(len(STAKES))])
    return float(np.logaddexp.reduce(bets)) - math.log(2)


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
