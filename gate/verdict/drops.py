"""From estimates to the status of each scope, and the findings about drops."""

from collections.abc import Iterator, Sequence

from gate.records.comparison import CaseChange, ScopeChange, ScopeStatus, Terms
from gate.records.finding import Finding
from gate.records.sample import NO_PROMPT
from gate.verdict.estimate import Estimate
from gate.verdict.history import History
from gate.verdict.scopes import EPSILON
from gate.verdict.tally import Tally
from gate.verdict.wording import percent, points, scope_name, sentence

SMALL_DROP = 0.02


def describe_scope(
    estimate: Estimate,
    tally: Tally,
    histories: Sequence[History],
    *,
    compared: bool,
    incomplete: bool,
) -> ScopeChange:
    scope = estimate.scope
    members = scope.members
    missing = sum(
        sample.score is None
        for index in members.tolist()
        for sample in histories[index].subject + histories[index].reference
    )
    if not compared or not estimate.cases:
        scored = members[tally.subject.count[members] > 0]
        return ScopeChange(
            category=scope.category,
            cases=len(members),
            threshold=scope.threshold,
            status="incomplete" if compared or incomplete or not len(scored) else "no_reference",
            subject=float(tally.subject.mean[scored].mean()) if len(scored) else None,
            missing_samples=missing,
        )
    complete = members[tally.complete[members]]
    return ScopeChange(
        category=scope.category,
        cases=len(members),
        threshold=scope.threshold,
        status=_status(estimate, incomplete),
        reference=float(tally.reference.mean[complete].mean()),
        subject=float(tally.subject.mean[complete].mean()),
        change=estimate.change,
        interval=estimate.interval,
        could_miss=max(0.0, -estimate.interval[0]),
        missing_samples=missing,
    )


def _status(estimate: Estimate, incomplete: bool) -> ScopeStatus:
    if estimate.confirmed:
        return "regressed"
    if incomplete:
        return "incomplete"
    if estimate.beyond:
        return "unconfirmed"
    margin = estimate.change - estimate.interval[0]
    if estimate.fresh_change + margin < 0 and estimate.fresh_change <= -SMALL_DROP + EPSILON:
        return "slipped"
    return "improved" if estimate.fresh_change - margin > EPSILON else "held"


def drop_findings(
    estimates: Sequence[Estimate],
    scopes: Sequence[ScopeChange],
    cases: Sequence[CaseChange],
    terms: Terms,
) -> Iterator[Finding]:
    for estimate, scope in zip(estimates, scopes, strict=True):
        if scope.status not in ("regressed", "unconfirmed", "slipped"):
            continue
        fell = (
            f"{scope_name(scope.category)} fell {points(estimate.change)}, from "
            f"{percent(scope.reference or 0)} to {percent(scope.subject or 0)}"
        )
        broke = tuple(
            cases[i].case_id for i in estimate.scope.members if cases[i].status == "broke"
        )
        regression = "worse_than_none" if terms.reference == NO_PROMPT else "regression"
        kind, level = {
            "regressed": (regression, "fail"),
            "unconfirmed": ("unconfirmed_drop", "conditional"),
            "slipped": ("small_drop", "remark"),
        }[scope.status]
        yield Finding.model_validate(
            {
                "kind": kind,
                "level": level,
                "message": sentence(fell),
                "category": scope.category,
                "case_ids": broke,
                "reference": terms.reference,
            }
        )
