"""From a judgement, or an error in its place, to the report that GitHub shows."""

import shlex

from gate.errors import GateError, InputError
from gate.github.judging import Judgement
from gate.github.runner import Runner
from gate.github.task import Task
from gate.records.finding import Finding
from gate.records.result import Result
from gate.report.markdown import render_markdown
from gate.suite.problems import ManyProblems
from gate.workflows.results import decided, undecided

# It leaves room for a note and the comment's marker.
_REPORT_BYTES = 63_000
_FOOTER = "\n<sub>"


def failed(error: Exception, runner: Runner) -> Judgement:
    """An error as a result, so that it reaches the check, the comment and the summary."""
    if isinstance(error, InputError):
        problems = error.problems if isinstance(error, ManyProblems) else (error,)
        for problem in problems:
            runner.annotate("error", str(problem), file=problem.file, line=problem.line)
        result = decided(
            Finding(kind="lint", level="inconclusive", message=str(p)) for p in problems
        )
        return Judgement(result.model_copy(update={"exit_code": error.exit_code}))
    if isinstance(error, GateError):
        return Judgement(undecided("crash", str(error)))
    if runner.environ.get("GATE_DEBUG"):
        raise error
    return Judgement(undecided("crash", f"The gate crashed ({type(error).__name__}: {error})."))


def present(judgement: Judgement, runner: Runner, task: Task | None) -> tuple[Result, str]:
    result = runner.masker.mask_record(
        _placed(judgement.result, task) if task else judgement.result
    )
    # Elsewhere there is no open pull request to post a sign-off on.
    offered = result.can_sign_off and task is not None and task.kind != "branch"
    report = render_markdown(
        result.model_copy(update={"can_sign_off": offered}),
        limit=_REPORT_BYTES,
        sign_off_line=True,
        run_url=runner.run_url,
    )
    if judgement.note:
        before, footer, after = report.rpartition(_FOOTER)
        report = f"{before}\n{judgement.note}\n{footer}{after}"
    return result, report


def _placed(result: Result, task: Task) -> Result:
    command = result.reproduce
    if result.release and (branch := task.target_branch):
        # A reader's clone knows the release branch only as the remote's.
        local, remote = (shlex.join(["--base", name]) for name in (branch, f"origin/{branch}"))
        command = command.replace(local, remote)
    return result.model_copy(update={"base": task.base, "head": task.head, "reproduce": command})
