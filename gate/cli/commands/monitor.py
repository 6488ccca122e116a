import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gate.cli.options import FILE, config_option

if TYPE_CHECKING:
    from gate.monitor.workspace import Workspace
    from gate.report.console import Console

suite_option = click.option("--suite", metavar="NAME", help="Needed where there are several.")


@click.group("monitor", invoke_without_command=True)
@config_option
@click.option(
    "--log",
    "logs",
    multiple=True,
    metavar="PATH",
    help="A file, folder or glob, not `monitor.logs`.",
)
@click.option("--dashboard", type=FILE, help="Write it here, not to `monitor.dashboard`.")
@click.option("--as-of", metavar="TIME", help="Take this for the present, to replay a log.")
@click.pass_context
def command(
    context: click.Context, /, logs: tuple[str, ...], dashboard: Path | None, **_: Any
) -> None:
    """Score a sample of production traffic, and alert on drift.

    Run it from cron or a scheduled workflow. Exits 0 when all is well, 1 while an alert is open and
    unacknowledged, 2 on bad config or log lines, and 3 when it could not score or could not tell.
    """
    if context.invoked_subcommand:
        return
    from gate.monitor.cycle import run_cycle
    from gate.monitor.terminal import show_cycle, show_problems

    workspace = _workspace()
    cycle = run_cycle(workspace, logs, dashboard)
    for show, is_error in ((show_cycle, False), (show_problems, True)):
        show(console := _console(), cycle)
        if (text := console.text()).strip():
            click.echo(workspace.masker.mask(text), nl=False, err=is_error)
    raise click.exceptions.Exit(cycle.exit_code)


@command.command()
@config_option
def status(config: Path | None) -> None:
    """Show the suites, their baselines and the week."""
    from gate.monitor.alerts.notices import baseline_notice
    from gate.monitor.cycle import read_overview
    from gate.monitor.terminal import show_notice, show_suites, show_week

    workspace, console = _workspace(config), _console()
    with workspace.open_store() as store:
        overview = read_overview(workspace, store)
    show_suites(console, overview)
    for suite in overview.suites:
        if suite.track and suite.baseline:
            show_notice(console, baseline_notice(suite.track))
    show_week(console, overview)
    click.echo(console.text(), nl=False)


@command.command()
@click.argument("alert", type=click.IntRange(1))
@config_option
@click.option("--by", metavar="NAME", help="Default: $GITHUB_ACTOR, git's user.name, or the login.")
@click.option("--note", default="", help="What is being done about it.")
def ack(alert: int, config: Path | None, by: str | None, note: str) -> None:
    """Acknowledge an alert: no reminders, unless it gets worse."""
    from gate.monitor.alerts.wording import alert_state
    from gate.monitor.upkeep import acknowledge, current_person
    from gate.report.escaping import one_line

    workspace = _workspace(config)
    person = one_line(by or current_person(workspace))
    with workspace.open_store() as store, store.writing() as connection:
        done = acknowledge(connection, alert, person, one_line(note), workspace.now)
    click.echo(f"Alert {done.id}: {alert_state(done)}.")


@command.command()
@config_option
@suite_option
def reset(config: Path | None, suite: str | None) -> None:
    """Collect a new baseline from the next scores."""
    from gate.monitor.upkeep import reset_baseline

    workspace = _workspace(config)
    watched = workspace.suite(suite)
    with workspace.open_store() as store, store.writing() as connection:
        reset_baseline(connection, watched, workspace.now)
    click.echo(f"The next {watched.watch.baseline.fix_at} scores will be the new baseline.")


@command.command()
@config_option
@suite_option
@click.option("--since", metavar="TIME", help="Only the scores from this time on.")
@click.option("--last", type=click.IntRange(1), metavar="N", help="Only the last N scores.")
def recompute(config: Path | None, suite: str | None, since: str | None, last: int | None) -> None:
    """Make the latest stored scores the baseline."""
    from gate.monitor.alerts.notices import baseline_notice
    from gate.monitor.terminal import show_notice
    from gate.monitor.upkeep import recompute_baseline
    from gate.monitor.workspace import time_option

    workspace, console = _workspace(config), _console()
    start = time_option("--since", since) if since else None
    with workspace.open_store() as store, store.writing() as connection:
        track = recompute_baseline(connection, workspace.suite(suite), workspace.now, start, last)
    show_notice(console, baseline_notice(track))
    click.echo(console.text(), nl=False)


@command.command()
@click.argument("number", type=click.IntRange(1), required=False)
@config_option
@click.option("--diff", is_flag=True, help="Print only the patch, for `git apply`.")
@click.option("--report", is_flag=True, help="Print the gate's Markdown report of its test.")
def suggestion(number: int | None, config: Path | None, diff: bool, report: bool) -> None:
    """Show a suggested prompt patch. Default: the latest."""
    from gate.monitor.terminal import show_suggestion
    from gate.monitor.upkeep import find_suggestion

    with _workspace(config).open_store() as store, store.reading() as connection:
        found, patch = find_suggestion(connection, number)
    if diff:
        click.echo(patch.diff.encode(), nl=False)
    elif report:
        click.echo(found.report or "This patch has not been tested.")
    else:
        show_suggestion(console := _console(), found, patch)
        click.echo(console.text(), nl=False)


@command.command()
@config_option
@suite_option
@click.option(
    "--few-shot", is_flag=True, help="List the few-shot nominees in place of the library."
)
@click.option("--limit", type=click.IntRange(1), metavar="N", help="Only the best N.")
def examples(config: Path | None, suite: str | None, few_shot: bool, limit: int | None) -> None:
    """Print the best production answers as JSONL."""
    from gate.monitor.examples import list_examples

    workspace = _workspace(config)
    with workspace.open_store() as store, store.reading() as connection:
        found = list_examples(connection, workspace.suite(suite), few_shot=few_shot)
    for example in found[:limit]:
        click.echo(example)


def _workspace(config: Path | None = None) -> "Workspace":
    from gate.monitor.workspace import open_workspace

    context = click.get_current_context()
    shared = (
        context.parent if context.command is not command and context.parent else context
    ).params
    return open_workspace(Path.cwd(), config or shared["config"], os.environ, shared["as_of"])


def _console() -> "Console":
    from gate.cli.output import terminal_style
    from gate.report.console import Console

    return Console(**terminal_style())
