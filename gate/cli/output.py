"""Hand a result to the user: the report files, the terminal and the exit code."""

import os
import shutil
import sys
from collections.abc import Mapping
from typing import Any

import click

from gate.cli.options import REPORT_KINDS
from gate.records.result import Result
from gate.report.outputs import write_reports
from gate.report.terminal import render_terminal


def terminal_style() -> dict[str, Any]:
    color = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    return {"color": color, "width": shutil.get_terminal_size((100, 24)).columns}


def deliver(result: Result, given: Mapping[str, Any]) -> None:
    """`given` holds the values of `report_options`."""
    paths = {kind: given[kind] for kind in REPORT_KINDS if given[kind]}
    try:
        write_reports(result, **paths)
    finally:
        # A full disk must not cost the verdict, nor a closed pipe the files.
        click.echo(render_terminal(result, **terminal_style()), nl=False)
    for path in paths.values():
        click.echo(f"Wrote {path}", err=True)
