"""Where each suite stands and where it is heading, for the terminal and the dashboard."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import Connection

from gate.monitor.alerts.wording import TONES
from gate.monitor.series import Column, column, columns, deviation, mean, summarize
from gate.monitor.store import queue, scores
from gate.monitor.store.alerts import Alert, load_alerts
from gate.monitor.store.scores import Scored
from gate.monitor.store.suggestions import Suggestion, load_suggestions
from gate.monitor.store.tracks import StoredTrack, load_tracks
from gate.monitor.times import DAY, WEEK, day_of
from gate.records.monitor import MonitorConfig, Watch
from gate.records.monitor_history import SEVERITY_RANK, Baseline, Point

DAYS_SHOWN = 60
SPARKLINE_DAYS = 14
_STALE_AFTER = 3 * DAY
# A week's mean has moved when it is this far from the last, in points and in standard errors.
_LEAST_MOVE, _LEAST_ERRORS = 0.02, 2.5

Direction = Literal["improved", "held", "degraded", "unknown"]


@dataclass(frozen=True)
class Trend:
    """The last 7 days against the 7 before."""

    mean: float | None
    change: float | None
    direction: Direction
    # One mean for each of the last 14 days, None where there was no score.
    days: tuple[float | None, ...]


@dataclass(frozen=True)
class SuiteOverview:
    name: str
    watch: Watch
    scores: list[Scored]
    tracks: list[StoredTrack]
    alerts: list[Alert]
    suggestions: list[Suggestion]
    trends: dict[Column, Trend]
    unscored: int
    examples: int
    few_shots: int
    is_stale: bool

    @property
    def track(self) -> StoredTrack | None:
        return next((track for track in reversed(self.tracks) if not track.retired), None)

    @property
    def baseline(self) -> Baseline | None:
        return summarize(self.track.state.baseline) if self.track and self.track.fixed_at else None

    @property
    def rolling(self) -> float | None:
        window = self.track.state.window if self.track else []
        return mean(column(window, None)) if len(window) >= self.watch.drift.min_scores else None

    @property
    def open_alert(self) -> Alert | None:
        still_open = (alert for alert in self.alerts if alert.is_open)
        return max(still_open, key=lambda alert: SEVERITY_RANK[alert.severity], default=None)

    @property
    def status(self) -> tuple[str, str]:
        """A few words, and their tone."""
        if alert := self.open_alert:
            return alert.severity, TONES[alert.severity]
        if self.unscored:
            return f"{self.unscored} unscored", "unknown"
        if not self.tracks:
            return "no scores yet", "plain"
        if self.is_stale:
            return "no recent scores", "unknown"
        state = self.track.state if self.track else None
        if state is None or not state.fixed_on:
            collected = len(state.baseline) if state else 0
            return f"collecting {collected}/{self.watch.baseline.fix_at}", "plain"
        return ("baseline set", "plain") if self.rolling is None else ("steady", "good")


@dataclass(frozen=True)
class Overview:
    suites: list[SuiteOverview]
    now: float
    # The end of the weeks that are compared: now, or the last score where all are stale.
    until: float

    def moved(self, direction: Direction) -> list[SuiteOverview]:
        return [suite for suite in self.suites if suite.trends[None].direction == direction]

    @property
    def mean_change(self) -> float | None:
        changes = [c for suite in self.suites if (c := suite.trends[None].change) is not None]
        return mean(changes) if changes else None

    @property
    def bake_offs(self) -> list[Suggestion]:
        every = (suggestion for suite in self.suites for suggestion in suite.suggestions)
        return [s for s in every if s.bake_off and (s.tested_at or 0) > self.until - WEEK]


def load_overview(
    connection: Connection, suites: Sequence[str], config: MonitorConfig, now: float
) -> Overview:
    tracks = {suite: load_tracks(connection, suite) for suite in suites}
    latest = max((found[-1].last_score_at for found in tracks.values() if found), default=now)
    until = latest if now - latest > _STALE_AFTER else now
    overviews = []
    for suite, found in tracks.items():
        watch = config.watch(suite)
        shown = scores.tracked(connection, suite, until - DAYS_SHOWN * DAY, until)
        # Scores from another judge or other criteria would show as a trend.
        points = [scored.point for scored in shown if scored.yardstick == shown[-1].yardstick]
        overviews.append(
            SuiteOverview(
                name=suite,
                watch=watch,
                scores=shown,
                tracks=found,
                alerts=load_alerts(connection, suite),
                suggestions=[s for s in load_suggestions(connection, suite) if s.patch],
                trends={name: trend(points, name, until) for name in columns(points)},
                unscored=queue.count_unscored(connection, suite),
                examples=scores.count_scoring(connection, suite, watch.example_score),
                few_shots=scores.count_scoring(connection, suite, watch.few_shot_score),
                is_stale=bool(found) and now - found[-1].last_score_at > _STALE_AFTER,
            )
        )
    return Overview(overviews, now, until)


def by_day(points: Sequence[Point]) -> dict[int, list[Point]]:
    days = defaultdict(list)
    for point in points:
        days[day_of(point.time)].append(point)
    return days


def trend(points: Sequence[Point], name: Column, until: float) -> Trend:
    this = column((p for p in points if until - WEEK < p.time <= until), name)
    last = column((p for p in points if until - 2 * WEEK < p.time <= until - WEEK), name)
    days, final_day = by_day(points), day_of(until - 1)
    recent = (column(days[final_day - back], name) for back in reversed(range(SPARKLINE_DAYS)))
    daily = tuple(mean(values) if values else None for values in recent)
    if not this or not last:
        return Trend(mean(this) if this else None, None, "unknown", daily)
    change = mean(this) - mean(last)
    error = math.sqrt(deviation(this) ** 2 / len(this) + deviation(last) ** 2 / len(last))
    direction: Direction = "improved" if change > 0 else "degraded"
    if min(len(this), len(last)) < 5:
        direction = "unknown"
    elif abs(change) < max(_LEAST_MOVE, _LEAST_ERRORS * error):
        direction = "held"
    return Trend(mean(this), change, direction, daily)
