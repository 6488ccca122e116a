"""From the runs in two files to a result like that of `gate run`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from gate.digest import digest
from gate.errors import InputError
from gate.masking import Masker
from gate.records.answer import Fault
from gate.records.case import Case
from gate.records.finding import Finding
from gate.records.policy import Policy, Thresholds
from gate.records.result import Result, Revision, SuiteResult, VariantSummary
from gate.records.sample import BASELINE, CANDIDATE, Draw, Sample, Score
from gate.suite.categories import one_spelling_each, spelled_as_cases
from gate.suite.problems import quoted, suggest
from gate.verdict.finished_runs import decide_finished
from gate.verdict.wording import cases_named, sentence
from gate.workflows.compare_files.rows import Scale
from gate.workflows.compare_files.runs import Run, Side
from gate.workflows.compare_files.sides import read_pairs
from gate.workflows.results import decided

_PASSED = "No drop goes beyond both its threshold and the noise in these runs."


@dataclass(frozen=True)
class _File:
    variant: str
    name: str
    side: Side


def compare_files(
    base: str,
    candidate: str,
    *,
    thresholds: Thresholds,
    scale: Scale,
    masker: Masker,
    reproduce: str = "",
) -> Result:
    suites, findings = [], []
    for name, (before, after) in read_pairs(base, candidate, scale).items():
        files = _File(BASELINE, base, before), _File(CANDIDATE, candidate, after)
        suite = _suite(name, files, thresholds)
        found = (*_absences(suite.cases, files), *suite.comparisons[0].findings)
        findings += [finding.model_copy(update={"suite": name}) for finding in found]
        suites.append(suite)
    result = decided(
        findings,
        suites=tuple(suites),
        expected_suites=tuple(suite.name for suite in suites),
        base=Revision(name=base),
        head=Revision(name=candidate),
        reproduce=reproduce,
    )
    # Files have no content that a sign-off could be tied to.
    reason = _PASSED if result.verdict == "pass" else result.reason
    return masker.mask_record(result.model_copy(update={"reason": reason, "can_sign_off": False}))


def _suite(name: str, files: Sequence[_File], thresholds: Thresholds) -> SuiteResult:
    cases = _cases(files)
    policy = _policy(cases, thresholds)
    samples = tuple(sample for case in cases for file in files for sample in _samples(case, file))
    return SuiteResult(
        name=name,
        status="ran",
        dataset_version=digest(sorted(case.id for case in cases))[:12],
        policy=policy,
        variants=tuple(
            VariantSummary(name=file.variant, target=file.side.provider) for file in files
        ),
        cases=cases,
        samples=samples,
        comparisons=(decide_finished(cases, policy, samples),),
    )


def _cases(files: Sequence[_File]) -> tuple[Case, ...]:
    """The base says which category a case is in, and how each category is spelled."""
    cases: dict[str, Case] = {}
    for file in files:
        for case in file.side.cases.values():
            cases.setdefault(case.id, case)
    return tuple(one_spelling_each(cases.values()))


def _policy(cases: Sequence[Case], thresholds: Thresholds) -> Policy:
    thresholds = spelled_as_cases(thresholds, cases)
    known = {case.category: None for case in cases}
    for name in thresholds.categories:
        if name not in known:
            problem = f"A threshold names the category {quoted(name)}, which no case is in."
            raise InputError(problem, mend=suggest(name, known))
    return Policy(thresholds=thresholds)


def _samples(case: Case, file: _File) -> Iterator[Sample]:
    # A case that the candidate lacks may hide a drop, as an outage may. A new one cannot.
    absent = Fault(
        kind="provider" if file.variant == CANDIDATE else "precondition",
        message=f"The case is not in {file.name}.",
    )
    for repeat, run in enumerate(file.side.runs.get(case.id) or [Run(None, absent)]):
        draw = Draw(file.variant, case.id, "screen", repeat)
        if isinstance(run.outcome, Score):
            yield Sample(draw=draw, answer=run.answer, score=run.outcome)
        else:
            yield Sample(draw=draw, answer=run.answer, fault=run.outcome)


def _absences(cases: Sequence[Case], files: Sequence[_File]) -> Iterator[Finding]:
    for file in files:
        if absent := [case.id for case in cases if case.id not in file.side.runs]:
            yield Finding(
                kind="precondition",
                level="conditional",
                message=sentence(f"the {file.variant}'s file lacks {cases_named(absent)}"),
                case_ids=tuple(absent),
                reference=file.variant,
            )
