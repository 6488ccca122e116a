"""Find every mistake in a project's files that needs no model to be found."""

from dataclasses import dataclass
from pathlib import Path

from gate.errors import InputError
from gate.suite.git import Repository
from gate.suite.lint import lint_suite
from gate.suite.problems import Problems
from gate.suite.project import load_project
from gate.suite.sources import WorkingTree
from gate.workflows.local_change import locate_config


@dataclass(frozen=True)
class LintReport:
    problems: list[InputError]
    # Of the suites that could be loaded.
    suites: int
    cases: int


def lint(folder: Path, config: Path | None) -> LintReport:
    try:
        repository = Repository.discover(folder)
    except InputError:
        # Nothing is compared, so a project that is not in git yet can be linted.
        root = folder.resolve()
        repository = Repository(root, root / ".git")
    source, path = WorkingTree(repository.root), locate_config(repository, folder, config)
    if not source.exists(path):
        mend = "Run `gate init` to write one, or name yours with --config."
        raise InputError("There is no such file.", file=path, mend=mend)
    problems, suites = Problems(), []
    with problems.collect():
        suites = list(load_project(source, path, problems).suites.values())
    for suite in suites:
        with problems.collect():
            problems.add(*lint_suite(suite))
    return LintReport(problems.found, len(suites), sum(len(suite.cases) for suite in suites))
