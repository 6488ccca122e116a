"""What a run would call and cost, and what it could not tell."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from math import ceil
from statistics import fmean

from gate.masking import Masker
from gate.records.answer import Answer
from gate.records.plan import CategoryReach, FlakyCase, Plan, SuitePlan
from gate.records.policy import FULL_RUNS, Caps, Mode
from gate.records.sample import BASELINE, CANDIDATE, Draw, Sample
from gate.run.caller import open_caller
from gate.run.prices import price_of
from gate.run.progress import Progress
from gate.run.sampler import Session, open_sampler
from gate.run.settings import CallSettings
from gate.suite.alignment import SuitePair
from gate.verdict.history import is_cut_short
from gate.verdict.power import call_range, detectable_drop
from gate.verdict.trial import Trial
from gate.workflows.change import Change, scope_change
from gate.workflows.compare import RunOptions, lineups_of
from gate.workflows.lineup import Lineup
from gate.workflows.suite_run import grading_calls, sample_until_decided

# Stand-ins until a cached answer shows the real lengths.
_BYTES_A_TOKEN, _ANSWER_TOKENS = 4, 300
_JUDGE_INSTRUCTION_TOKENS = 500
_ENOUGH_TO_TELL = 3
_CASES_MEASURED = 200


def plan(change: Change, options: RunOptions, environ: Mapping[str, str]) -> Plan:
    scope = scope_change(change)
    lineups = lineups_of(change, scope)
    settings = options.settings(environ, scope.config.caps, release=scope.release)
    # With no call allowed, a run goes exactly as far as the cache takes it.
    cache_only = replace(settings, caps=Caps(calls=0))
    masker = Masker(environ)
    planned = {lineup.pair.name for lineup in lineups}
    blockers = [pair.blocker for pair in scope.due if pair.blocker]
    return masker.mask_record(
        Plan(
            mode=scope.mode,
            release=scope.release,
            suites=tuple(asyncio.run(_plan_suites(lineups, cache_only, environ, masker))),
            skipped=tuple(pair.name for pair in scope.suites if pair.name not in planned),
            findings=(*scope.findings, *blockers),
            caps=settings.caps,
            blame_calls=scope.config.blame_calls,
        )
    )


async def _plan_suites(
    lineups: Sequence[Lineup], settings: CallSettings, environ: Mapping[str, str], masker: Masker
) -> list[SuitePlan]:
    async with open_caller(settings, environ, masker) as caller:
        session = Session(caller, environ, Progress())
        return [await _plan_suite(lineup, session) for lineup in lineups]


async def _plan_suite(lineup: Lineup, session: Session) -> SuitePlan:
    pair, mode = lineup.pair, lineup.comparisons[0].mode
    critical = [case.id for case in pair.cases if case.critical]
    async with open_sampler(session, pair, lineup.seed) as sampler, sampler.opened(lineup.variants):
        trials = [Trial(pair.cases, pair.policy, terms) for terms in lineup.comparisons]
        await sample_until_decided(trials, sampler, pair.name)
        replayed = list(sampler.samples.values())
        earlier_runs = [
            Draw(side, case, "screen", repeat)
            for side in (BASELINE, CANDIDATE)
            for case in critical
            for repeat in range(FULL_RUNS["full"])
            if side in lineup.variants
        ]
        await sampler.draw(earlier_runs, "")
        known = list(sampler.samples.values())
    answers = [sample.answer for sample in known if sample.answer]
    fewest, most = _answers_left(lineup, replayed)
    grading = fmean(grading_calls(case, pair.policy) for case in pair.cases)
    prices = _prices(lineup, answers, grading)
    flaky, untried = _critical_cases(critical, known, mode)
    return SuitePlan(
        name=pair.name,
        cases=len(pair.cases),
        variants=tuple(lineup.variants),
        cached=sum(sample.answer is not None for sample in replayed),
        # A failed rule or a repeated answer spares the judge, so none of its calls is certain.
        calls=(fewest, ceil(most * (1 + grading))),
        cost=(0, 0) if not most else prices and (fewest * prices[0], most * sum(prices)),
        lengths_known=bool(answers),
        categories=tuple(_reach(pair, mode)),
        flaky_critical=flaky,
        untried_critical=untried,
    )


def _answers_left(lineup: Lineup, replayed: Sequence[Sample]) -> tuple[int, int]:
    uncached = [sample for sample in replayed if is_cut_short(sample)]
    if not uncached:
        return 0, 0
    # Sides that are the same share their answers.
    unanswered = {
        (lineup.variants[draw.variant].digest, draw.case_id, draw.phase, draw.repeat)
        for sample in uncached
        if sample.answer is None and (draw := sample.draw)
    }
    pair = lineup.pair
    most = sum(call_range(pair.cases, pair.policy, terms)[1] for terms in lineup.comparisons)
    return len(unanswered), max(most - sum(bool(s.score) for s in replayed), len(unanswered))


def _prices(
    lineup: Lineup, answers: Sequence[Answer], grading: float
) -> tuple[float, float] | None:
    """Of one answer, and of grading it."""
    pair = lineup.pair
    if answers:
        asked = round(fmean(answer.input_tokens for answer in answers))
        written = round(fmean(answer.output_tokens for answer in answers))
    else:
        requests = map(pair.candidate.request, pair.cases[:_CASES_MEASURED])
        sizes = [sum(len(turn.content.encode()) for turn in each.messages) for each in requests]
        asked, written = ceil(fmean(sizes) / _BYTES_A_TOKEN), _ANSWER_TOKENS
    models = [variant.model for variant in lineup.variants.values()]
    sides = [price_of(model, asked, written) if model else None for model in models]
    judge, judged = pair.policy.judge, asked + written + _JUDGE_INSTRUCTION_TOKENS
    verdict = price_of(judge, judged, _ANSWER_TOKENS) if judge and grading else 0
    known = [price for price in sides if price is not None]
    if verdict is None or len(known) < len(sides):
        return None
    return fmean(known), verdict * grading


def _reach(pair: SuitePair, mode: Mode) -> Iterator[CategoryReach]:
    sizes = Counter(case.category for case in pair.cases)
    for name, size in sizes.items():
        threshold = pair.policy.thresholds.of(name)
        detectable = detectable_drop(size, threshold, mode, len(sizes))
        yield CategoryReach(name=name, cases=size, threshold=threshold, detectable=detectable)


def _critical_cases(
    critical: Sequence[str], samples: Sequence[Sample], mode: Mode
) -> tuple[tuple[FlakyCase, ...], tuple[str, ...]]:
    passed: dict[tuple[str, str], list[bool]] = defaultdict(list)
    for sample in samples:
        if sample.score:
            passed[sample.draw.case_id, sample.draw.variant].append(sample.score.passed)
    flaky, untried = [], []
    for case in critical:
        sides = [passed[case, CANDIDATE], passed[case, BASELINE]]
        if mixed := next((runs for runs in sides if len(set(runs)) == 2), None):
            blocks = 1 - fmean(mixed) ** FULL_RUNS[mode]
            flaky.append(FlakyCase(id=case, passes=sum(mixed), samples=len(mixed), blocks=blocks))
        elif max(map(len, sides)) < _ENOUGH_TO_TELL:
            untried.append(case)
    return tuple(sorted(flaky, key=lambda case: -case.blocks)), tuple(untried)
