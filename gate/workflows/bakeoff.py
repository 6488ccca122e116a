"""Rank several variants of one suite, and test whether the leader's lead is real."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean, median

from gate.masking import Masker
from gate.records.bakeoff import Bakeoff, Standing
from gate.records.comparison import Comparison, Terms
from gate.records.policy import FULL_RUNS, Mode
from gate.records.sample import BASELINE, Draw, Sample
from gate.run.caller import open_caller
from gate.run.progress import Progress
from gate.run.sampler import Sampler, Session, open_sampler
from gate.run.settings import CallSettings
from gate.suite.alignment import SuitePair
from gate.suite.variant import Variant
from gate.verdict.exact_test import Sides, drop_p_value
from gate.verdict.history import is_judged, scores_of
from gate.verdict.outcome import settle
from gate.verdict.trial import Trial
from gate.wording import percent, points
from gate.workflows.lineup import seed_of
from gate.workflows.suite_run import sample_until_decided

_FALSE_LEADS = 0.025
# With more cases unanswered, a score says too little to rank by.
_LEAST_ANSWERED = 0.9


def bake_off(
    pair: SuitePair,
    contenders: Mapping[str, Variant],
    mode: Mode,
    settings: CallSettings,
    environ: Mapping[str, str],
    progress: Progress,
) -> Bakeoff:
    """The pair's candidate, the suite as it stands, is the baseline."""
    masker = Masker(environ)

    async def run() -> Bakeoff:
        async with open_caller(settings, environ, masker) as caller:
            return await _compete(pair, contenders, mode, Session(caller, environ, progress))

    return masker.mask_record(asyncio.run(run()))


async def _compete(
    pair: SuitePair, contenders: Mapping[str, Variant], mode: Mode, session: Session
) -> Bakeoff:
    variants = {BASELINE: pair.candidate, **contenders}
    seed = seed_of(variants)
    trials = {
        name: Trial(
            pair.cases, pair.policy, Terms(subject=name, reference=BASELINE, mode=mode, seed=seed)
        )
        for name in contenders
    }
    async with open_sampler(session, pair, seed) as sampler, sampler.opened(variants):
        await sample_until_decided(list(trials.values()), sampler, pair.name)
        comparisons = {name: trial.conclude() for name, trial in trials.items()}
        samples = list(sampler.samples.values())
    standings = [_standing(name, comparisons.get(name), samples, pair) for name in variants]
    standings.sort(key=lambda standing: 1 if standing.score is None else -standing.score)
    leader, second = standings[:2]
    lead, conclusion = "unknown", "No ranking: " + _gap_in(standings, samples)
    if all(standing.score is not None for standing in standings):
        finalists = {name: variants[name] for name in (leader.name, second.name)}
        # Fresh answers, because the leader was picked for having done well on the others.
        async with open_sampler(session, pair, f"final:{seed}") as final, final.opened(finalists):
            lead, conclusion = await _final(pair, final, leader, second, mode)
    if lead != "unknown" and leader.verdict not in (None, "pass"):
        conclusion += f" The gate would not pass it as it is: {leader.reason}"
    return Bakeoff.model_validate(
        {
            "suite": pair.name,
            "cases": len(pair.cases),
            "mode": mode,
            "lead": lead,
            "conclusion": conclusion,
            "standings": standings,
            "spend": session.caller.spend(),
        }
    )


def _gap_in(standings: Sequence[Standing], samples: Iterable[Sample]) -> str:
    name = standings[-1].name
    faults = (s.fault.message for s in samples if s.fault and s.draw.variant == name)
    return f"{name} has too few answers. {next(faults, '')}".strip()


def _scored_by_case(name: str, samples: Iterable[Sample]) -> dict[str, list[Sample]]:
    by_case = defaultdict(list)
    for sample in samples:
        if sample.draw.variant == name and sample.score:
            by_case[sample.draw.case_id].append(sample)
    return by_case


def _values(samples: Sequence[Sample]) -> list[float]:
    return [score.value for score in scores_of(samples)]


def _standing(
    name: str, comparison: Comparison | None, samples: Sequence[Sample], pair: SuitePair
) -> Standing:
    by_case = _scored_by_case(name, samples)
    answers = [sample.answer for runs in by_case.values() for sample in runs if sample.answer]
    costs = [answer.cost for answer in answers if answer.cost is not None]
    outcome = comparison and settle(comparison.findings, (), "", release=False, enforce=True)
    ranked = len(by_case) >= _LEAST_ANSWERED * len(pair.cases)
    return Standing(
        name=name,
        score=fmean(fmean(_values(runs)) for runs in by_case.values()) if ranked else None,
        verdict=outcome.verdict if outcome else None,
        reason=outcome.reason if outcome else "",
        against_baseline=comparison.overall if comparison and ranked else None,
        cost_per_answer=fmean(costs) if costs and len(costs) == len(answers) else None,
        median_seconds=median(answer.seconds for answer in answers) if answers else None,
    )


async def _final(
    pair: SuitePair, sampler: Sampler, leader: Standing, second: Standing, mode: Mode
) -> tuple[str, str]:
    names = leader.name, second.name
    draws = [
        Draw(name, case.id, "confirm", repeat)
        for repeat in range(FULL_RUNS[mode])
        for case in pair.cases
        for name in names
    ]
    samples = await sampler.draw(draws, "the final")
    ahead, behind = (_scored_by_case(name, samples) for name in names)
    sides = [_evidence(ahead[case], behind[case]) for case in ahead if case in behind]
    if len(sides) < _LEAST_ANSWERED * len(pair.cases):
        cause = next(sample.fault.message for sample in samples if sample.fault)
        return "unknown", f"{leader.name} ranks first, but its lead could not be tested. {cause}"
    gap = fmean(fmean(first) - fmean(other) for first, other in sides)
    opening = f"{leader.name} ranks first at {percent(leader.score)}"
    if gap > 0 and drop_p_value(sides) <= _FALSE_LEADS:
        return "clear", f"{opening}, and beat {second.name} again by {points(gap)} when asked anew."
    if leader.score == second.score:
        return "noise", f"{leader.name} and {second.name} tie at {percent(leader.score)}."
    doubt = f"its lead over {second.name} is only noise as far as can be told"
    return "noise", f"{opening}, but {doubt}."


def _evidence(ahead: Sequence[Sample], behind: Sequence[Sample]) -> Sides:
    """Where both sides repeat their own text, a judge has given one opinion, not one a run."""
    judged = any(is_judged(sample.score) for sample in (*ahead, *behind))
    texts = [{sample.answer and sample.answer.text for sample in side} for side in (ahead, behind)]
    runs = 1 if judged and max(map(len, texts)) == 1 else None
    return _values(ahead[:runs]), _values(behind[:runs])
