"""How the monitor's findings are put, in alerts, the terminal and the dashboard alike."""

from gate.monitor.store.alerts import Alert
from gate.monitor.times import show_time
from gate.records.monitor_history import BakeOff, ScoreChange, Signal, VersionChange
from gate.report.figures import signed
from gate.wording import NOTHING, count, points, shorten

COLOURS = {"warning": "amber", "critical": "red"}
TONES = {"warning": "warn", "critical": "bad", None: "plain"}
CLOSINGS = {
    "recovered": "the scores have recovered",
    "replaced": "its prompt version or way of scoring is no longer in use",
    "reset": "the baseline was started afresh",
    "accepted": "the lower score was accepted",
}


def score(value: float | None) -> str:
    # Rounded twice, so that floating-point dust does not decide a tie such as 84.75.
    return NOTHING if value is None else f"{round(value * 100, 6):.1f}"


def describe_signal(signal: Signal) -> str:
    before, now = score(signal.baseline), score(signal.recent)
    if signal.kind == "instability":
        return f"scores are unstable: their deviation went from {before} to {now}"
    size = points(signal.baseline - signal.recent)
    if signal.kind == "version":
        return f"the new prompt version scores {size} under the old"
    if signal.criterion is None:
        return f"the score is {size} under its baseline"
    return f"{shorten(signal.criterion, 60)} is down {size}, from {before} to {now}"


def headline(alert: Alert) -> str:
    reading = alert.reading
    return describe_signal(next(s for s in reading.signals if s.severity == reading.severity))


def alert_state(alert: Alert) -> str:
    parts = [
        f"acknowledged by {given.person}, {show_time(given.time)}"
        + (f" ({given.note})" if given.note else "")
        for given in alert.acknowledgements
    ]
    if alert.closed_at is not None:
        parts.append(f"closed {show_time(alert.closed_at)}: {CLOSINGS[alert.closed_because or '']}")
    elif not alert.acknowledged:
        parts.append("open")
    return "; ".join(parts)


def describe_version_change(change: VersionChange) -> str:
    noise = "beyond noise" if change.beyond_noise else "within noise"
    return (
        f"{signed(change.mean - change.previous_mean)} points against version "
        f"{change.previous_version} ({score(change.previous_mean)}), {noise}"
    )


def bake_off_facts(bake_off: BakeOff) -> list[tuple[str, str]]:
    scopes = (
        ("On recent bad executions", bake_off.production),
        ("On the dataset", bake_off.dataset),
    )
    return [
        *((label, _score_change(change)) for label, change in scopes if change),
        ("The gate's verdict", bake_off.verdict),
    ]


def _score_change(change: ScoreChange) -> str:
    return (
        f"{score(change.current)} to {score(change.patched)} "
        f"({signed(change.patched - change.current)}) over {count(change.cases, 'case')}"
    )
