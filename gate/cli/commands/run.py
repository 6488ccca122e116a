import os
from typing import Any

import click

from gate.cli.options import change_options, report_options, spending_options


@click.command("run")
@change_options
@report_options
@spending_options
@click.option("--fail-fast", is_flag=True, help="Stop at the first crossed red line.")
@click.option("--no-blame", is_flag=True, help="Do not look for the lines that did the harm.")
@click.option(
    "--accept", multiple=True, metavar="FINGERPRINT", help="Sign off on this content's findings."
)
@click.option("--reason", help="Why, for --accept; it is recorded in the report.")
def command(**given: Any) -> None:
    """Judge the working tree against its base.

    Exits 0 on a pass, 1 on a fail, 2 on bad config or input, and 3 when nothing could be decided.
    """
    from contextlib import suppress
    from dataclasses import replace

    from gate.cli.arguments import acceptances_from, change_from, run_options_from, state_folder
    from gate.cli.output import deliver
    from gate.cli.progress_bar import progress_bar
    from gate.errors import GateError
    from gate.workflows.compare import compare
    from gate.workflows.selection import remember_failures

    change = change_from(given)
    change = replace(change, acceptances=acceptances_from(change.repository, given))
    options = replace(
        run_options_from(change.repository, given),
        stop_at_red_line=given["fail_fast"],
        blame=not given["no_blame"],
    )
    with progress_bar() as progress:
        result = compare(change, options, os.environ, progress)
    # The list only serves --failed, and a read-only checkout is no reason to fail a gate.
    with suppress(GateError):
        remember_failures(state_folder(change.repository, given), result)
    deliver(result, given)
    raise click.exceptions.Exit(result.exit_code)
