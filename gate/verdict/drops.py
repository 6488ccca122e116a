"""The table of scopes, and the findings about drops."""

from collections.abc import Iterator, Sequence

import numpy as np

from gate.records.comparison import CaseChange, ScopeChange, ScopeStatus, Terms
from gate.records.finding import Finding, FindingKind, Level
from gate.records.policy import Policy
from gate.records.sample import BASELINE, NO_PROMPT
from gate.verdict.estimate import Estimate
from gate.verdict.history import History, scores_of
from gate.verdict.tally import Tally
from gate.verdict.wording import scope_name, sentence
from gate.wording import count, percent, points


def describe_scope(
    estimate: Estimate, tally: Tally, histories: Sequence[History], *, incomplete: bool
) -> ScopeChange:
    scope = estimate.scope
    members = [histories[index] for index in scope.members.tolist()]
    samples = [
        s for history in members if history.faulty for s in history.subject + history.reference
    ]
    missing = len(samples) - len(scores_of(samples))
    if not estimate.cases:
        scored = scope.members[tally.subject.count[scope.members] > 0]
        alone = len(scored) and not incomplete and not any(history.compared for history in members)
        return ScopeChange(
            category=scope.category,
            cases=len(members),
            threshold=scope.threshold,
            status="no_reference" if alone else "incomplete",
            subject=float(tally.subject.mean[scored].mean()) if len(scored) else None,
            missing_samples=missing,
        )
    status: ScopeStatus = estimate.status
    if incomplete and not estimate.confirmed:
        status = "incomplete"
    elif estimate.rests_on_cache and status in ("slipped", "improved"):
        # Sampling ended before the cached side was asked again: the model may have changed.
        status = "held"
    return ScopeChange(
        category=scope.category,
        cases=len(members),
        threshold=scope.threshold,
        status=status,
        reference=estimate.reference,
        subject=min(1.0, max(0.0, estimate.reference + estimate.change)),
        change=estimate.change,
        # Where no score differed there is no noise to show, only a limit to what was looked at.
        interval=estimate.interval if estimate.any_differ else None,
        could_miss=max(0.0, -estimate.interval[0]),
        missing_samples=missing,
    )


def drop_findings(
    estimates: Sequence[Estimate],
    scopes: Sequence[ScopeChange],
    cases: Sequence[CaseChange],
    tally: Tally,
    policy: Policy,
    terms: Terms,
) -> Iterator[Finding]:
    *categories, whole = zip(estimates, scopes, strict=True)
    # The worst category leads, since the first finding is the banner.
    rows = sorted(categories, key=lambda row: row[0].change)
    if not (len(rows) == 1 and rows[0][1].status == whole[1].status):
        rows.append(whole)
    for estimate, scope in rows:
        if scope.status not in ("regressed", "unconfirmed", "slipped"):
            continue
        kind, level, ending = _judgement(estimate, policy, terms)
        yield Finding(
            kind=kind,
            level=level,
            message=sentence(f"{_drop(estimate, terms)}, {ending}"),
            category=scope.category,
            case_ids=_culprits(estimate, cases, tally),
            reference=terms.reference,
        )
    # Where the whole suite held, what one category lost may have been won elsewhere.
    if whole[0].status in ("held", "improved") and any(e.reproduced for e in estimates):
        yield from _trade_off(cases, terms)


def _drop(estimate: Estimate, terms: Terms) -> str:
    name, size = scope_name(estimate.scope.category), points(estimate.change)
    before, after = percent(estimate.reference), percent(estimate.reference + estimate.change)
    if terms.reference == NO_PROMPT:
        return f"{name} scores {after}, which is {size} less than with no prompt at all ({before})"
    against = "" if terms.reference == BASELINE else f" against the {terms.reference}"
    return f"{name} fell {size}{against}, from {before} to {after}"


def _judgement(estimate: Estimate, policy: Policy, terms: Terms) -> tuple[FindingKind, Level, str]:
    limit = f"its threshold of {points(estimate.scope.threshold)}"
    if estimate.status == "slipped":
        return "small_drop", "remark", f"which is more than noise but within {limit}"
    # Off release branches, an old skill is held against none only for information.
    binding = terms.reference != NO_PROMPT or terms.primary or terms.release
    if estimate.confirmed:
        kind: FindingKind = "worse_than_none" if terms.reference == NO_PROMPT else "regression"
        return kind, "fail" if binding else "remark", f"a confirmed drop beyond {limit}"
    if not estimate.reproduced:
        doubt = "sampling ended before the drop could be told from noise"
    elif policy.thresholds.evidence == "across_cases":
        doubt = "too few cases share the drop for the test across cases"
    else:
        doubt = (
            "both sides repeat their text and too few cases share the drop to rule out judge bias"
        )
    return (
        "unconfirmed_drop",
        "conditional" if binding else "remark",
        f"beyond {limit}, but {doubt}",
    )


def _culprits(estimate: Estimate, cases: Sequence[CaseChange], tally: Tally) -> tuple[str, ...]:
    """The cases that broke, if they explain half of the drop, or else all that fell."""
    members = estimate.scope.members
    fell = members[(tally.change[members] < 0) & ~tally.provisional[members]]
    fell = fell[np.argsort(tally.change[fell], kind="stable")].tolist()
    broke = [index for index in fell if cases[index].status == "broke"]
    explained = tally.change[broke].sum() <= estimate.change * estimate.cases / 2
    return tuple(cases[index].case_id for index in (broke if explained else fell))


def _trade_off(cases: Sequence[CaseChange], terms: Terms) -> Iterator[Finding]:
    broke = sum(case.status == "broke" for case in cases)
    mended = [case.case_id for case in cases if case.status == "mended"]
    if broke and len(mended) >= broke / 2:
        yield Finding(
            kind="trade_off",
            level="remark",
            message=f"This looks like a trade-off: the change broke {count(broke, 'case')} "
            f"and mended {len(mended):,}, and the suite as a whole did not fall.",
            case_ids=tuple(mended),
            reference=terms.reference,
        )
