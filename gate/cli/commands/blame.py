import os
from typing import Any

import click

from gate.cli.options import FILE, change_options, report_options, spending_options


@click.command("blame")
@change_options
@click.option(
    "--calls",
    type=click.IntRange(1),
    default=1000,
    metavar="N",
    show_default=True,
    help="The most calls that the search may make.",
)
@click.option("--patch", type=FILE, help="Write the patch that reverts the guilty lines.")
@report_options
@spending_options
def command(**given: Any) -> None:
    """Find the lines of a change that made it fail.

    The verdict's samples come from the cache where `gate run` has drawn them. Exits 0 if a cause
    was named or nothing broke, and 3 if it cannot tell.
    """
    from dataclasses import replace

    from gate.cli.arguments import change_from, run_options_from
    from gate.cli.output import deliver
    from gate.cli.progress_bar import progress_bar
    from gate.errors import GateError
    from gate.files import write_whole
    from gate.workflows.compare import compare

    change = change_from(given)
    options = run_options_from(change.repository, given)
    options = replace(options, blame_calls=given["calls"])
    with progress_bar() as progress:
        result = compare(change, options, os.environ, progress)
    deliver(result, given)
    blames = [suite.blame for suite in result.suites if suite.blame]
    # Suites that share a prompt find the same patch.
    patch = "".join(dict.fromkeys(blame.patch for blame in blames))
    if patch and given["patch"]:
        write_whole(given["patch"], patch)
        click.echo(f"Wrote {given['patch']}; `git apply` it at the repository's root.", err=True)
    if result.verdict == "inconclusive" or any(blame.outcome != "found" for blame in blames):
        raise click.exceptions.Exit(GateError.exit_code)
    if not blames:
        click.echo("Nothing to blame: no drop was confirmed and no red line newly crossed.")
