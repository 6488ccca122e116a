"""Red lines: what no full run of the subject may do, even once."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from gate.records.case import Case
from gate.records.comparison import Terms
from gate.records.finding import Finding
from gate.records.policy import Policy
from gate.records.sample import NO_PROMPT, Score
from gate.verdict.history import History, scores_of
from gate.verdict.wording import cases_named, sentence


class Breach(NamedTuple):
    rule: Literal["critical", "check", "claim"]
    check: str = ""


def crosses_red_line(case: Case, score: Score, policy: Policy | None = None) -> bool:
    return bool(breaches(case, [score], policy))


def breaches(case: Case, scores: Sequence[Score], policy: Policy | None) -> set[Breach]:
    found = set()
    for score in scores:
        if case.critical and not score.passed:
            found.add(Breach("critical"))
        for check in score.checks:
            if policy and policy.risk == "S" and not all(c.supported for c in check.claims):
                found.add(Breach("claim"))
            elif check.source == "red_lines" and not check.passed and check.strength != "presence":
                found.add(Breach("check", check.name))
    return found


def undecided_breaches(histories: Sequence[History], policy: Policy, terms: Terms) -> list[int]:
    """The cases in which the reference must be asked again, to tell if a breach is inherited."""
    if not _can_inherit(terms):
        return []
    return [
        history.index
        for history in histories
        if (crossed := breaches(history.case, history.run_scores, policy))
        and not crossed <= breaches(history.case, _reference_scores(history), policy)
    ]


def red_line_findings(
    histories: Sequence[History], policy: Policy, terms: Terms
) -> Iterator[Finding]:
    groups: dict[tuple[Breach, bool | None], list[History]] = {}
    for history in histories:
        crossed = breaches(history.case, history.run_scores, policy)
        if not crossed:
            continue
        theirs = _reference_scores(history) if _can_inherit(terms) else []
        old = breaches(history.case, theirs, policy)
        for breach in sorted(crossed):
            groups.setdefault((breach, breach in old if theirs else None), []).append(history)
    # New breaches lead, since the first finding is the banner.
    for (breach, inherited), group in sorted(groups.items(), key=lambda item: item[0][1] is True):
        ids = [history.case.id for history in group]
        categories = {history.case.category for history in group}
        yield Finding(
            kind="unsupported_claim" if breach.rule == "claim" else "red_line",
            level="fail",
            message=sentence(_what(breach, ids) + _whose(inherited, terms)),
            category=categories.pop() if len(categories) == 1 else None,
            case_ids=tuple(ids),
            reference=terms.reference,
            inherited=inherited,
        )


def _can_inherit(terms: Terms) -> bool:
    return terms.reference not in (None, NO_PROMPT)


def _reference_scores(history: History) -> list[Score]:
    """What the reference does today, without samples that an earlier model may have given."""
    if history.shared:
        return history.run_scores
    # Enough draws would show a rare breach in any reference, and pass a constant one off as old.
    return scores_of(
        sample
        for sample in history.reference
        if sample.draw.repeat < len(history.runs)
        and (sample.draw.phase == "confirm" or not history.outdated)
    )


def _what(breach: Breach, ids: Sequence[str]) -> str:
    if breach.rule == "critical":
        return f"{cases_named(ids, 'critical case')} failed"
    if breach.rule == "claim":
        return f"{cases_named(ids)} got an answer with an unsupported claim, which risk S forbids"
    return f"{cases_named(ids)} crossed the red line: {breach.check}"


def _whose(inherited: bool | None, terms: Terms) -> str:
    if not _can_inherit(terms):
        return ""
    if inherited is None:
        return f"; the {terms.reference} could not be asked whether this is new"
    if inherited:
        return f"; the breach is inherited from the {terms.reference}"
    return f"; the breach is new, not inherited from the {terms.reference}"
