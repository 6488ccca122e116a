import asyncio

import pytest

from gate.checks.scorer import Scorer
from gate.records.answer import Answer
from gate.suite.lint import lint_suite
from gate.suite.project import load_project
from gate.suite.sources import WorkingTree
from gate.workflows.importing.convert import convert, loss_lines, write_files


class Outcome:
    """What an import wrote, read back from the disk as a run would."""

    def __init__(self, root, file):
        imported = convert(root / file, root)
        write_files(imported.draft)
        self.root, self.losses = root, "\n".join(loss_lines(imported.draft))
        self.reload()
        assert imported.problems == []
        assert [problem for suite in self.suites.values() for problem in lint_suite(suite)] == []

    def reload(self):
        self.suites = load_project(WorkingTree(self.root), "gate.yml").suites
        self.suite = next(iter(self.suites.values()))

    def sent(self, suite=None):
        suite = self.suites[suite] if suite else self.suite
        requests = map(suite.variant.request, suite.cases)
        return [[(turn.role, turn.content) for turn in request.messages] for request in requests]

    def passes(self, *answers, case=0):
        async def score():
            chosen = self.suite.cases[case]
            request = self.suite.variant.request(chosen)
            async with Scorer(self.suite.policy, None, code=WorkingTree(self.root)) as scorer:
                return [await scorer.score(chosen, Answer(text=one), request) for one in answers]

        return [getattr(result, "passed", result) for result in asyncio.run(score())]


@pytest.fixture
def import_file(repo):
    def run(file, files):
        repo.write(files)
        return Outcome(repo.path, file)

    return run


@pytest.fixture
def promptfoo(import_file):
    def run(files=None, **config):
        usual = {"prompts": ["Say {{word}}"], "providers": ["openai:gpt-4o-mini"]}
        return import_file("pf.yaml", {"pf.yaml": usual | config, **(files or {})})

    return run
