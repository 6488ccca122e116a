"""The drift rules. A rule fires only when it is broken and noise is no likely reason."""

import math
from collections.abc import Mapping, Sequence

from gate.monitor.series import Column, column, deviation, mean
from gate.monitor.significance import chance_of_drop, chance_of_spread
from gate.records.monitor import DriftRules
from gate.records.monitor_history import Point, Severity, Signal

# How a suite's one noise budget is shared out. The criteria divide their share among them.
_SCORE_SHARE, _SPREAD_SHARE, _CRITERIA_SHARE, _VERSION_SHARE = 0.55, 0.15, 0.2, 0.1
# The budget is spread over a month of at least this many scores a day.
_USUAL_PACE = 20
# Twice nothing is no instability: a baseline counts as varying by at least a point.
_LEAST_DEVIATION = 0.01
_ROUNDING = 1e-9

Reference = Mapping[Column, Sequence[float]]


def find_signals(
    reference: Reference, window: Sequence[Point], rules: DriftRules, scores_a_day: int
) -> tuple[Signal, ...]:
    allowance = rules.noise_budget / _looks_a_month(rules, scores_a_day)
    scores = column(window, None)
    found = [
        _drop(reference[None], scores, None, rules, allowance * _SCORE_SHARE),
        _instability(reference[None], scores, rules, allowance * _SPREAD_SHARE),
    ]
    criteria = [name for name in reference if name is not None and rules.watch_criteria]
    for name in criteria:
        share = allowance * _CRITERIA_SHARE / len(criteria)
        found.append(_drop(reference[name], column(window, name), name, rules, share))
    return tuple(signal for signal in found if signal)


def has_cleared(
    signal: Signal, reference: Reference, window: Sequence[Point], rules: DriftRules
) -> bool:
    """Back within half of its rule: a score that hovers at the line must not flap."""
    recent = column(window, signal.criterion)
    if len(recent) < rules.min_scores:
        return False
    if signal.kind == "instability":
        return is_steady(reference[None], recent, rules)
    return signal.baseline - mean(recent) <= rules.warning / 2


def is_steady(earlier: Sequence[float], recent: Sequence[float], rules: DriftRules) -> bool:
    """Less than half of the way to instability."""
    return deviation(recent) <= _usual_deviation(earlier) * (1 + rules.instability) / 2


def versions_differ(old: Sequence[float], new: Sequence[float], rules: DriftRules) -> bool:
    higher, lower = (old, new) if mean(old) > mean(new) else (new, old)
    return chance_of_drop(higher, lower) <= rules.noise_budget * _VERSION_SHARE


def severity_of(drop: float, rules: DriftRules) -> Severity | None:
    if drop >= rules.critical - _ROUNDING:
        return "critical"
    return "warning" if drop >= rules.warning - _ROUNDING else None


def _looks_a_month(rules: DriftRules, scores_a_day: int) -> float:
    # Every score is a look, but neighbouring windows overlap, so false alarms come in runs: of
    # about three for a window of 30. benchmarks/drift.py measures the rate that results.
    run_length = max(1.0, math.sqrt(rules.window / 3))
    return 30 * max(_USUAL_PACE, scores_a_day) / run_length


def _drop(
    earlier: Sequence[float],
    recent: Sequence[float],
    criterion: Column,
    rules: DriftRules,
    allowance: float,
) -> Signal | None:
    if min(len(earlier), len(recent)) < rules.min_scores:
        return None
    before, now = mean(earlier), mean(recent)
    severity = severity_of(before - now, rules)
    if severity is None or chance_of_drop(earlier, recent) > allowance:
        return None
    return Signal(kind="drop", severity=severity, baseline=before, recent=now, criterion=criterion)


def _instability(
    earlier: Sequence[float], recent: Sequence[float], rules: DriftRules, allowance: float
) -> Signal | None:
    now = deviation(recent)
    if now < rules.instability * _usual_deviation(earlier) - _ROUNDING:
        return None
    if chance_of_spread(earlier, recent) > allowance:
        return None
    return Signal(kind="instability", severity="warning", baseline=deviation(earlier), recent=now)


def _usual_deviation(values: Sequence[float]) -> float:
    return max(deviation(values), _LEAST_DEVIATION)
