import os
from pathlib import Path
from typing import Any

import click

from gate.cli.options import FILE, config_option, spending_options


@click.command("calibrate")
@click.argument("sheet", type=FILE)
@click.option(
    "--from",
    "result",
    type=FILE,
    metavar="RESULT",
    help="Write SHEET, with answers to label from this `gate run --json` file.",
)
@click.option(
    "--size", type=click.IntRange(1), default=50, show_default=True, help="Answers to write."
)
@config_option
@click.option("--suite", metavar="NAME", help="Only this suite.")
@click.option(
    "--repeats",
    type=click.IntRange(1, 10),
    default=2,
    show_default=True,
    help="How often each answer is judged.",
)
@click.option("--min-kappa", type=click.FloatRange(0, 1), help="Exit 1 if kappa is lower.")
@click.option("--json", type=FILE, help="Write the figures and every disagreement.")
@spending_options
def command(**given: Any) -> None:
    """Hold the judge against people's labels.

    SHEET has the columns case (or input), answer and label (pass or fail). With --from, a new
    sheet is written for people to fill in.
    """
    if given["result"]:
        _write_sheet(given)
    else:
        raise click.exceptions.Exit(_measure(given))


def _write_sheet(given: dict[str, Any]) -> None:
    import shlex

    from gate.report.storage import load_result
    from gate.wording import count
    from gate.workflows.calibrate.sheet import write_sheet

    sheet = given["sheet"]
    written = write_sheet(load_result(given["result"]), sheet, given["size"], given["suite"])
    click.echo(f"Wrote {count(written, 'answer')} to {sheet}.")
    click.echo(f"Label each pass or fail, then run: gate calibrate {shlex.quote(str(sheet))}")


def _measure(given: dict[str, Any]) -> int:
    from gate.cli.arguments import run_options_from
    from gate.cli.output import terminal_style
    from gate.cli.progress_bar import progress_bar
    from gate.errors import InputError
    from gate.files import write_whole
    from gate.suite.git import Repository
    from gate.suite.project import load_project
    from gate.suite.sources import WorkingTree
    from gate.workflows.calibrate.labels import load_labels
    from gate.workflows.calibrate.measure import calibrate
    from gate.workflows.calibrate.terminal import render_calibration
    from gate.workflows.local_change import locate_config

    if given["json"] and given["json"].resolve() == given["sheet"].resolve():
        raise InputError("--json would overwrite the labels.", mend="Name another file.")
    repository = Repository.discover(Path.cwd())
    config_path = locate_config(repository, Path.cwd(), given["config"])
    project = load_project(WorkingTree(repository.root), config_path)
    labels = load_labels(given["sheet"], project.suites, given["suite"])
    settings = run_options_from(repository, given).settings(os.environ, project.config.caps)
    with progress_bar() as progress:
        calibration = calibrate(labels, given["repeats"], settings, os.environ, progress)
    click.echo(render_calibration(calibration, **terminal_style()), nl=False)
    if given["json"]:
        write_whole(given["json"], calibration.model_dump_json(indent=2) + "\n")
    return calibration.exit_code(given["min_kappa"])
