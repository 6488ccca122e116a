"""Simulated models and judges: each turns the gate's draws into samples."""

from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.random import Generator

from benchmarks.error_rates.scenarios import Rates, Truth
from gate.records.answer import Answer, Fault
from gate.records.case import DEFAULT_MIN_SCORE
from gate.records.sample import BASELINE, CANDIDATE, CriterionScore, Draw, Sample, Score

# Case ids are the cases' positions in the suite.
Model = Callable[[Draw], Sample]
MakeModel = Callable[[Truth, Generator], Model]

_FRESH, _CACHED = Answer(text="", batch="now"), Answer(text="", batch="earlier")
_SCORES = (Score(value=0, passed=False), Score(value=1, passed=True))


def rates_model(rates: dict[str, Rates], rng: Generator, answer: Answer = _FRESH) -> Model:
    """Any number of variants, each with a chance of passing each case."""
    chances = {variant: values.tolist() for variant, values in rates.items()}

    def sample(draw: Draw) -> Sample:
        passed = rng.random() < chances[draw.variant][int(draw.case_id)]
        return Sample(draw=draw, answer=answer, score=_SCORES[passed])

    return sample


def pass_or_fail(truth: Truth, rng: Generator) -> Model:
    return rates_model({BASELINE: truth.baseline, CANDIDATE: truth.candidate}, rng)


def cached(then: Callable[[Rates, Generator], Rates]) -> MakeModel:
    """The baseline's screening comes from an earlier run, when its pass rates were `then`."""

    def make(truth: Truth, rng: Generator) -> Model:
        today = pass_or_fail(truth, rng)
        earlier = rates_model({BASELINE: then(truth.baseline, rng)}, rng, _CACHED)
        return lambda draw: (
            earlier(draw) if draw.variant == BASELINE and draw.phase == "screen" else today(draw)
        )

    return make


warm_cache = cached(lambda rates, rng: rates)
# A fifth of the cases did better, or worse, before the provider changed the model.
model_got_worse = cached(lambda rates, rng: np.where(rng.random(len(rates)) < 0.2, 1.0, rates))
model_got_better = cached(lambda rates, rng: np.where(rng.random(len(rates)) < 0.2, 0.0, rates))


def faulty(share: float) -> MakeModel:
    """Samples go missing at random, after all retries."""

    def make(truth: Truth, rng: Generator) -> Model:
        model, fault = pass_or_fail(truth, rng), Fault(kind="provider", message="HTTP 500")
        return lambda draw: Sample(draw=draw, fault=fault) if rng.random() < share else model(draw)

    return make


def judge_fails_on_bad_answers(variant: str) -> MakeModel:
    def make(truth: Truth, rng: Generator) -> Model:
        model, fault = pass_or_fail(truth, rng), Fault(kind="judge", message="No verdict")

        def sample(draw: Draw) -> Sample:
            drawn = model(draw)
            if draw.variant == variant and drawn.score and not drawn.score.passed:
                return Sample(draw=draw, answer=drawn.answer, fault=fault)
            return drawn

        return sample

    return make


@cache
def _judged(value: float) -> Score:
    criterion = CriterionScore(name="quality", weight=1, score=value, reason="")
    return Score(value=value, passed=value >= DEFAULT_MIN_SCORE, criteria=(criterion,))


def _graded(draw: Draw, value: float, text: str) -> Sample:
    return Sample(draw=draw, answer=Answer(text=text), score=_judged(round(value, 2)))


def graded(truth: Truth, rng: Generator) -> Model:
    """Every answer is a new text, which a judge scores in tenths around the case's true mean."""
    means = {BASELINE: truth.baseline.tolist(), CANDIDATE: truth.candidate.tolist()}

    def sample(draw: Draw) -> Sample:
        value = rng.binomial(10, means[draw.variant][int(draw.case_id)]) / 10
        return _graded(draw, value, f"{draw.variant} {draw.phase} {draw.repeat}")

    return sample


def graded_with_zeros(truth: Truth, rng: Generator) -> Model:
    """Like `graded`, but the candidate loses its points in a few answers that score 0."""
    model = graded(Truth(truth.category, truth.baseline, truth.baseline), rng)
    kept = (truth.candidate / np.maximum(truth.baseline, 1e-9)).tolist()

    def sample(draw: Draw) -> Sample:
        if draw.variant == CANDIDATE and rng.random() > kept[int(draw.case_id)]:
            return _graded(draw, 0, f"nonsense {draw.phase} {draw.repeat}")
        return model(draw)

    return sample


def repeated_text(truth: Truth, rng: Generator) -> Model:
    """Temperature 0: each side has one text for a case, and the judge one opinion of it."""
    sides = {BASELINE: truth.baseline, CANDIDATE: truth.candidate}
    opinions = {side: (rng.binomial(10, means) / 10).tolist() for side, means in sides.items()}
    return lambda draw: _graded(draw, opinions[draw.variant][int(draw.case_id)], draw.variant)
