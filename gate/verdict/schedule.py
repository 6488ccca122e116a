"""Which cases to ask again, and when to stop."""

import numpy as np
from numpy.typing import NDArray

from gate.records.policy import Mode
from gate.verdict.estimate import Estimate
from gate.verdict.scopes import EPSILON
from gate.verdict.tally import Tally

PAIRS_PER_CASE: dict[Mode, int] = {"quick": 12, "standard": 14, "full": 20}
MOST_ROUNDS = 12


def is_clear_drop(estimate: Estimate) -> bool:
    return (
        estimate.confirmed
        and estimate.change + 1.5 * estimate.error < -estimate.scope.threshold / 2
    )


def pairs_wanted(
    tally: Tally, estimates: list[Estimate], mode: Mode, turn: int
) -> NDArray[np.intp]:
    wanted = np.zeros(len(tally.change), dtype=np.intp)
    failed = any(is_clear_drop(estimate) for estimate in estimates)
    for estimate in estimates:
        limit = estimate.scope.threshold
        if is_clear_drop(estimate) or not estimate.any_worse:
            continue
        if failed:
            undecided = estimate.change + estimate.error < -limit
        else:
            undecided = (
                estimate.worst_change < -limit - EPSILON
                or estimate.change - 1.5 * estimate.error < -2 * limit
            )
        if undecided:
            members = estimate.scope.members
            wanted[members] = np.where(tally.range[members] > 0, 2 + turn // 2, turn % 2)
    return np.where(tally.complete & ~tally.shared, wanted, 0)
