"""How often each case goes well with and without the harm, from the gate's own samples."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_HEALTHY = np.linspace(0.02, 0.98, 9)[:, None]
_SHARE_LEFT = np.linspace(0.02, 1, 6)[None, :]
_FITTING_ROUNDS = 20
# Even an innocent edit sways a real model now and then.
_SUREST = 0.97


@dataclass(frozen=True)
class Rates:
    healthy: Floats
    harmed: Floats

    @property
    def loss(self) -> Floats:
        return self.healthy - self.harmed

    def of(self, cases: list[int]) -> "Rates":
        return Rates(self.healthy[cases], self.harmed[cases])


def estimate_rates(counts: NDArray[np.int64]) -> Rates:
    """One row a case: good and bad answers of the reference, then of the candidate.

    A case has few samples, so it borrows from the others: the spread of healthy rates and of the
    share that the harm leaves are fitted over all cases (empirical Bayes).
    """
    distinct, row_of, cases_like = np.unique(
        counts, axis=0, return_inverse=True, return_counts=True
    )
    harmed = _HEALTHY * _SHARE_LEFT
    chances = np.stack(np.broadcast_arrays(_HEALTHY, 1 - _HEALTHY, harmed, 1 - harmed))
    log_likelihood = np.tensordot(distinct, np.log(chances), axes=1)
    likelihood = np.exp(log_likelihood - log_likelihood.max(axis=(1, 2), keepdims=True))
    prior = np.ones_like(harmed)
    for _ in range(_FITTING_ROUNDS):
        belief = likelihood * prior
        belief /= belief.sum(axis=(1, 2), keepdims=True)
        seen = np.tensordot(cases_like, belief, axes=1)
        prior = np.outer(seen.sum(axis=1) + 0.2, seen.sum(axis=0) + 0.2)
    healthy_rates, harmed_rates = (
        (belief * rate).sum(axis=(1, 2))[row_of].clip(1 - _SUREST, _SUREST)
        for rate in (_HEALTHY, harmed)
    )
    return Rates(healthy_rates, harmed_rates)
