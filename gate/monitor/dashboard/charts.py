"""The geometry of the dashboard's charts. The templates turn it into SVG."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from gate.monitor.alerts.wording import TONES, headline, score
from gate.monitor.overview import SuiteOverview, by_day
from gate.monitor.series import column, mean, summarize
from gate.monitor.store.scores import Scored
from gate.monitor.times import DAY, day_of, show_time
from gate.wording import count

WIDTH, HEIGHT = 1020, 300
LEFT, RIGHT, TOP, BOTTOM = 20, WIDTH - 34, 28, HEIGHT - 28
SPARK_WIDTH, SPARK_HEIGHT = 140, 32
# Beyond this many marks a chart gains only weight.
_MOST_MARKS = 1500


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    start: float
    end: float

    def __call__(self, value: float) -> float:
        share = (value - self.low) / (self.high - self.low)
        return round(self.start + min(max(share, 0), 1) * (self.end - self.start), 1)


@dataclass(frozen=True)
class Span:
    start: float
    end: float
    label: str = ""
    tone: str = ""


@dataclass(frozen=True)
class Stretch:
    """One baseline's time: its scores' rolling mean, and the heights of its mean and quartiles."""

    span: Span
    line: str
    levels: tuple[float, float, float] | None


@dataclass(frozen=True)
class Chart:
    rows: list[tuple[float, str]]
    dates: list[tuple[float, str]]
    dots: str
    stretches: list[Stretch]
    drifts: list[Span]
    alerts: list[Span]
    days: list[Span]


@dataclass(frozen=True)
class Sparkline:
    line: str
    last: tuple[float, float]


def score_chart(suite: SuiteOverview, until: float) -> Chart:
    points = [scored.point for scored in suite.scores]
    first_day, last_day = day_of(points[0].time), day_of(max(until - 1, points[-1].time))
    x = Scale(first_day * DAY, (last_day + 1) * DAY, LEFT, RIGHT)
    quartiles = [summarize(t.state.baseline).overall.p25 for t in suite.tracks if t.fixed_at]
    floor = min(math.floor(min(*column(points, None), *quartiles, 0.6) * 5) / 5, 0.6)
    y = Scale(floor, 1, BOTTOM, TOP)
    step = next(days for days in (1, 2, 4, 7, 14) if (last_day - first_day) / days <= 9)
    return Chart(
        rows=[
            (y(n / 100), str(n)) for n in range(round(floor * 100), 101, 10 if floor > 0.3 else 20)
        ],
        dates=[
            (x(day * DAY), show_time(day * DAY, "%b %d").replace(" 0", " "))
            for day in range(first_day, last_day + 1, step)
        ],
        dots="".join(f"M{x(p.time)} {y(p.score)}h0" for p in points[:: _stride(len(points))]),
        stretches=_stretches(suite, x, y),
        drifts=_drifts(suite.scores, x),
        alerts=[
            Span(x(a.opened_at), x(a.opened_at), f"Alert {a.id}: {headline(a)}", TONES[a.severity])
            for a in suite.alerts
            if a.opened_at >= x.low
        ],
        days=[
            Span(
                x(day * DAY),
                x((day + 1) * DAY),
                f"{show_time(day * DAY, '%Y-%m-%d')}: mean {score(mean(column(found, None)))} "
                f"of {count(len(found), 'score')}",
            )
            for day, found in by_day(points).items()
        ],
    )


def sparkline(days: Sequence[float | None]) -> Sparkline | None:
    known = [value for value in days if value is not None]
    if not known:
        return None
    # At least 30 points tall, so that noise looks like noise.
    middle, half = (max(known) + min(known)) / 2, max(max(known) - min(known), 0.3) / 2
    x = Scale(0, len(days) - 1, 4, SPARK_WIDTH - 4)
    y = Scale(middle - half, middle + half, SPARK_HEIGHT - 4, 4)
    places = [None if value is None else (x(day), y(value)) for day, value in enumerate(days)]
    runs = (filter(None, run) for present, run in groupby(places, key=bool) if present)
    return Sparkline("".join(map(_path, runs)), list(filter(None, places))[-1])


def _stretches(suite: SuiteOverview, x: Scale, y: Scale) -> list[Stretch]:
    by_track = defaultdict(list)
    for scored in suite.scores:
        by_track[scored.track_id].append(scored.point)
    stretches = []
    for track in suite.tracks:
        if not (points := by_track[track.id]):
            continue
        values, size = column(points, None), suite.watch.drift.window
        first = min(suite.watch.drift.min_scores, len(points)) - 1
        shown = [*range(first, len(points) - 1, _stride(len(suite.scores))), len(points) - 1]
        line = _path(
            (x(points[at].time), y(mean(values[max(0, at + 1 - size) : at + 1]))) for at in shown
        )
        fixed = summarize(track.state.baseline).overall if track.fixed_at else None
        stretches.append(
            Stretch(
                Span(x(points[0].time), x(points[-1].time), track.prompt_version),
                line,
                (y(fixed.mean), y(fixed.p25), y(fixed.p75)) if fixed else None,
            )
        )
    return stretches


def _drifts(scores: Sequence[Scored], x: Scale) -> list[Span]:
    spans = []
    for severity, run in groupby(scores, key=lambda scored: scored.severity):
        times = [scored.point.time for scored in run]
        if severity:
            label = f"{severity}: {show_time(times[0])} to {show_time(times[-1])}"
            spans.append(Span(x(times[0]), x(times[-1]) + 2, label, TONES[severity]))
    return spans


def _path(places: Iterable[tuple[float, float]]) -> str:
    # The closing "h0" makes a lone point show as a dot.
    return "M" + "L".join(f"{x} {y}" for x, y in places) + "h0"


def _stride(marks: int) -> int:
    return math.ceil(marks / _MOST_MARKS)
