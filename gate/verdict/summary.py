"""What each side and each case scored, for the report."""

import math
from collections.abc import Sequence
from statistics import fmean

from gate.records.check import Strength
from gate.records.comparison import SideSummary
from gate.records.sample import Sample, Score
from gate.verdict.history import rated_checks, scores_of

SLOW_SECONDS = 15


def summarize_side(variant: str, by_case: Sequence[list[Sample]]) -> SideSummary:
    """Rates come from the full runs alone, since confirming draws favour the hard cases."""
    samples = [sample for case in by_case for sample in case]
    runs = [[sample for sample in case if sample.draw.phase == "screen"] for case in by_case]
    run_scores = [scores_of(case) for case in runs]
    scores = [score for case in run_scores for score in case]
    answers = [sample.answer for sample in samples if sample.answer]
    seconds = sorted(answer.seconds for answer in answers)
    costs = [answer.cost for answer in answers if answer.cost is not None]
    return SideSummary(
        variant=variant,
        samples=len(samples),
        missing=sum(sample.score is None for sample in samples),
        pass_rate=fmean([score.passed for score in scores]) if scores else None,
        check_pass_rates=_check_pass_rates(scores),
        run_scores=_run_means(runs),
        spread=_pooled_spread([[score.value for score in case] for case in run_scores]),
        unsupported_claims=_unsupported_claims(scores),
        simulated_tools=any(call.simulated for answer in answers for call in answer.tool_calls),
        input_tokens=sum(answer.input_tokens for answer in answers),
        output_tokens=sum(answer.output_tokens for answer in answers),
        cost=sum(costs) if len(costs) == len(answers) else None,
        median_seconds=_quantile(seconds, 0.5),
        p95_seconds=_quantile(seconds, 0.95),
        slow_answers=sum(taken > SLOW_SECONDS for taken in seconds),
    )


def _pooled_spread(by_case: Sequence[Sequence[float]]) -> float | None:
    squares, freedom = 0.0, 0
    for values in by_case:
        if len(values) > 1:
            mean = sum(values) / len(values)
            squares += sum([(value - mean) ** 2 for value in values])
            freedom += len(values) - 1
    return math.sqrt(squares / freedom) if freedom else None


def _quantile(ordered: Sequence[float], share: float) -> float | None:
    return ordered[math.ceil(share * len(ordered)) - 1] if ordered else None


def _check_pass_rates(scores: Sequence[Score]) -> dict[Strength, float]:
    results: dict[Strength, list[bool]] = {}
    for score in scores:
        for check in rated_checks(score):
            results.setdefault(check.strength, []).append(check.passed)
        if score.criteria:
            # The judge's criteria pass or fail together, by their weighted score.
            results.setdefault("semantic", []).append(score.passed)
    return {strength: fmean(passed) for strength, passed in results.items()}


def _run_means(runs: Sequence[list[Sample]]) -> tuple[float, ...]:
    by_repeat: dict[int, list[float]] = {}
    for case in runs:
        for sample in case:
            if sample.score:
                by_repeat.setdefault(sample.draw.repeat, []).append(sample.score.value)
    return tuple(fmean(values) for _, values in sorted(by_repeat.items()))


def _unsupported_claims(scores: Sequence[Score]) -> int | None:
    claims = [claim for score in scores for check in score.checks for claim in check.claims]
    return sum(not claim.supported for claim in claims) if claims else None
