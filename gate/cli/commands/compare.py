import math
import os
import shlex
import sys
from typing import Any

import click

from gate.cli.options import report_options


class _Share(click.FloatRange):
    name = "share"

    def __init__(self) -> None:
        super().__init__(0, 1)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        share = super().convert(value, param, ctx)
        return self.fail("Give a number from 0 to 1.", param, ctx) if math.isnan(share) else share


@click.command("compare", context_settings={"show_default": True})
@click.argument("base")
@click.argument("candidate")
@click.option("--overall", type=_Share(), default=0.02, help="The largest drop overall.")
@click.option("--category", type=_Share(), default=0.05, help="The largest drop in a category.")
@click.option(
    "--threshold",
    type=(str, _Share()),
    multiple=True,
    metavar="CATEGORY SHARE",
    help="The largest drop in this category.",
)
@click.option(
    "--evidence",
    type=click.Choice(["within_cases", "across_cases"]),
    default="within_cases",
    help="With across_cases, each case counts once however often it ran.",
)
@click.option(
    "--max-score", type=click.IntRange(1, 999), default=1, help="A perfect score, in rows."
)
@click.option(
    "--min-score", type=_Share(), default=0.7, help="The share of it from which a row passes."
)
@report_options
def command(base: str, candidate: str, **given: Any) -> None:
    """Judge two result files that were made elsewhere.

    BASE and CANDIDATE are promptfoo's JSON output, or rows of case, category and score in any
    table format. FILE#2 picks the second column of a promptfoo run. Exits as `gate run` does.
    """
    from gate.cli.output import deliver
    from gate.masking import Masker
    from gate.records.policy import Thresholds
    from gate.workflows.compare_files.comparing import compare_files
    from gate.workflows.compare_files.rows import Scale

    thresholds = Thresholds(
        overall=given["overall"],
        category=given["category"],
        categories=dict(given["threshold"]),
        evidence=given["evidence"],
    )
    result = compare_files(
        base,
        candidate,
        thresholds=thresholds,
        scale=Scale(top=given["max_score"], min_score=given["min_score"]),
        masker=Masker(os.environ),
        reproduce=shlex.join(["gate", *sys.argv[1:]]),
    )
    deliver(result, given)
    raise click.exceptions.Exit(result.exit_code)
