import numpy as np
import pytest

from gate.monitor.series import summarize
from gate.monitor.times import DAY
from gate.monitor.tracker import Track, Tracker
from gate.records.monitor import Watch
from gate.records.monitor_history import Point


class Stream:
    def __init__(self, seed=0, **settings):
        self.tracker, self.fed = Tracker(Track(), Watch(**settings)), 0
        self.random = np.random.default_rng(seed)

    def feed(self, scores, **criteria):
        readings = []
        for at, score in enumerate(scores):
            self.fed += 1
            graded = {name: values[at] for name, values in criteria.items()}
            readings.append(self.tracker.add(Point(self.fed * DAY / 20, float(score), graded)))
        return readings

    def around(self, mean, deviation, count):
        return self.feed(self.random.normal(mean, deviation, count).clip(0, 1))

    @property
    def baseline(self):
        return summarize(self.tracker.track.baseline).overall


def kinds(reading):
    return {(signal.kind, signal.criterion, signal.severity) for signal in reading.signals}


def test_the_baseline_is_fixed_at_20_and_read_from_5_scores_later():
    stream = Stream()
    readings = stream.feed(np.linspace(0.8, 0.99, 20)) + stream.feed([0.9] * 5)
    assert [reading is not None for reading in readings] == [False] * 24 + [True]
    fixed = stream.baseline
    assert (fixed.count, fixed.mean, fixed.deviation) == pytest.approx((20, 0.895, 0.05916), 1e-3)
    assert (fixed.p5, fixed.p25, fixed.p50, fixed.p75, fixed.p95) == pytest.approx(
        (0.8095, 0.8475, 0.895, 0.9425, 0.9805)
    )


def test_the_baseline_sharpens_up_to_200_scores():
    stream = Stream()
    stream.around(0.8, 0.08, 400)
    assert stream.baseline.count == 200
    assert stream.baseline.mean == pytest.approx(0.8, abs=0.015)


@pytest.mark.parametrize(
    ("level", "severity"), [(0.81, None), (0.8, "warning"), (0.71, "warning"), (0.7, "critical")]
)
def test_ten_points_warn_and_twenty_are_critical(level, severity):
    stream = Stream()
    stream.feed([0.9] * 20)
    assert stream.feed([level] * 30)[-1].severity == severity


def test_twice_the_deviation_is_instability_at_the_same_mean():
    stream = Stream()
    stream.feed([0.75, 0.85] * 30)
    assert kinds(stream.feed([0.71, 0.89] * 15)[-1]) == set()
    assert kinds(stream.feed([0.65, 0.95] * 15)[-1]) == {("instability", None, "warning")}


def test_a_criterion_is_watched_where_the_score_hides_it():
    for watched, expected in ((True, {("drop", "tone", "critical")}), (False, set())):
        stream = Stream(drift={"watch_criteria": watched})
        stream.feed([0.8] * 20, tone=[0.9] * 20, accuracy=[0.7] * 20)
        last = stream.feed([0.8] * 30, tone=[0.6] * 30, accuracy=[1] * 30)[-1]
        assert kinds(last) == expected


def test_one_bad_answer_pages_nobody():
    stream = Stream()
    stream.feed([1] * 20)
    assert not any(reading and reading.signals for reading in stream.feed([1, 0, 1, 1, 1, 1]))


@pytest.mark.parametrize("drop", [0.08, 0.15, 0.3])
def test_a_lasting_drop_is_not_absorbed(drop):
    stream = Stream()
    stream.around(0.85, 0.05, 60)
    stream.around(0.85 - drop, 0.05, 400)
    assert stream.baseline.mean > 0.83


def test_a_slow_slide_is_caught_and_not_absorbed():
    stream = Stream()
    readings = stream.feed(np.linspace(0.9, 0.6, 900) + stream.random.normal(0, 0.04, 900))
    assert readings[-1].severity == "critical"
    assert stream.baseline.mean > 0.86


def test_a_dip_recovers_and_stays_out_of_the_baseline():
    stream = Stream()
    stream.around(0.9, 0.03, 60)
    stream.around(0.5, 0.03, 20)
    assert stream.tracker.drifting
    stream.around(0.9, 0.03, 200)
    assert not stream.tracker.drifting
    assert min(point.score for point in stream.tracker.track.baseline) > 0.7


def test_an_old_log_read_late_says_nothing_of_the_present():
    stream = Stream()
    stream.fed = 1000
    stream.feed([0.9] * 50)
    stream.fed = 0
    assert stream.feed([0.1] * 30) == [None] * 30


def test_noisy_steady_months_stay_quiet_and_real_drops_are_caught():
    """benchmarks/drift.py measures the rates; this guards against a gross error."""
    alarms = catches = 0
    for seed in range(20):
        stream = Stream(seed)
        alarms += any(reading and reading.signals for reading in stream.around(0.65, 0.15, 600))
        catches += any(reading.signals for reading in stream.around(0.45, 0.15, 30))
    assert alarms <= 2
    assert catches >= 19
