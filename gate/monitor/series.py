"""Scores as columns: the overall score and each criterion's."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from gate.records.monitor_history import Baseline, Point, Statistics

# The overall score's column has no name.
Column = str | None


def mean(values: Sequence[float]) -> float:
    return sum(values) / len(values)


def deviation(values: Sequence[float]) -> float:
    if len(values) < 2:
        return 0.0
    return math.dist(values, [mean(values)] * len(values)) / math.sqrt(len(values) - 1)


def column(points: Iterable[Point], name: Column) -> list[float]:
    """A failed rule spares the judge, so not every point has every criterion."""
    if name is None:
        return [point.score for point in points]
    return [point.criteria[name] for point in points if name in point.criteria]


def columns(points: Sequence[Point]) -> dict[Column, list[float]]:
    names = dict.fromkeys(name for point in points for name in point.criteria)
    return {name: column(points, name) for name in (None, *names)}


def summarize(points: Sequence[Point]) -> Baseline:
    found = columns(points)
    return Baseline(
        overall=_statistics(found[None]),
        criteria={name: _statistics(values) for name, values in found.items() if name is not None},
    )


def _statistics(values: Sequence[float]) -> Statistics:
    p5, p25, p50, p75, p95 = np.percentile(values, [5, 25, 50, 75, 95]).tolist()
    return Statistics(
        count=len(values),
        mean=mean(values),
        deviation=deviation(values),
        p5=p5,
        p25=p25,
        p50=p50,
        p75=p75,
        p95=p95,
    )
