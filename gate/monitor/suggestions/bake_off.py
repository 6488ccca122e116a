"""Run a patched prompt against the current one, on the dataset and on recent bad executions."""

from collections.abc import Sequence
from dataclasses import replace

from gate.digest import digest
from gate.errors import InputError
from gate.monitor.store.scores import Judged
from gate.monitor.suggestions.patching import patched_project
from gate.monitor.watched import PRODUCTION, Watched
from gate.monitor.workspace import Workspace
from gate.records.case import Case
from gate.records.comparison import ScopeChange
from gate.records.monitor_history import BakeOff, Patch, ScoreChange
from gate.records.result import Result
from gate.suite.alignment import align
from gate.workflows.compare import RunOptions, compare_variants

_HARM = ("regression", "unconfirmed_drop", "red_line", "unsupported_claim", "unstable")


def run_bake_off(
    workspace: Workspace, watched: Watched, patch: Patch, executions: Sequence[Judged]
) -> Result:
    project = workspace.project
    pairs = align(project, patched_project(project, patch)).suites
    pair = next(pair for pair in pairs if pair.name == watched.name)
    # The dataset passed the gate before the drift, so alone it cannot show a cure.
    live = [watched.case(f"execution-{n}", each.execution) for n, each in enumerate(executions, 1)]
    cases = (*pair.cases, *(case for case in live if _can_be_asked(watched, case)))
    pair = replace(pair, cases=cases, fingerprint=digest(pair.fingerprint, live))
    options = RunOptions(caps=project.config.caps, blame=False)
    return compare_variants(pair, mode="quick", options=options, environ=workspace.environ)


def summarize_bake_off(result: Result) -> BakeOff:
    """Figures only: a finding's words may quote production text."""
    comparisons = [suite.comparisons[0] for suite in result.suites if suite.comparisons]
    scopes = [scope for comparison in comparisons for scope in comparison.categories]
    live = [scope for scope in scopes if scope.category == PRODUCTION]
    bake_off = BakeOff(
        outcome="no clear gain",
        verdict=result.verdict,
        dataset=_change([scope for scope in scopes if scope.category != PRODUCTION]),
        production=_change(live),
    )
    harms = (f for f in result.findings if f.level in ("fail", "conditional") and not f.inherited)
    if any(finding.kind in _HARM for finding in harms):
        return bake_off.model_copy(update={"outcome": "worse"})
    if any(finding.level == "inconclusive" for finding in result.findings):
        return bake_off.model_copy(update={"outcome": "undecided"})
    if any(scope.status == "improved" for scope in (*live, *(c.overall for c in comparisons))):
        return bake_off.model_copy(update={"outcome": "better"})
    return bake_off


def _can_be_asked(watched: Watched, case: Case) -> bool:
    try:
        watched.suite.variant.request(case)
    except InputError:
        # The log lacks a variable of the template.
        return False
    return True


def _change(scopes: Sequence[ScopeChange]) -> ScoreChange | None:
    known = [scope for scope in scopes if scope.reference is not None and scope.subject is not None]
    if not (cases := sum(scope.cases for scope in known)):
        return None
    return ScoreChange(
        cases=cases,
        current=sum((scope.reference or 0) * scope.cases for scope in known) / cases,
        patched=sum((scope.subject or 0) * scope.cases for scope in known) / cases,
    )
