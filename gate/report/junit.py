"""The report as JUnit XML. It is red exactly where the verdict is."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from gate.records.comparison import CaseChange
from gate.records.finding import Finding
from gate.records.result import Result, SuiteResult
from gate.report import wording
from gate.report.escaping import log_text, one_line
from gate.report.evidence import Exhibit
from gate.report.figures import interval, signed
from gate.report.suites import SuiteView, status_of, suite_views
from gate.wording import percent, shorten

Outcome = Literal["passed", "failure", "error", "skipped"]
_LONGEST_TEXT = 2_000


class _Test(NamedTuple):
    group: str
    name: str
    outcome: Outcome = "passed"
    message: str = ""
    detail: str = ""


def render_junit(result: Result) -> str:
    root = Element("testsuites", name="prompt gate", time=f"{result.seconds:.3f}")
    totals = _add_suite(root, "gate", _gate_tests(result))
    for view in suite_views(result):
        totals += _add_suite(root, view.name, _suite_tests(view, result))
    for suite in result.suites:
        if not suite.comparisons:
            totals += _add_suite(root, suite.name, [_idle_test(suite, result)])
    _set_counts(root, totals)
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _outcome(level: str, result: Result, *, accepted: bool) -> Outcome:
    if level == "pass":
        return "passed"
    if accepted or (level == "conditional" and not result.exit_code):
        return "skipped"
    return "error" if level == "inconclusive" else "failure"


def _outcome_of(finding: Finding, result: Result) -> Outcome:
    return _outcome(finding.level, result, accepted=finding.accepted)


def _gate_tests(result: Result) -> Iterator[_Test]:
    findings = wording.Findings(result)
    lines = [
        wording.provenance(result),
        *wording.notices(result),
        *(findings.text(found) for found in result.findings[:200]),
        *(f"Accepted by {given.by}: {given.reason}" for given in result.acceptances),
        *(f"{s.blame.message}\n{s.blame.patch}" for s in result.suites if s.blame),
    ]
    outcome = _outcome(result.verdict, result, accepted=result.signed_off)
    if (result.partial or wording.absent_suites(result)) and outcome == "passed":
        outcome = "skipped"
    message = f"{wording.headline(result)}: {findings.reason}"
    yield _Test("gate", "verdict", outcome, message, "\n".join(lines))


def _idle_test(suite: SuiteResult, result: Result) -> _Test:
    if suite.status == "unchanged":
        return _Test(suite.name, "overall", "skipped", "Unchanged, so not run.")
    causes = [found for found in result.findings if found.suite == suite.name]
    outcome: Outcome = "error" if result.verdict == "inconclusive" else "skipped"
    return _Test(suite.name, "overall", outcome, causes[0].message if causes else "Not evaluated.")


def _suite_tests(view: SuiteView, result: Result) -> Iterator[_Test]:
    # Findings come worst first, and the first to name a category or a case speaks for it.
    deciding = [found for found in view.findings if found.level in wording.DECIDING]
    deciding.sort(key=lambda found: found.accepted)
    by_category = {found.category: found for found in reversed(deciding)}
    for scope in (view.main.overall, *view.main.categories):
        name = "overall" if scope.category is None else f"category {scope.category}"
        found = by_category.get(scope.category)
        scores = (
            f"{percent(scope.reference)} → {percent(scope.subject)}, "
            f"change {signed(scope.change)} ({interval(scope)}): {status_of(scope).text}"
        )
        if found:
            yield _Test(view.name, name, _outcome_of(found, result), found.message, scores)
        else:
            yield _Test(view.name, name, detail=scores)
    blocking = [found for found in deciding if _outcome_of(found, result) == "failure"]
    guilty = {case_id for found in blocking for case_id in found.case_ids}
    fallen = {found.category for found in blocking if found.kind == "regression"}
    for change in view.evidence.harmed:
        if None in fallen or view.evidence.cases[change.case_id].category in fallen:
            guilty.add(change.case_id)
    undecided = any(_outcome_of(found, result) == "error" for found in deciding)
    for change in view.evidence.comparison.cases:
        yield _case_test(view, change, guilty=change.case_id in guilty, undecided=undecided)


def _case_test(view: SuiteView, change: CaseChange, *, guilty: bool, undecided: bool) -> _Test:
    group = f"{view.name}.{view.evidence.cases[change.case_id].category}"
    if change.status == "missing" and not guilty:
        faults = (s.fault.message for s in view.evidence.samples[change.case_id] if s.fault)
        message = f"No result: {next(faults, 'it was not run')}"
        return _Test(group, change.case_id, "error" if undecided else "skipped", message)
    if not guilty and change.subject_passes == change.subject_samples:
        return _Test(group, change.case_id)
    exhibit = view.evidence.exhibit(change)
    if guilty:
        message = "; ".join([exhibit.tally.capitalize(), *exhibit.reasons[:1]])
        return _Test(group, change.case_id, "failure", message, _detail(exhibit))
    message = f"{exhibit.tally.capitalize()}; this case does not block the gate."
    return _Test(group, change.case_id, "skipped", message)


def _detail(exhibit: Exhibit) -> str:
    answers = [f"{title}: {text}" for title, text in exhibit.answers(_LONGEST_TEXT)]
    reasons = [shorten(reason, _LONGEST_TEXT) for reason in exhibit.reasons]
    return "\n".join([f"Input: {shorten(exhibit.question, _LONGEST_TEXT)}", *answers, *reasons])


def _add_suite(root: Element, name: str, tests: Iterable[_Test]) -> Counter[Outcome]:
    suite = SubElement(root, "testsuite", name=one_line(name))
    outcomes: Counter[Outcome] = Counter()
    for test in tests:
        outcomes[test.outcome] += 1
        case = SubElement(
            suite, "testcase", classname=one_line(test.group), name=one_line(test.name)
        )
        if test.outcome != "passed":
            message = one_line(shorten(test.message, _LONGEST_TEXT))
            SubElement(case, test.outcome, message=message).text = log_text(test.detail)
        elif test.detail:
            SubElement(case, "system-out").text = log_text(test.detail)
    _set_counts(suite, outcomes)
    suite.set("skipped", str(outcomes["skipped"]))
    return outcomes


def _set_counts(element: Element, outcomes: Counter[Outcome]) -> None:
    element.set("tests", str(outcomes.total()))
    element.set("failures", str(outcomes["failure"]))
    element.set("errors", str(outcomes["error"]))
