import os
from pathlib import Path

import click

from gate.cli.options import config_option


@click.command("lint")
@config_option
def command(config: Path | None) -> None:
    """Check the config, cases and prompts, with no model call.

    Prints one line for each problem, and exits with 2 if there is any.
    """
    from gate.errors import InputError
    from gate.masking import Masker
    from gate.report.escaping import log_text
    from gate.wording import count
    from gate.workflows.lint import lint

    report = lint(Path.cwd(), config)
    if not report.problems:
        click.echo(
            f"No problems in {count(report.suites, 'suite')}, {count(report.cases, 'case')}."
        )
        return
    masker = Masker(os.environ)
    for problem in report.problems:
        click.echo(log_text(masker.mask(str(problem))), err=True)
    click.echo(f"{count(len(report.problems), 'problem')}.", err=True)
    raise click.exceptions.Exit(InputError.exit_code)
