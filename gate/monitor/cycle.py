"""One run of `gate monitor`: read, score, assess, tell, suggest, and draw the dashboard."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from sqlalchemy import Connection

from gate.errors import GateError, InputError
from gate.files import write_whole
from gate.monitor.alerts import notices
from gate.monitor.alerts.delivery import Dispatcher
from gate.monitor.assessment import AlertClosed, Assessment, BaselineFixed, Event
from gate.monitor.dashboard.page import render_dashboard
from gate.monitor.intake import Intake, Sampling, Tally
from gate.monitor.logs.files import find_logs
from gate.monitor.overview import Overview, load_overview
from gate.monitor.scoring import Scoring, explain_fault, score_suites
from gate.monitor.store import scores
from gate.monitor.store.cursors import last_traffic
from gate.monitor.store.database import Store
from gate.monitor.suggestions.loop import SuggestionLoop
from gate.monitor.times import DAY, show_time
from gate.monitor.watched import Watched
from gate.monitor.workspace import Workspace
from gate.records.monitor_history import Notice
from gate.records.result import Spend
from gate.wording import count

DRIFTING = 1
_QUOTED = 3


@dataclass(kw_only=True)
class Cycle:
    overview: Overview
    dashboard: Path
    tally: Tally
    scoring: dict[str, Scoring]
    spend: Spend
    notices: list[Notice]
    notes: list[str] = field(default_factory=list)
    # What kept the monitor from scoring or from telling, as opposed to mistakes in its input.
    failures: list[str] = field(default_factory=list)

    @property
    def exit_code(self) -> int:
        if self.tally.problems:
            return InputError.exit_code
        if self.failures:
            return GateError.exit_code
        alerts = (alert for suite in self.overview.suites for alert in suite.alerts)
        return DRIFTING if any(alert.is_open and not alert.acknowledged for alert in alerts) else 0


def run_cycle(workspace: Workspace, logs: Sequence[str], dashboard: Path | None) -> Cycle:
    dashboard = dashboard or workspace.directory / workspace.config.dashboard
    with workspace.open_store() as store:
        tally = _read_logs(workspace, store, logs)
        suites = _with_traffic(workspace, store, tally)
        scoring, spend = score_suites(workspace, store, suites)
        dispatcher = open_dispatcher(workspace, store, dashboard)
        for watched in suites:
            assess(workspace, store, watched, dispatcher)
        # Before the suggestions, which take minutes.
        dispatcher.deliver()
        notes = [
            note
            for watched in suites
            for note in SuggestionLoop(workspace, store, watched, dispatcher).run()
        ]
        dispatcher.deliver()
        overview = write_dashboard(workspace, store, dashboard)
        failures = [*dispatcher.failures(), *_unscored(workspace, scoring, overview)]
        failures += [] if tally.problems else _unwatched(workspace, store, suites)
    return Cycle(
        overview=overview,
        dashboard=dashboard,
        tally=tally,
        scoring=scoring,
        spend=spend,
        notices=dispatcher.notices,
        notes=notes,
        failures=failures,
    )


def open_dispatcher(workspace: Workspace, store: Store, dashboard: Path) -> Dispatcher:
    environ = workspace.environ
    run = [environ.get(f"GITHUB_{name}") for name in ("SERVER_URL", "REPOSITORY", "RUN_ID")]
    fallback = "{}/{}/actions/runs/{}".format(*run) if all(run) else dashboard.resolve().as_uri()
    link = workspace.config.alerts.link or fallback
    return Dispatcher(workspace.config.alerts, store, environ, workspace.masker, link)


def assess(workspace: Workspace, store: Store, watched: Watched, dispatcher: Dispatcher) -> None:
    rules = workspace.config.alerts
    with store.writing() as connection:
        assessment = Assessment(
            connection, watched.name, watched.watch, rules.cooldown_hours, workspace.now
        )
        for event in assessment.run():
            dispatcher.queue(connection, _notice(connection, event, rules.include_text))


def read_overview(workspace: Workspace, store: Store) -> Overview:
    with store.reading() as connection:
        return load_overview(connection, list(workspace.suites), workspace.config, workspace.now)


def write_dashboard(workspace: Workspace, store: Store, path: Path) -> Overview:
    overview = read_overview(workspace, store)
    page = render_dashboard(overview, show_patches=workspace.config.dashboard_patches)
    write_whole(path, workspace.masker.mask(page))
    return overview


def _read_logs(workspace: Workspace, store: Store, given: Sequence[str]) -> Tally:
    suites = {
        name: Sampling(watched.watch.sample_rate, watched.prompt_version)
        for name, watched in workspace.suites.items()
    }
    intake = Intake(store, suites, workspace.masker, workspace.now)
    folder = Path.cwd() if given else workspace.directory
    files, unmatched = find_logs(given or workspace.log_patterns, folder)
    intake.tally.problems += [f"No log matches {pattern}." for pattern in unmatched]
    if not (given or workspace.log_patterns):
        problem = "No log is named. Give --log FILE, or set `monitor.logs` in gate.yml."
        intake.tally.problems.append(problem)
    for path in files:
        intake.read(path, os.path.relpath(path) if path.is_relative_to(folder) else str(path))
    return intake.tally


def _with_traffic(workspace: Workspace, store: Store, tally: Tally) -> list[Watched]:
    with store.reading() as connection:
        suites = [w for w in workspace.suites.values() if scores.has_executions(connection, w.name)]
    tally.problems += [
        f"Nothing in the suite {watched.name} can score a live answer. "
        "Give it a `judge`, `checks` or `red_lines`."
        for watched in suites
        if not watched.can_be_scored
    ]
    return [watched for watched in suites if watched.can_be_scored]


def _notice(connection: Connection, event: Event, include_text: bool) -> Notice:
    if isinstance(event, BaselineFixed):
        return notices.baseline_notice(event.track)
    if isinstance(event, AlertClosed):
        return notices.closing_notice(event)
    recent = scores.latest_judged(connection, event.track.id, event.alert.reading.scores)
    worst = sorted(recent, key=lambda judged: judged.score.value)[:_QUOTED]
    return notices.alert_notice(event, worst, include_text=include_text)


def _unscored(
    workspace: Workspace, scoring: dict[str, Scoring], overview: Overview
) -> Iterator[str]:
    for suite in overview.suites:
        if (done := scoring.get(suite.name)) and done.faults:
            waiting = f"{count(suite.unscored, 'execution')} will be tried again"
            fate = waiting if suite.unscored else "That was its last try"
            reason = explain_fault(workspace, done.faults[0])
            yield f"Could not score {suite.name}: {reason} {fate}."


def _unwatched(workspace: Workspace, store: Store, suites: Sequence[Watched]) -> Iterator[str]:
    if not suites:
        yield (
            "Nothing was evaluated: no execution has been sampled yet. "
            "With little traffic, raise `monitor.sample_rate`."
        )
    with store.reading() as connection:
        seen = last_traffic(connection)
    for watched in suites:
        patience, since = watched.watch.silence_days, seen.get(watched.name, workspace.now)
        if patience and workspace.now - since > patience * DAY:
            yield (
                f"The logs have had nothing new for {watched.name} since {show_time(since)}. "
                "If that is expected, set its `silence_days` higher, or to 0."
            )
