import os
from pathlib import Path
from typing import Any

import click

from gate.cli.options import FILE, config_option

_FIELDS = (
    *("id", "input", "context", "category", "expected", "must_contain", "must_not_contain"),
    *("criteria", "critical", "tags", "feedback"),
)


@click.command("add")
@click.argument("execution", required=False)
@config_option
@click.option("--suite", metavar="NAME", help="Default: the execution's, or the only one.")
@click.option("--log", "logs", multiple=True, metavar="PATH", help="Where to look for EXECUTION.")
@click.option("--to", type=FILE, help="Which file of the dataset. Default: the last.")
@click.option("--input", help="What the user asked, where there is no execution.")
@click.option("--complaint", "feedback", help="What was wrong; the judge holds answers to it.")
@click.option("--expected", help="The right answer.")
@click.option("--must-contain", multiple=True, metavar="TEXT", help="What an answer must say.")
@click.option("--must-not-contain", multiple=True, metavar="TEXT", help="What it must not say.")
@click.option(
    "--criteria", multiple=True, metavar="TEXT", help="A built-in criterion, or a rubric."
)
@click.option("--context", help="What the model was given to answer from.")
@click.option("--var", "variables", multiple=True, metavar="NAME=VALUE", help="For the template.")
@click.option("--category", metavar="NAME", help="Default: uncategorized.")
@click.option("--tag", "tags", multiple=True, metavar="NAME", help="A tag for the case.")
@click.option("--critical", is_flag=True, help="Failing it crosses a red line.")
@click.option("--id", help="Default: from the content.")
@click.option("--dry-run", is_flag=True, help="Show the case, and write nothing.")
def command(**given: Any) -> None:
    """Turn a bad production execution, or a user's complaint, into a case.

    EXECUTION is the `id` of a log line or the trace id of a span.
    """
    import json

    from gate.monitor.adding.new_case import Wish, add_case
    from gate.monitor.workspace import open_workspace
    from gate.report.escaping import log_text
    from gate.workflows.local_change import path_in_repository

    workspace = open_workspace(Path.cwd(), given["config"], os.environ)
    fields = {name: given[name] for name in _FIELDS if given[name]}
    if not all("=" in pair for pair in given["variables"]):
        raise click.BadParameter("Write NAME=VALUE.", param_hint="--var")
    if given["variables"]:
        fields["vars"] = dict(pair.split("=", 1) for pair in given["variables"])
    wish = Wish(
        execution=given["execution"],
        suite=given["suite"],
        to=given["to"] and path_in_repository(workspace.repository, given["to"]),
        logs=tuple(str(Path.cwd() / Path(log).expanduser()) for log in given["logs"]),
        fields={name: list(v) if isinstance(v, tuple) else v for name, v in fields.items()},
    )
    case, written = add_case(workspace, wish, dry_run=given["dry_run"])
    click.echo(log_text(json.dumps(written, ensure_ascii=False, indent=2)))
    verb = "Would add" if given["dry_run"] else "Added"
    click.echo(log_text(f"{verb} the case {case.id} at {case.file}:{case.line}."))
    if given["execution"]:
        click.echo("It holds production text: read it before you commit it.")
