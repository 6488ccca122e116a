"""Follow one prompt version's scores: fix a baseline, sharpen it, and read each new window."""

from bisect import bisect_right, insort
from dataclasses import dataclass, field

from gate.monitor.drift import Reference, find_signals, has_cleared, is_steady
from gate.monitor.series import column, columns, mean
from gate.monitor.times import DAY
from gate.records.monitor import Watch
from gate.records.monitor_history import Point, Reading, Signal

# A score is vouched for by this many of the scores after it and before it.
_WITNESSES, _FORERUNNERS = 10, 20


@dataclass(slots=True)
class Track:
    """All that must be kept between runs."""

    baseline: list[Point] = field(default_factory=list)
    # How many scores the baseline was fixed on; 0 while it is collecting.
    fixed_on: int = 0
    window: list[Point] = field(default_factory=list)
    # The last scores to have left the window.
    forerunners: list[float] = field(default_factory=list)
    # How many of the window's oldest scores were in it while a rule was broken.
    tainted: int = 0
    # The signals since the last recovery, the latest of each kind.
    uncleared: list[Signal] = field(default_factory=list)
    last_day: list[float] = field(default_factory=list)


class Tracker:
    def __init__(self, track: Track, watch: Watch) -> None:
        self.track, self._sizes, self._rules = track, watch.baseline, watch.drift
        self._reference: Reference = columns(track.baseline)
        self._fixed: Reference = columns(track.baseline[: track.fixed_on])

    @property
    def drifting(self) -> bool:
        return bool(self.track.uncleared)

    def add(self, point: Point) -> Reading | None:
        """None while there is no baseline yet, or there are too few scores after it."""
        track = self.track
        if not track.fixed_on:
            self._absorb(point)
            if len(track.baseline) >= self._sizes.fix_at:
                track.fixed_on, self._fixed = len(track.baseline), self._reference
            return None
        if point.time < (track.window or track.baseline[-1:])[0].time - DAY:
            # From an old log that was read late: it says nothing about the present.
            return None
        insort(track.last_day, point.time)
        del track.last_day[: bisect_right(track.last_day, track.last_day[-1] - DAY)]
        track.window.append(point)
        while len(track.window) > self._rules.window:
            self._retire(track.window.pop(0))
        return self._read(point.time) if len(track.window) >= self._rules.min_scores else None

    def _read(self, time: float) -> Reading:
        track, rules = self.track, self._rules
        signals = find_signals(self._reference, track.window, rules, len(track.last_day))
        if signals:
            track.tainted = len(track.window)
            latest = {(s.kind, s.criterion): s for s in (*track.uncleared, *signals)}
            track.uncleared = list(latest.values())
        elif all(has_cleared(s, self._reference, track.window, rules) for s in track.uncleared):
            track.uncleared = []
        return Reading(
            time=time,
            scores=len(track.window),
            rolling=mean(column(track.window, None)),
            baseline=mean(self._reference[None]),
            signals=signals,
        )

    def _retire(self, point: Point) -> None:
        track = self.track
        if track.tainted:
            track.tainted -= 1
        elif len(track.baseline) < self._sizes.sharpen_to and not self.drifting and self._is_calm():
            self._absorb(point)
        track.forerunners = [*track.forerunners, point.score][-_FORERUNNERS:]

    def _is_calm(self) -> bool:
        """Whether the scores around the one that is leaving the window look like the baseline.

        Its own value has no say, or the baseline would be skimmed of its low scores. The mark is
        the mean as first fixed, which a slow slide cannot drag along.
        """
        witnesses = self.track.window[:_WITNESSES]
        after = column(witnesses, None)
        around = min(mean(after), mean([*self.track.forerunners, *after]))
        if mean(self._fixed[None]) - around > self._rules.warning / 2:
            return False
        for name, fixed in self._fixed.items():
            recent = column(witnesses, name)
            if recent and mean(fixed) - mean(recent) > self._rules.warning:
                return False
        return is_steady(self._reference[None], column(self.track.window, None), self._rules)

    def _absorb(self, point: Point) -> None:
        self.track.baseline.append(point)
        self._reference = columns(self.track.baseline)
