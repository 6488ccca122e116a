"""Findings about samples that have no result."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from gate.records.comparison import Terms
from gate.records.finding import Finding, Level
from gate.records.policy import Policy
from gate.records.sample import Sample
from gate.suite.check_traits import needs_judge
from gate.verdict.estimate import Estimate
from gate.verdict.history import History, is_cut_short, is_lost, scores_of
from gate.verdict.scopes import EPSILON, Scope
from gate.verdict.wording import cases_named, scope_name, sentence
from gate.wording import count, points

# The share of a category's cases that may go without a complete pair.
TOLERATED_GAP = 0.1


class Gaps:
    """What is missing from a comparison, and what that does to its verdict."""

    def __init__(self, histories: Sequence[History], policy: Policy, terms: Terms) -> None:
        self._histories, self._policy, self._terms = histories, policy, terms
        self._faulty = {history.index: history for history in histories if history.faulty}
        # The scopes about which too little is known.
        self.incomplete: set[Scope] = set()

    def findings(self, estimates: Sequence[Estimate]) -> list[Finding]:
        if not self._faulty:
            return []
        scopes = [estimate.scope for estimate in estimates]
        found = [*self._cut_short(scopes), *self._unpaired(scopes)]
        if self._terms.primary:
            found += [*self._critical(), *self._unchecked()]
        found += [*self._untested_drops(estimates), *self._hidden_drops(estimates)]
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
            runnable = len(scope.members) - sum(h.lacks_precondition for h in self._within(scope))
            if len(lost) > TOLERATED_GAP * runnable + EPSILON:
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
            and all(score.passed for score in history.run_scores)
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

    def _unchecked(self) -> Iterator[Finding]:
        """Answers whose red lines were for the judge, or for a check that crashed, to tell."""
        red_lines = self._policy.red_lines
        blind = {
            "judge": self._policy.risk == "S" or any(map(needs_judge, red_lines)),
            "check": bool(red_lines),
        }
        lost = [
            history
            for history in self._faulty.values()
            if not history.case.critical
            and any(
                run.answer
                and is_lost(run)
                and run.fault
                and blind.get(run.fault.kind, blind["judge"])
                for run in history.runs
            )
        ]
        if lost:
            named = cases_named([history.case.id for history in lost])
            yield outage(f"an answer to {named} could not be held against the red lines", lost)

    def _untested_drops(self, estimates: Sequence[Estimate]) -> Iterator[Finding]:
        """A drop is let through as unconfirmed only if the pairs to confirm it could be had."""
        for estimate in estimates:
            scope = estimate.scope
            if estimate.status != "unconfirmed" or estimate.reproduced:
                continue
            members = [self._histories[index] for index in scope.members.tolist()]
            asked = [s for s in _samples(members) if s.draw.phase == "confirm"]
            pairs, lost = _pairs(asked), _pairs(filter(is_lost, asked))
            if lost > TOLERATED_GAP * pairs and self._mark_incomplete(scope):
                yield outage(
                    f"{scope_name(scope.category)} seems down {points(estimate.change)}, but "
                    f"{lost:,} of {count(pairs, 'confirming pair')} got no result",
                    [history for history in members if history.faulty],
                    scope.category,
                    self._terms.reference,
                )

    def _mark_incomplete(self, scope: Scope) -> bool:
        """Whether that is news. Once a category is in doubt, so is the whole suite."""
        told = scope in self.incomplete or (scope.category is None and bool(self.incomplete))
        self.incomplete.add(scope)
        return not told

    def _hidden_drops(self, estimates: Sequence[Estimate]) -> Iterator[Finding]:
        for estimate in estimates:
            scope = estimate.scope
            if not (estimate.hangs_on_missing and self._mark_incomplete(scope)):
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
        reference = None
        if not self._terms.primary:
            # The main comparison has told of the subject's.
            unrun = [history for history in unrun if scores_of(history.subject)]
            reference = self._terms.reference
        lacking, told = set(unrun), set[History]()
        for scope in scopes[:-1]:
            within = [history for history in self._within(scope) if history in lacking]
            if len(within) == len(scope.members):
                told.update(within)
                what = f"all of {scope_name(scope.category)}"
                yield _unrun(what, within, "conditional", scope.category, reference)
        for critical, noun in ((True, "critical case"), (False, "case")):
            group = [h for h in unrun if h not in told and h.case.critical == critical]
            if group:
                what = cases_named([history.case.id for history in group], noun)
                yield _unrun(what, group, "conditional" if critical else "remark", None, reference)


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


def _pairs(samples: Iterable[Sample]) -> int:
    return len({(sample.draw.case_id, sample.draw.repeat) for sample in samples})


def _unrun(
    what: str, group: Sequence[History], level: Level, category: str | None, reference: str | None
) -> Finding:
    reasons = [s for s in _samples(group) if s.fault and s.fault.kind == "precondition"]
    side = f" on the {reference}" if reference else ""
    return Finding(
        kind="precondition",
        level=level,
        message=sentence(f"a missing precondition left {what} unrun{side}: {_cause(reasons)}"),
        category=category,
        case_ids=tuple(history.case.id for history in group),
        reference=reference,
    )
