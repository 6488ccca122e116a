"""What a job leaves on the runner: report files, outputs, the job summary and the log."""

import json
import os
from collections.abc import Callable
from pathlib import Path

from gate.errors import GateError
from gate.files import write_whole
from gate.github.runner import Runner
from gate.records.comparison import ScopeChange
from gate.records.result import Result
from gate.report.outputs import write_reports
from gate.report.terminal import render_terminal

_FILES = {
    "json": "result.json",
    "markdown": "report.md",
    "html": "report.html",
    "junit": "junit.xml",
}
_LOG_WIDTH = 100


def deliver(result: Result, markdown: str, runner: Runner) -> int:
    """Returns the job's exit code. One part that fails does not keep back the others."""
    # The terminal's way to sign off, with --accept, does nothing for a check.
    logged = result.model_copy(update={"can_sign_off": False})
    runner.log(render_terminal(logged, color=False, width=_LOG_WIDTH))
    exit_code = result.exit_code
    steps: tuple[Callable[[], None], ...] = (
        lambda: runner.add_summary(markdown),
        lambda: runner.set_outputs(_verdict_outputs(result)),
        lambda: runner.set_outputs(_write_files(result, markdown, runner)),
    )
    for step in steps:
        try:
            step()
        except GateError as error:
            runner.annotate("error", str(error))
            exit_code = exit_code or error.exit_code
    return exit_code


def _verdict_outputs(result: Result) -> dict[str, str]:
    scores = {
        suite.name: _scores(main.overall)
        | {"categories": {scope.category: _scores(scope) for scope in main.categories}}
        for suite in result.suites
        for main in suite.comparisons[:1]
    }
    return {
        "verdict": result.verdict,
        "reason": " ".join(result.reason.split()),
        "signed-off": json.dumps(result.signed_off),
        "fingerprint": result.fingerprint,
        "scores": json.dumps(scores),
    }


def _scores(scope: ScopeChange) -> dict[str, object]:
    figures = {"baseline": scope.reference, "candidate": scope.subject, "change": scope.change}
    return {name: None if value is None else round(value, 4) for name, value in figures.items()}


def _write_files(result: Result, markdown: str, runner: Runner) -> dict[str, str]:
    folder = Path(os.path.normpath(runner.workspace / runner.inputs.report_dir))
    paths = {kind: folder / name for kind, name in _FILES.items()}
    inside = folder.is_relative_to(runner.workspace)
    # The change can commit a link, to have the reports overwrite or a later step upload its target.
    if inside and any(path.resolve() != path for path in paths.values()):
        raise GateError(f"No report was written: {runner.inputs.report_dir} holds or is a link.")
    write_reports(result, json=paths["json"], html=paths["html"], junit=paths["junit"])
    write_whole(paths["markdown"], markdown)
    # Later steps run outside the container, where the workspace has another path.
    places = {f"{kind}-report": path for kind, path in paths.items()} | {"report-dir": folder}
    return {
        name: str(path.relative_to(runner.workspace) if inside else path)
        for name, path in places.items()
    }
