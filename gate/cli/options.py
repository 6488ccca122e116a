"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

F = TypeVar("F", bound=Callable[..., Any])
FILE = click.Path(dir_okay=False, path_type=Path)
REPORT_KINDS = ("json", "markdown", "html", "junit")


def _together(*options: Callable[[F], F]) -> Callable[[F], F]:
    def apply(function: F) -> F:
        for option in reversed(options):
            function = option(function)
        return function

    return apply


def config_option(function: F) -> F:
    return click.option("--config", type=FILE, help="The config. Default: the nearest gate.yml.")(
        function
    )


def mode_option(function: F) -> F:
    return click.option(
        "--mode",
        type=click.Choice(["quick", "standard", "full"], case_sensitive=False),
        help="2, 3 or 5 full runs. Default: quick, or full for a release branch.",
    )(function)


def change_options(function: F) -> F:
    """What is compared; read by `gate.cli.arguments.change_from`."""
    return _together(
        click.option(
            "--base",
            metavar="REF",
            help="Compare with the merge base of HEAD and REF. Default: the default branch.",
        ),
        config_option,
        mode_option,
        click.option("--all", "run_all", is_flag=True, help="Run unchanged suites too."),
        click.option("--against-none", is_flag=True, help="Also compare with no prompt or skill."),
        click.option("--suite", multiple=True, metavar="NAME", help="Only this suite."),
        click.option("--category", multiple=True, metavar="NAME", help="Only this category."),
        click.option("--tag", multiple=True, metavar="NAME", help="Only cases with this tag."),
        click.option("--failed", is_flag=True, help="Only the cases that failed last time."),
    )(function)


def cache_options(function: F) -> F:
    return _together(
        click.option("--no-cache", is_flag=True, help="Neither read nor store answers."),
        click.option(
            "--cache-dir",
            type=click.Path(file_okay=False, path_type=Path),
            envvar="GATE_CACHE_DIR",
            help="Where answers are kept. Default: $GATE_CACHE_DIR, or .git/gate.",
        ),
    )(function)


def spending_options(function: F) -> F:
    """How calls are made; read by `gate.cli.arguments.run_options_from`."""
    return _together(
        cache_options,
        click.option(
            "--concurrency",
            type=click.IntRange(1, 1024),
            metavar="N",
            help="Calls in flight. Default: found by itself.",
        ),
        click.option("--max-calls", type=click.IntRange(0), metavar="N", help="Cap on calls."),
        click.option(
            "--max-cost", type=click.FloatRange(0, 1e9), metavar="USD", help="Cap on money."
        ),
        click.option(
            "--max-seconds",
            type=click.FloatRange(0, 1e9, min_open=True),
            metavar="S",
            help="Cap on time.",
        ),
    )(function)


def report_options(function: F) -> F:
    return _together(
        click.option("--json", type=FILE, help="Write the result, with every sample."),
        click.option("--markdown", type=FILE, help="Write the Markdown report."),
        click.option("--html", type=FILE, help="Write the HTML report."),
        click.option("--junit", type=FILE, help="Write JUnit XML."),
    )(function)
