"""The monitor in a terminal or a cron mail."""

import os

from gate.monitor.alerts import wording
from gate.monitor.alerts.wording import TONES, score
from gate.monitor.cycle import Cycle
from gate.monitor.overview import Overview
from gate.monitor.store.suggestions import Suggestion
from gate.monitor.times import show_time
from gate.records.monitor_history import Notice, Patch
from gate.report.console import Console
from gate.report.figures import money, signed
from gate.wording import count


def show_cycle(console: Console, cycle: Cycle) -> None:
    tally = cycle.tally
    scored = sum(each.scored for each in cycle.scoring.values())
    cost = f" for {money(cycle.spend.cost)}" if cycle.spend.cost else ""
    console.say(
        f"Read {count(tally.read.total(), 'execution')}, sampled {tally.sampled.total():,} new "
        f"and scored {scored:,}, with {count(cycle.spend.calls, 'judge call')}{cost}."
    )
    for reason, number in tally.skipped.most_common():
        console.say(f"Passed over {number:,} because {reason}.", style="dim")
    for file in tally.unfinished:
        console.say(
            f"The last line of {file} is unfinished; it is left for the next run.", style="dim"
        )
    for notice in cycle.notices:
        show_notice(console, notice)
    console.gap()
    show_suites(console, cycle.overview)
    console.gap()
    for note in cycle.notes:
        console.say(note)
    console.verbatim(
        f"Dashboard: {min(str(cycle.dashboard), os.path.relpath(cycle.dashboard), key=len)}"
    )


def show_problems(console: Console, cycle: Cycle) -> None:
    for problem in (*cycle.tally.problems, *cycle.failures):
        console.verbatim(f"Error: {problem}")
    if bad := cycle.tally.bad_lines:
        console.say(f"Left out {count(bad, 'bad line')}; the rest was read.")


def show_notice(console: Console, notice: Notice) -> None:
    console.gap()
    lead = f"Alert {notice.alert_id}, " if notice.kind == "alert" else ""
    console.say(f"{lead}{notice.suite}: {notice.title}", style=f"bold {TONES[notice.severity]}")
    for label, value in notice.facts:
        console.say(f"{label}: {value}", lead="  ")
    for command in notice.commands:
        console.verbatim(f"  $ {command}", style="dim")


def show_suites(console: Console, overview: Overview) -> None:
    rows = [["Suite", "Status", "Rolling", "Baseline", "7-day mean", "Trend"]]
    styles = []
    for suite in overview.suites:
        (status, tone), trend, baseline = suite.status, suite.trends[None], suite.baseline
        figures = (suite.rolling, baseline.overall.mean if baseline else None, trend.mean)
        rows.append([suite.name, status, *map(score, figures), signed(trend.change)])
        styles.append(["", tone, "", "", "", ""])
    console.table(rows, "<<>>>>", styles)
    for suite in overview.suites:
        for alert in filter(lambda alert: alert.is_open, suite.alerts):
            state = wording.alert_state(alert)
            console.say(
                f"Alert {alert.id}, {suite.name}: {wording.headline(alert)}; {state}.", lead="  "
            )


def show_week(console: Console, overview: Overview) -> None:
    console.heading(f"The week to {show_time(overview.until)}")
    for direction in ("improved", "held", "degraded"):
        moved = [f"{s.name} {signed(s.trends[None].change)}" for s in overview.moved(direction)]
        console.say(f"{direction.capitalize()}: {', '.join(moved) or 'none'}", lead="  ")
    console.say(f"Mean change: {signed(overview.mean_change)}", lead="  ")
    tested = [
        f"{s.suite}, patch {s.id}: {s.bake_off.outcome}" for s in overview.bake_offs if s.bake_off
    ]
    console.say(f"Bake-offs run: {'; '.join(tested) or 'none'}", lead="  ")


def show_suggestion(console: Console, suggestion: Suggestion, patch: Patch) -> None:
    outcome = suggestion.bake_off.outcome if suggestion.bake_off else "not tested"
    console.heading(f"Patch {suggestion.id} for {suggestion.suite}: {outcome}")
    console.say(patch.reason)
    console.gap()
    for line in patch.diff.splitlines():
        console.verbatim(f"  {line}", style={"+": "good", "-": "bad"}.get(line[:1], ""))
    console.gap()
    for label, value in wording.bake_off_facts(suggestion.bake_off) if suggestion.bake_off else ():
        console.say(f"{label}: {value}")
    console.gap()
    console.say("To apply it, in the repository's root:")
    console.verbatim(f"  gate monitor suggestion {suggestion.id} --diff | git apply")
