"""Shorter forms of a result, with the same findings, for where there is little room."""

from collections.abc import Iterator

from gate.records.case import Case
from gate.records.finding import Finding
from gate.records.result import Result, SuiteResult
from gate.records.sample import Sample
from gate.report.evidence import Evidence
from gate.report.wording import DECIDING
from gate.verdict.outcome import finding_key

# Larger results do not pack into a check run, so they are not tried.
_MOST_SAMPLES = 3_000
_MOST_CASES = 2_000
_MOST_CASE_IDS = 100


def ever_shorter(result: Result) -> Iterator[Result]:
    if sum(len(suite.samples) for suite in result.suites) <= _MOST_SAMPLES:
        yield result
    findings = tuple(map(_with_fewer_cases, result.findings))
    if sum(len(suite.cases) for suite in result.suites) <= _MOST_CASES:
        for shown in (20, 3, 0):
            suites = tuple(_with_exhibits(suite, shown) for suite in result.suites)
            yield result.model_copy(update={"suites": suites, "findings": findings})
    findings = tuple(finding for finding in findings if finding.level in DECIDING)
    yield result.model_copy(update={"findings": findings, "suites": (), "expected_suites": ()})


def _with_fewer_cases(finding: Finding) -> Finding:
    """A finding that a sign-off knows by its cases keeps them all."""
    shorter = finding.model_copy(update={"case_ids": finding.case_ids[:_MOST_CASE_IDS]})
    return shorter if finding_key(shorter) == finding_key(finding) else finding


def _with_exhibits(suite: SuiteResult, shown: int) -> SuiteResult:
    """Every case keeps its name and scores; only those that a comment shows keep their text."""
    if not suite.comparisons:
        return suite
    evidence = Evidence(suite, suite.comparisons[0])
    changes = [*evidence.harmed[:shown], *evidence.mended[:shown], *evidence.worst[:shown]]
    exhibits = {change.case_id: evidence.exhibit(change) for change in changes}
    samples: list[Sample] = [
        sample
        for exhibit in exhibits.values()
        for sample in (exhibit.reference, exhibit.subject)
        if sample and sample.score
    ]
    cases = tuple(case if case.id in exhibits else _outline(case) for case in suite.cases)
    return suite.model_copy(update={"cases": cases, "samples": tuple(samples)})


def _outline(case: Case) -> Case:
    return Case(id=case.id, input=(), category=case.category, critical=case.critical)
