"""The edits that blame found, as notes on the lines of the pull request's diff."""

from difflib import SequenceMatcher

from gate.errors import GateError
from gate.github.check import as_title
from gate.github.remote import Remote
from gate.github.task import Task
from gate.records.blame import Edit
from gate.records.result import Result
from gate.suite.sources import GitTree

_MOST = 50


def annotations(result: Result, task: Task, remote: Remote) -> list[dict[str, object]]:
    blamed = [
        (suite.name, blame.message, edit)
        for suite in result.suites
        if (blame := suite.blame)
        for cause in blame.causes
        for edit in cause.edits
    ]
    notes: list[dict[str, object]] = []
    for suite, message, edit in blamed[:_MOST]:
        first = max(edit.first_line + _shift(edit, task, remote), 1)
        notes.append(
            {
                "path": edit.file,
                "start_line": first,
                "end_line": first + max(edit.last_line - edit.first_line, 0),
                "annotation_level": "failure" if result.exit_code else "warning",
                "title": as_title(f"This change harms {suite}"),
                "message": message,
            }
        )
    return notes


def _shift(edit: Edit, task: Task, remote: Remote) -> int:
    """Blame counts the lines of the merge; the check is on the head, which lacks the base's."""
    if task.tree == task.commit or not remote.fetch(task.commit):
        return 0
    try:
        merged, head = (
            GitTree(remote.repository, commit).read(edit.file).splitlines()
            for commit in (task.tree, task.commit)
        )
    except GateError:
        return 0
    blocks = SequenceMatcher(None, merged, head).get_matching_blocks() if merged != head else []
    return next((b.b - b.a for b in blocks if b.a < edit.first_line <= b.a + b.size), 0)
