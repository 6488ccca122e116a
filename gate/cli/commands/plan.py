import os
from typing import Any

import click

from gate.cli.options import FILE, cache_options, change_options


@click.command("plan")
@change_options
@cache_options
@click.option("--json", type=FILE, help="Write the plan as JSON.")
def command(**given: Any) -> None:
    """Show what a run would call and cost, without a call."""
    from gate.cli.arguments import change_from, run_options_from
    from gate.cli.output import terminal_style
    from gate.errors import GateError
    from gate.files import write_whole
    from gate.report.plan import render_plan
    from gate.workflows.plan import plan

    change = change_from(given)
    planned = plan(change, run_options_from(change.repository, given), os.environ)
    if given["json"]:
        write_whole(given["json"], planned.model_dump_json(indent=2))
    click.echo(render_plan(planned, **terminal_style()), nl=False)
    if any(finding.level == "inconclusive" for finding in planned.findings):
        raise click.exceptions.Exit(GateError.exit_code)
