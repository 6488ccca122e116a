"""What each event says."""

from collections.abc import Sequence

from gate.monitor.alerts import wording
from gate.monitor.alerts.wording import score
from gate.monitor.assessment import AlertClosed, AlertDue
from gate.monitor.series import column, mean, summarize
from gate.monitor.store.scores import Judged
from gate.monitor.store.suggestions import Suggestion
from gate.monitor.store.tracks import StoredTrack
from gate.monitor.times import show_time
from gate.records.monitor_history import BakeOff, Notice
from gate.report.figures import signed
from gate.wording import count, shorten

_MOST_DETAILS = 6
_LONGEST_QUOTE = 400


def baseline_notice(track: StoredTrack) -> Notice:
    baseline = summarize(track.state.baseline)
    overall = baseline.overall
    spread = (overall.p5, overall.p25, overall.p50, overall.p75, overall.p95)
    facts = [
        ("Mean", f"{score(overall.mean)} ± {score(overall.deviation)}"),
        ("p5 / 25 / 50 / 75 / 95", " / ".join(map(score, spread))),
        *(
            (shorten(name, 60), f"{score(each.mean)} ± {score(each.deviation)}")
            for name, each in baseline.criteria.items()
        ),
        ("Prompt version", track.prompt_version),
    ]
    if track.version_change:
        facts.append(("Change", wording.describe_version_change(track.version_change)))
    title = f"the baseline is {score(overall.mean)}, from {count(overall.count, 'score')}"
    return Notice(kind="baseline", suite=track.suite, title=title, facts=tuple(facts))


def alert_notice(event: AlertDue, worst: Sequence[Judged], *, include_text: bool) -> Notice:
    alert, reading = event.alert, event.alert.reading
    severity, title = reading.severity or alert.severity, wording.headline(alert)
    details = [text for s in reading.signals if (text := wording.describe_signal(s)) != title]
    facts = [
        ("Severity", f"{severity} ({wording.COLOURS[severity]})"),
        ("Rolling score", f"{score(reading.rolling)} over the last {reading.scores} scores"),
        ("Baseline", score(reading.baseline)),
        ("Drift", f"{signed(reading.rolling - reading.baseline)} points"),
        ("Since", show_time(alert.opened_at)),
        ("Prompt version", event.track.prompt_version),
        *(("Also", detail) for detail in details[:_MOST_DETAILS]),
    ]
    return Notice(
        kind="alert",
        suite=alert.suite,
        title=f"still drifting: {title}" if event.is_reminder else title,
        facts=tuple(facts),
        alert_id=alert.id,
        severity=severity,
        commands=(f"gate monitor ack {alert.id}",) if alert.is_open else (),
        quotes=tuple(map(_quote, worst)) if include_text else (),
    )


def closing_notice(event: AlertClosed) -> Notice:
    alert, state = event.alert, event.track.state
    facts = [("Prompt version", event.track.prompt_version)]
    if alert.closed_because == "recovered" and state.window:
        facts[:0] = [
            ("Rolling score", score(mean(column(state.window, None)))),
            ("Baseline", score(mean(column(state.baseline, None)))),
        ]
    return Notice(
        kind="recovery",
        suite=alert.suite,
        title=f"alert {alert.id} is closed: {wording.CLOSINGS[alert.closed_because or '']}",
        facts=tuple(facts),
        alert_id=alert.id,
    )


def suggestion_notice(suggestion: Suggestion, bake_off: BakeOff, *, include_text: bool) -> Notice:
    # The model wrote the patch after reading production text, and may have repeated some of it.
    patch = suggestion.patch if include_text else None
    return Notice(
        kind="suggestion",
        suite=suggestion.suite,
        title=f"a prompt patch was tested against the current prompt: {bake_off.outcome}",
        facts=tuple(wording.bake_off_facts(bake_off)),
        alert_id=suggestion.alert_id,
        commands=(f"gate monitor suggestion {suggestion.id}",),
        quotes=(shorten(f"{patch.reason}\n\n{patch.diff}", 2000),) if patch else (),
    )


def _quote(judged: Judged) -> str:
    execution = judged.execution
    return (
        f"Execution {judged.name}, score {score(judged.score.value)}\n"
        f"Input: {shorten(execution.messages[-1].content, _LONGEST_QUOTE)}\n"
        f"Answer: {shorten(execution.answer.text, _LONGEST_QUOTE)}"
    )
