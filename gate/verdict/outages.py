"""Findings about samples that have no result."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from gate.records.comparison import Terms
from gate.records.finding import Finding
from gate.records.sample import Sample
from gate.verdict.estimate import Estimate
from gate.verdict.history import History, is_cut_short, is_lost, scores_of
from gate.verdict.scopes import EPSILON, Scope
from gate.verdict.wording import cases_named, count, points, scope_name, sentence

# The share of a category's cases that may go without a complete pair.
TOLERATED_GAP = 0.1


class Gaps:
    """What is missing from a comparison, and what that does to its verdict."""

    def __init__(self, histories: Sequence[History], terms: Terms) -> None:
        self._terms = terms
        self._faulty = {history.index: history for history in histories if history.faulty}
        # The scopes about which too little is known.
        self.incomplete: set[Scope] = set()

    def findings(self, estimates: Sequence[Estimate]) -> list[Finding]:
        if not self._faulty:
            return []
        scopes = [estimate.scope for estimate in estimates]
        found = [*self._cut_short(scopes), *self._unpaired(scopes)]
        if self._terms.primary:
            found += self._critical()
        found += self._hidden_drops(estimates)
        return [*found, *self._preconditions(scopes)]

    def _within(self, scope: Scope) -> list[History]:
        return [self._faulty[i] for i in scope.members.tolist() if i in self._faulty]

    def _cut_short(self, scopes: Sequence[Scope]) -> Iterator[Finding]:
        def untried(history: History) -> list[Sample]:
            return [s for s in _samples([history]) if s.draw.phase == "screen" and is_cut_short(s)]

        samples = [sample for history in self._faulty.values() for sample in untried(history)]
        if samples:
            self.incomplete.update(s for s in scopes if any(map(untried, self._within(s))))
            yield Finding(
                kind="cap",
                level="inconclusive",
                message=sentence(
                    f"the full runs ended {count(len(samples), 'answer')} short: {_cause(samples)}"
                ),
                reference=self._terms.reference,
            )

    def _unpaired(self, scopes: Sequence[Scope]) -> Iterator[Finding]:
        gaps: dict[Scope, list[History]] = {}
        for scope in scopes[:-1]:
            lost = [
                history
                for history in self._within(scope)
                if history.is_unanswered
                and not history.lacks_precondition
                and any(map(is_lost, _samples([history])))
            ]
            if len(lost) > TOLERATED_GAP * len(scope.members) + EPSILON:
                gaps[scope] = lost
        if not gaps:
            return
        self.incomplete.update(gaps, scopes[-1:])
        lost = [history for group in gaps.values() for history in group]
        category = next(iter(gaps)).category if len(gaps) == 1 else None
        where = scope_name(category) if len(gaps) == 1 else f"{len(gaps)} categories"
        size = sum(len(scope.members) for scope in gaps)
        what = f"{len(lost):,} of {count(size, 'case')} in {where} got no result"
        yield outage(what, lost, category, self._terms.reference)

    def _critical(self) -> Iterator[Finding]:
        lost = [
            history
            for history in self._faulty.values()
            if history.case.critical
            and not history.lacks_precondition
            and all(score.passed for score in scores_of(history.runs))
            and (
                any(map(is_lost, history.runs))
                or (history.is_unanswered and any(map(is_lost, history.reference)))
            )
        ]
        if lost:
            named = cases_named([history.case.id for history in lost], "critical case")
            yield outage(
                f"{named} went without a result in a full run", lost, None, self._terms.reference
            )

    def _hidden_drops(self, estimates: Sequence[Estimate]) -> Iterator[Finding]:
        for estimate in estimates:
            scope = estimate.scope
            # Once a category is in doubt, saying the same of the whole suite adds nothing.
            told = scope in self.incomplete or (scope.category is None and bool(self.incomplete))
            if not estimate.hangs_on_missing:
                continue
            self.incomplete.add(scope)
            if told:
                continue
            lost = [h for h in self._within(scope) if any(s.fault for s in h.subject)]
            missing = sum(bool(s.fault) and not is_cut_short(s) for h in lost for s in h.subject)
            yield outage(
                f"{scope_name(scope.category)} would be down {points(estimate.worst_change)} "
                f"had the {self._terms.subject}'s {count(missing, 'missing answer')} failed",
                lost,
                scope.category,
                self._terms.reference,
            )

    def _preconditions(self, scopes: Sequence[Scope]) -> Iterator[Finding]:
        unrun = [history for history in self._faulty.values() if history.lacks_precondition]
        if not unrun or not self._terms.primary:
            return
        told: set[History] = set()
        for scope in scopes[:-1]:
            within = [history for history in self._within(scope) if history.lacks_precondition]
            if len(within) == len(scope.members):
                told.update(within)
                yield _unrun(f"all of {scope_name(scope.category)}", within, True, scope.category)
        for critical, noun in ((True, "critical case"), (False, "case")):
            group = [h for h in unrun if h not in told and h.case.critical == critical]
            if group:
                yield _unrun(cases_named([h.case.id for h in group], noun), group, critical)


def outage(
    what: str, lost: Sequence[History], category: str | None = None, reference: str | None = None
) -> Finding:
    return Finding(
        kind="outage",
        level="inconclusive",
        message=sentence(f"{what}: {_cause(_samples(lost))}"),
        category=category,
        case_ids=tuple(history.case.id for history in lost),
        reference=reference,
    )


def _cause(samples: Iterable[Sample]) -> str:
    """The commonest message among the faults that say most about why."""
    faulty = [sample for sample in samples if sample.fault]
    telling = [sample for sample in faulty if is_lost(sample)] or faulty
    messages = Counter(sample.fault.message for sample in telling if sample.fault)
    return " ".join(messages.most_common(1)[0][0].split())


def _samples(histories: Iterable[History]) -> list[Sample]:
    return [sample for history in histories for sample in history.subject + history.reference]


def _unrun(
    what: str, group: Sequence[History], matters: bool, category: str | None = None
) -> Finding:
    reasons = [s for s in _samples(group) if s.fault and s.fault.kind == "precondition"]
    return Finding(
        kind="precondition",
        level="conditional" if matters else "remark",
        message=sentence(f"a missing precondition left {what} unrun: {_cause(reasons)}"),
        category=category,
        case_ids=tuple(history.case.id for history in group),
    )
