import os
from pathlib import Path
from typing import Any

import click

from gate.cli.options import FILE, config_option, spending_options


@click.command("bakeoff")
@click.argument("prompts", nargs=-1, type=FILE)
@click.option("--model", multiple=True, metavar="[PROVIDER:]NAME", help="A model to try.")
@click.option("--suite", metavar="NAME", help="The suite, where there are several.")
@config_option
@click.option(
    "--mode",
    type=click.Choice(["quick", "standard", "full"], case_sensitive=False),
    default="standard",
    show_default=True,
    help="2, 3 or 5 full runs.",
)
@click.option("--json", type=FILE, help="Write the ranking as JSON.")
@click.option("--markdown", type=FILE, help="Write the ranking as Markdown.")
@spending_options
def command(**given: Any) -> None:
    """Rank prompt files and models against the suite as it stands.

    Exits 0 with a ranking, and 3 where faults left none.
    """
    from gate.cli.arguments import run_options_from
    from gate.cli.output import terminal_style
    from gate.cli.progress_bar import progress_bar
    from gate.errors import GateError
    from gate.files import write_whole
    from gate.report.bakeoff import render_bakeoff_markdown, render_bakeoff_terminal
    from gate.suite.alignment import align
    from gate.suite.git import Repository
    from gate.suite.sources import WorkingTree
    from gate.workflows.bakeoff import bake_off
    from gate.workflows.change import load_candidate
    from gate.workflows.contenders import choose_suite, load_contenders
    from gate.workflows.local_change import locate_config, path_in_repository

    here = Path.cwd()
    repository = Repository.discover(here)
    source = WorkingTree(repository.root, filter(None, [given["json"], given["markdown"]]))
    project = load_candidate(source, locate_config(repository, here, given["config"]))
    suite = choose_suite(project, given["suite"])
    prompts = [path_in_repository(repository, here / path) for path in given["prompts"]]
    contenders = load_contenders(project, suite, prompts, given["model"])
    pair = next(pair for pair in align(None, project).suites if pair.name == suite.name)
    settings = run_options_from(repository, given).settings(os.environ, project.config.caps)
    with progress_bar() as progress:
        ranking = bake_off(pair, contenders, given["mode"], settings, os.environ, progress)
    click.echo(render_bakeoff_terminal(ranking, **terminal_style()), nl=False)
    if given["json"]:
        write_whole(given["json"], ranking.model_dump_json(indent=2))
    if given["markdown"]:
        write_whole(given["markdown"], render_bakeoff_markdown(ranking))
    if ranking.lead == "unknown":
        raise click.exceptions.Exit(GateError.exit_code)
