"""Sample one suite until each of its comparisons is decided."""

from collections.abc import Iterator, Sequence

from gate.records.case import Case
from gate.records.finding import Finding
from gate.records.policy import Policy
from gate.records.result import SuiteResult
from gate.records.sample import Draw
from gate.run.sampler import Sampler, Session, open_sampler
from gate.suite.check_syntax import strength
from gate.suite.coverage import measure_coverage
from gate.verdict.trial import Trial
from gate.workflows.lineup import Lineup, summarize_variant
from gate.workflows.references import findings_of


async def run_suite(lineup: Lineup, session: Session) -> SuiteResult:
    pair = lineup.pair
    trials = [Trial(pair.cases, pair.policy, terms) for terms in lineup.comparisons]
    async with open_sampler(session, pair, lineup.seed) as sampler, sampler.opened(lineup.variants):
        await sample_until_decided(trials, sampler, pair.name)
    return SuiteResult(
        name=pair.name,
        status="ran",
        fingerprint=pair.fingerprint,
        dataset_version=pair.dataset_version,
        policy=pair.policy,
        variants=tuple(summarize_variant(*named) for named in lineup.variants.items()),
        cases=pair.cases,
        samples=tuple(sampler.samples.values()),
        comparisons=tuple(trial.conclude() for trial in trials),
        coverage=measure_coverage(pair, lineup.comparisons[0].mode),
    )


async def sample_until_decided(trials: Sequence[Trial], sampler: Sampler, suite: str) -> None:
    activity = "screening"
    while rounds := [(trial, draws) for trial in trials if (draws := trial.next_draws())]:
        wanted: dict[Draw, None] = {draw: None for _, draws in rounds for draw in draws}
        await sampler.draw(list(wanted), f"{activity} {suite}")
        for trial, draws in rounds:
            trial.add(sampler.samples[draw] for draw in draws)
        trials, activity = [trial for trial, _ in rounds], "confirming"


def grading_calls(case: Case, policy: Policy) -> int:
    """The most calls that scoring one answer takes, a judge's second try aside."""
    semantic = sum(strength(check) == "semantic" for check in (*case.checks, *policy.red_lines))
    return semantic + bool(case.criteria) + (policy.risk == "S")


def suite_findings(lineup: Lineup, suite: SuiteResult) -> list[Finding]:
    findings = [
        finding
        for comparison in suite.comparisons
        for finding in findings_of(comparison, suite.samples)
    ]
    findings += _remarks(lineup, suite)
    return [finding.model_copy(update={"suite": suite.name}) for finding in findings]


def _remarks(lineup: Lineup, suite: SuiteResult) -> Iterator[Finding]:
    judge, model = suite.policy.judge, lineup.pair.candidate.model
    if judge and model and judge.name == model.name:
        message = (
            f"{judge.name} judges its own answers, and models tend to favour those. "
            "Name another judge, or measure this one with `gate calibrate`."
        )
        yield Finding(kind="self_judging", level="remark", message=message)
    if suite.coverage and (sections := suite.coverage.changed_uncovered):
        message = f"No case covers these changed sections of the prompt: {', '.join(sections)}."
        yield Finding(kind="uncovered_change", level="remark", message=message)
