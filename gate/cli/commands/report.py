from pathlib import Path
from typing import Any

import click

from gate.cli.options import FILE, report_options


@click.command("report")
@click.argument("results", nargs=-1, required=True, type=FILE, metavar="RESULT...")
@report_options
@click.option("--exit-code", is_flag=True, help="Exit by the verdict, as `gate run` does.")
def command(results: tuple[Path, ...], exit_code: bool, **given: Any) -> None:
    """Make reports from stored results, with no model call.

    RESULT is a file that `gate run --json` wrote. Several are merged as the parts of one run, and
    a suite that none of them holds is inconclusive.
    """
    from gate.cli.output import deliver
    from gate.report.storage import load_result
    from gate.report.wording import absent_suites
    from gate.workflows.results import merge_results

    parts = [load_result(path) for path in results]
    # A matrix that lost all but one part must not pass for a whole run.
    whole = len(parts) == 1 and (parts[0].partial or not absent_suites(parts[0]))
    result = parts[0] if whole else merge_results(parts)
    deliver(result, given)
    raise click.exceptions.Exit(result.exit_code if exit_code else 0)
