import asyncio

import pytest

from gate.checks.scorer import Scorer
from gate.masking import Masker
from gate.records.answer import Answer, Message
from gate.records.case import Case
from gate.records.policy import Policy
from gate.records.target import ModelSpec
from gate.run.caller import open_caller
from gate.run.settings import CallSettings
from gate.suite.check_syntax import parse_checks, parse_criteria


class Bench:
    """Scores answers with the real caller, against the stand-in server where there is one."""

    def __init__(self, server=None):
        self.files, self.scorer_options, self.cache_file = {}, {}, None
        self.model = server and ModelSpec(**server.model())

    def case(self, checks=(), criteria=None, input="Where is my order?", **fields):
        return Case(
            id="case",
            input=(Message("user", input),),
            checks=parse_checks(checks, "checks", self.files.__getitem__),
            criteria=parse_criteria(criteria),
            **fields,
        )

    def scores(self, case, answers, request=None, red_lines=(), risk=None):
        red_lines = parse_checks(red_lines, "red_lines", self.files.__getitem__)
        policy = Policy(judge=self.model, embedder=self.model, red_lines=red_lines, risk=risk)
        answers = [Answer(text=one) if isinstance(one, str) else one for one in answers]

        async def run():
            async with (
                open_caller(CallSettings(cache_file=self.cache_file), {}, Masker({})) as caller,
                Scorer(policy, caller, **self.scorer_options) as scorer,
            ):
                return [await scorer.score(case, answer, request) for answer in answers]

        return asyncio.run(run())

    def score(self, case, answer, **options):
        return self.scores(case, [answer], **options)[0]

    def check(self, check, answer, request=None, **fields):
        """The one check's result, or the fault."""
        score = self.score(self.case([check], **fields), answer, request=request)
        return score.checks[0] if hasattr(score, "checks") else score


@pytest.fixture
def bench():
    return Bench()


@pytest.fixture
def judged(server):
    return Bench(server)
