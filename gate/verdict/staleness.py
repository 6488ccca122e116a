"""Whether the model has changed since one side's screening was cached."""

from collections.abc import Sequence

import numpy as np

from gate.records.comparison import Terms
from gate.records.finding import Finding
from gate.records.sample import Sample
from gate.verdict.history import History, scores_of
from gate.verdict.scopes import Scope
from gate.verdict.tally import Flags, Tally
from gate.verdict.wording import quoted, sentence
from gate.wording import count

# Scores this far apart are different results rather than a judge's jitter.
_DIFFERENT = 0.25


def stale_finding(histories: Sequence[History], terms: Terms) -> Finding | None:
    """A heuristic. It only decides whether to ask every case again: no verdict rests on it."""
    outdated = [history for history in histories if history.outdated]
    if not outdated:
        return None
    sign = _new_version(outdated) or _contradictions(outdated)
    if not sign:
        return None
    return Finding(
        kind="stale_baseline",
        level="remark",
        message=sentence(
            f"the model seems to have changed since the {terms.reference} was cached "
            f"({sign}), so both sides were asked again"
        ),
        reference=terms.reference,
    )


def doubtful_failures(categories: Sequence[Scope], tally: Tally) -> Flags:
    """Cases to ask side by side because a cached reference fails most of their category.

    It may have been cached on a bad day, and would then hide a change that breaks those cases.
    """
    doubtful = np.zeros_like(tally.provisional)
    if tally.provisional.any():
        failing = tally.provisional & (tally.reference.passes == 0) & (tally.subject.passes == 0)
        for scope in categories:
            if failing[scope.members].mean() > 0.5:
                doubtful[scope.members] = failing[scope.members]
    return doubtful


def _new_version(histories: Sequence[History]) -> str | None:
    versions: dict[str, set[str]] = {"screen": set(), "confirm": set()}
    for history in histories:
        for sample in history.reference:
            if sample.answer and sample.answer.served_by:
                versions[sample.draw.phase].add(sample.answer.served_by)
    then, now = versions.values()
    if then and now and then.isdisjoint(now):
        return f"it was {quoted(min(then))} and is {quoted(min(now))}"
    return None


def _contradictions(histories: Sequence[History]) -> str | None:
    contradicted = explained = 0
    for history in histories:
        now = _values(history.reference, "confirm")[:3]
        then = _values(history.reference, "screen")
        if len(now) < 2 or not then:
            continue
        if max(now) - min(now) > _DIFFERENT:
            explained += 1
        elif min(abs(old - new) for old in then for new in now) > _DIFFERENT:
            contradicted += 1
    # Cases are asked again because they looked odd, so a flaky model contradicts itself too.
    if contradicted > 2 + 3 * explained:
        return f"{count(contradicted, 'case')} now score differently"
    return None


def _values(samples: Sequence[Sample], phase: str) -> list[float]:
    return [score.value for score in scores_of(s for s in samples if s.draw.phase == phase)]
