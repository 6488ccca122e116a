"""`gate action`"""

import os

import click


@click.command()
@click.pass_context
def command(context: click.Context) -> None:
    """Run as a step of a GitHub Actions job.

    Reads the runner's INPUT_* and GITHUB_* variables, judges the change that the event names,
    and posts the comment and the check.
    """
    from gate.github.action import run_action

    context.exit(run_action(os.environ))
