"""How well two raters agree on pass and fail, with 95% intervals."""

import math
import random
from collections.abc import Sequence

from gate.records.base import Record

_Z = 1.959964
_DRAWS = 10_000


class Estimate(Record):
    value: float
    low: float
    high: float


class Rate(Estimate):
    count: int
    total: int


def rate(count: int, total: int) -> Rate | None:
    """Wilson's interval, which stays honest at 0% and 100%."""
    if not total:
        return None
    share, pull = count / total, _Z**2 / total
    centre = (share + pull / 2) / (1 + pull)
    reach = _Z * math.sqrt(share * (1 - share) / total + pull / (4 * total)) / (1 + pull)
    low, high = max(min(centre - reach, share), 0), min(max(centre + reach, share), 1)
    return Rate(value=share, low=low, high=high, count=count, total=total)


def kappa(both_pass: int, false_fail: int, false_pass: int, both_fail: int) -> Estimate | None:
    """Cohen's kappa; None unless people gave both labels.

    The interval is the Jeffreys posterior's. A bootstrap would call ten agreements certainty.
    """
    if not (both_pass + false_fail and false_pass + both_fail):
        return None
    table = (both_pass, false_fail, false_pass, both_fail)
    draw = random.Random(0).gammavariate
    drawn = sorted(_kappa([draw(count + 0.5, 1) for count in table]) for _ in range(_DRAWS))
    value, tail = _kappa(table), _DRAWS // 40
    return Estimate(value=value, low=min(drawn[tail], value), high=max(drawn[-tail - 1], value))


def _kappa(table: Sequence[float]) -> float:
    a, b, c, d = table
    return 2 * (a * d - b * c) / ((a + b) * (b + d) + (a + c) * (c + d))
