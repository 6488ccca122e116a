"""Drive a trial with a scripted model."""

from dataclasses import dataclass

from benchmarks.error_rates.simulation import run_trial
from gate.records.answer import Answer, Fault
from gate.records.case import Case
from gate.records.comparison import Comparison, Terms
from gate.records.policy import Policy
from gate.records.sample import BASELINE, CANDIDATE, CheckResult, CriterionScore, Sample, Score
from gate.verdict.outcome import settle
from gate.verdict.trial import Trial

DOWN = Fault(kind="provider", message="HTTP 500 from the model.")


def suite(critical=(), **sizes):
    """suite(a=2) has the cases a0 and a1 in category a."""
    return [
        Case(id=f"{name}{n}", input=(), category=name, critical=f"{name}{n}" in critical)
        for name, size in sizes.items()
        for n in range(size)
    ]


def check(passed, name="is right", source="checks", strength="exact", **fields):
    return CheckResult(name=name, source=source, strength=strength, passed=passed, **fields)


def scored(draw, value, *checks, judged=False, **answer):
    criteria = (CriterionScore(name="tone", weight=1, score=value, reason=""),) if judged else ()
    score = Score(value=float(value), passed=value >= 0.7, checks=checks, criteria=criteria)
    return Sample(draw=draw, answer=Answer(**{"text": ""} | answer), score=score)


def fails(*ids, variant=CANDIDATE):
    """A model that always passes, except that one variant always fails these cases."""
    return lambda draw: not (draw.variant == variant and draw.case_id in ids)


@dataclass
class Decided:
    comparison: Comparison
    rounds: list

    @property
    def samples(self):
        return [sample for samples in self.rounds for sample in samples]

    @property
    def outcome(self):
        release = self.comparison.terms.release
        return settle(self.comparison.findings, (), "", release=release, enforce=True)

    @property
    def verdict(self):
        return self.outcome.verdict

    def all(self, kind):
        return [finding for finding in self.comparison.findings if finding.kind == kind]

    def one(self, kind):
        (finding,) = self.all(kind)
        return finding


def decide(cases, script, policy=None, **terms):
    """The script gives a score, a Fault or a whole Sample for each draw."""

    def model(draw):
        reply = script(draw)
        if isinstance(reply, Fault):
            return Sample(draw=draw, fault=reply)
        return reply if isinstance(reply, Sample) else scored(draw, reply)

    trial = Trial(cases, policy or Policy(), Terms(**{"reference": BASELINE} | terms))
    return Decided(*run_trial(trial, model))
