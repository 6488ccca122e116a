"""Build the case, and write it only once the dataset is known to load with it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from gate.digest import digest
from gate.errors import InputError
from gate.files import write_whole
from gate.monitor.adding.appending import append_row
from gate.monitor.intake import name_of, stored_form
from gate.monitor.logs.executions import read_executions
from gate.monitor.logs.files import find_logs, open_log
from gate.monitor.store.queue import EXECUTION
from gate.monitor.store.scores import find_executions
from gate.monitor.watched import Watched
from gate.monitor.workspace import Workspace
from gate.records.case import Case
from gate.records.monitor_history import Execution
from gate.suite.case_matching import question_of
from gate.suite.check_syntax import parse_criteria
from gate.suite.lint import lint_suite
from gate.suite.problems import quoted
from gate.suite.project import Suite, load_project
from gate.suite.sources import Overlay


@dataclass(frozen=True, kw_only=True)
class Wish:
    """What the person asked for. `fields` are a case's own, and win over the execution's."""

    execution: str | None = None
    suite: str | None = None
    to: str | None = None
    logs: tuple[str, ...] = ()
    fields: dict[str, Any] = field(default_factory=dict)


def add_case(workspace: Workspace, wish: Wish, *, dry_run: bool) -> tuple[Case, dict[str, Any]]:
    """The case as the dataset now gives it, and the fields that were written."""
    execution = _find_execution(workspace, wish) if wish.execution else None
    watched = workspace.suite(wish.suite or (execution.suite if execution else None))
    fields = _fields(watched, execution, wish)
    project, file = workspace.project, _dataset_file(watched.suite, wish.to)
    data = append_row(project.source.read(file), file, fields)
    after = load_project(Overlay(project.source, {file: data}), project.config_path)
    case = _the_new_case(watched.suite, after.suites[watched.name], file)
    if not dry_run:
        write_whole(workspace.repository.root / file, data)
    return case, fields


def _fields(watched: Watched, execution: Execution | None, wish: Wish) -> dict[str, Any]:
    fields = dict(wish.fields)
    if execution:
        logged = {
            "input": execution.written_input(),
            "context": execution.context,
            "expected": execution.expected,
            "notes": f"From the production execution {wish.execution}.",
        }
        fields = {name: value for name, value in logged.items() if value} | fields
        if variables := execution.vars | fields.get("vars", {}):
            fields["vars"] = variables
    if not ("input" in fields or "vars" in fields):
        raise InputError("There is nothing to add.", mend="Name an execution, or give --input.")
    fields.setdefault(
        "id", "added-" + digest(fields.get("input"), fields.get("context"), fields.get("vars"))[:8]
    )
    if not {"expected", "must_contain", "must_not_contain", "criteria"} & fields.keys():
        fields |= _default_demands(watched, fields.get("feedback"))
    return {"id": fields.pop("id"), **fields}


def _default_demands(watched: Watched, complaint: str | None) -> dict[str, Any]:
    if complaint and watched.suite.policy.judge:
        said = " ".join(complaint.split())
        rubric = f'The answer gives the user no cause for this complaint: "{said}"'
        return {"criteria": [{"name": "complaint", "rubric": rubric}]}
    if not (watched.criteria or watched.checks):
        mend = "Give --expected, --must-contain or --must-not-contain."
        raise InputError("The suite has no judge, so the case needs a rule.", mend=mend)
    # What the monitor held the execution to, where the suite does not give it to every case.
    demands = {"checks": watched.watch.checks}
    if watched.criteria != parse_criteria(watched.suite.config.criteria):
        demands["criteria"] = watched.watch.criteria or "default"
    return {name: value for name, value in demands.items() if value}


def _find_execution(workspace: Workspace, wish: Wish) -> Execution:
    name = wish.execution or ""
    # Most executions are never sampled, so the logs are searched where the store has none.
    found = []
    if not wish.logs:
        with workspace.open_store() as store, store.reading() as connection:
            found = find_executions(connection, name)
    found = found or list(_logged(workspace, wish))
    found = [execution for execution in found if wish.suite in (None, execution.suite)]
    if not found:
        mend = "Give the `id` of a log line, and --log FILE if `monitor.logs` does not hold it."
        raise InputError(f"There is no execution {quoted(name)}.", mend=mend)
    if len({(execution.suite, execution.messages[-1]) for execution in found}) > 1:
        mend = "Give --input in place of the id, or --suite."
        raise InputError(f"The id {quoted(name)} names several executions.", mend=mend)
    return found[-1]


def _logged(workspace: Workspace, wish: Wish) -> Iterator[Execution]:
    suites = (wish.suite,) if wish.suite in workspace.suites else tuple(workspace.suites)
    # JSON writers may escape other characters, so only these are sure to stand as they are.
    plain_part = max(re.split(r"[^A-Za-z0-9_-]", wish.execution or ""), key=len)
    for path in find_logs(wish.logs or workspace.log_patterns, workspace.directory)[0]:
        with open_log(path, str(path)) as log:
            for _, value in log.values(mentioning=plain_part.lower().encode()):
                for each in read_executions(value, suites):
                    if isinstance(each, Execution) and name_of(each) == wish.execution:
                        yield EXECUTION.validate_json(stored_form(each, workspace.masker))


def _dataset_file(suite: Suite, wanted: str | None) -> str:
    if wanted is None:
        return suite.dataset_files[-1]
    if wanted not in suite.dataset_files:
        mend = f"Its files are: {', '.join(suite.dataset_files)}."
        raise InputError(f"This is not in the dataset of {suite.name}.", file=wanted, mend=mend)
    return wanted


def _the_new_case(before: Suite, after: Suite, file: str) -> Case:
    def content(case: Case) -> Case:
        return case.model_copy(update={"line": None})

    known = {case.id: content(case) for case in before.cases}
    new = [case for case in after.cases if known.get(case.id) != content(case)]
    if len(new) != 1 or len(after.cases) != len(before.cases) + 1:
        problem = "A case cannot be appended here without changing the others."
        raise InputError(problem, file=file, mend="Add it by hand, or give --to another file.")
    for case in before.cases:
        if question_of(case) == question_of(new[0]):
            problem = f"The case {quoted(case.id)} asks the same already."
            raise InputError(problem, file=case.file, line=case.line, mend="Edit that one.")
    old_problems = {str(problem) for problem in lint_suite(before)}
    for found in lint_suite(after):
        if str(found) not in old_problems:
            raise InputError(f"With the new case: {found}", mend="Nothing was written.")
    return new[0]
