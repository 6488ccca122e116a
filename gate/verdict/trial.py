"""One comparison as a pure state machine: it asks for samples, takes them, and concludes."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from gate.records.case import Case
from gate.records.comparison import Comparison, SideSummary, Terms
from gate.records.finding import Finding
from gate.records.policy import FULL_RUNS, Policy
from gate.records.sample import NO_PROMPT, Draw, Phase, Sample
from gate.verdict.advice import case_advice, size_advice, slow_answer_remarks
from gate.verdict.cases import blind_suite, broken_case_remarks, describe_cases, follow_up_depth
from gate.verdict.drops import describe_scope, drop_findings
from gate.verdict.estimate import CONFIDENCE
from gate.verdict.evidence import SCREENING_WEIGHT, stake_weights
from gate.verdict.floors import Floors
from gate.verdict.history import History, is_cut_short, is_lost
from gate.verdict.outages import Gaps
from gate.verdict.red_lines import red_line_findings, undecided_breaches
from gate.verdict.release import release_findings
from gate.verdict.schedule import EFFORTS, MOST_ROUNDS, Schedule
from gate.verdict.scopes import make_scopes
from gate.verdict.stability import Spread, run_gap_findings
from gate.verdict.staleness import doubtful_failures, stale_finding
from gate.verdict.summary import summarize_side
from gate.verdict.tally import Counts, Ledger, Tally
from gate.verdict.triggers import trigger_findings, trigger_rates

_RETRY_PAIRS = 2


def has_reference(case: Case, terms: Terms) -> bool:
    """With no skill there is nothing to trigger, so those cases are not compared."""
    pointless = terms.reference == NO_PROMPT and case.should_trigger is not None
    return terms.reference is not None and not pointless


class Trial:
    def __init__(self, cases: Sequence[Case], policy: Policy, terms: Terms) -> None:
        self._policy, self._terms = policy, terms
        self._histories = [
            History(index, case, compared=has_reference(case, terms))
            for index, case in enumerate(cases)
        ]
        self._by_id = {history.case.id: history for history in self._histories}
        self._scopes = make_scopes(cases, policy.thresholds)
        across_cases = policy.thresholds.evidence == "across_cases"
        self._schedule = Schedule(self._scopes, terms.mode, across_cases=across_cases)
        counted = [self._histories[index] for index in self._scopes[-1].members.tolist()]
        self._floors = Floors(counted, policy if terms.primary else Policy())
        self._ledger = Ledger(len(cases))
        self._tally = Tally(self._ledger)
        self._spread: Spread | None = None
        self._stale: Finding | None = None
        # The confirming pairs that each case has had.
        self._depth: Counts = np.zeros(len(cases), dtype=np.intp)
        self._calls_left = 2 * EFFORTS[terms.mode].pairs * len(cases)
        self._rounds = 0
        self._halted = False
        self._next: list[Draw] | None = None

    def next_draws(self) -> list[Draw]:
        """The next round, the halves of each pair adjacent; empty when the trial is over."""
        if self._next is None:
            over = self._halted or self._rounds > MOST_ROUNDS
            self._next = [] if over else self._confirming() if self._rounds else self._screening()
        return self._next

    def add(self, samples: Iterable[Sample]) -> None:
        """Take one sample for each draw of the round."""
        round_ = list(samples)
        pairs: dict[tuple[str, Phase, int], list[Sample | None]] = {}
        for sample in round_:
            draw = sample.draw
            pair = pairs.setdefault((draw.case_id, draw.phase, draw.repeat), [None, None])
            pair[draw.variant != self._terms.subject] = sample
        rows = [self._by_id[key[0]].add(*pair) for key, pair in pairs.items()]
        ledger = self._ledger
        if self._rounds:
            ledger.extend(rows, stake_weights(self._tally))
        else:
            ledger.extend(rows, np.full(ledger.cases, SCREENING_WEIGHT))
            ledger.shared[:] = [history.shared for history in self._histories]
        self._depth[:] = 0
        np.maximum.at(self._depth, ledger.case, ledger.position.astype(np.intp) + 1)
        self._tally = Tally(ledger)
        if not self._rounds and self._terms.primary:
            self._spread = Spread(ledger, self._tally, self._terms)
        self._calls_left -= len(round_)
        self._halted |= _ends_sampling(round_, screening=not self._rounds)
        self._rounds += 1
        self._next = None

    def _screening(self) -> list[Draw]:
        mode = self._terms.mode
        return [
            draw
            for repeat in range(FULL_RUNS[mode])
            for history in self._histories
            for draw in self._draws(
                history, "screen", repeat, repeat < EFFORTS[mode].reference_runs
            )
        ]

    def _draws(self, history: History, phase: Phase, repeat: int, paired: bool) -> tuple[Draw, ...]:
        subject = Draw(self._terms.subject, history.case.id, phase, repeat)
        if not (paired and history.compared and self._terms.reference):
            return (subject,)
        return Draw(self._terms.reference, history.case.id, phase, repeat), subject

    def _confirming(self) -> list[Draw]:
        while True:
            turns = self._schedule.turns_taken
            lacking = np.maximum(self._wanted_depth() - self._depth, 0)
            # A turn may need only pairs that are already there; its scope is still open then.
            if lacking.any() or self._schedule.turns_taken == turns:
                break
        pairs = _affordable(lacking, self._calls_left // 2)
        depth = self._depth.tolist()
        return [
            draw
            for index, wanted in zip(
                np.flatnonzero(pairs).tolist(), pairs[pairs > 0].tolist(), strict=True
            )
            for repeat in range(depth[index], depth[index] + wanted)
            for draw in self._draws(self._histories[index], "confirm", repeat, True)
        ]

    def _wanted_depth(self) -> Counts:
        """The most confirming pairs that any open question asks of each case."""
        tally, histories = self._tally, self._histories
        estimates = self._schedule.estimates(self._ledger, tally)
        wanted = self._schedule.advance(estimates, tally, self._depth)
        wanted = np.maximum(wanted, follow_up_depth(tally))
        wanted = np.maximum(wanted, doubtful_failures(self._scopes[:-1], tally))
        if self._spread and not any(estimate.confirmed for estimate in estimates):
            wanted = np.maximum(wanted, self._spread.deepen())
        self._stale = self._stale or stale_finding(histories, self._terms)
        if self._stale:
            # What a changed model hides may be a regression, in any case at all.
            wanted = np.maximum(wanted, tally.provisional)
            self._schedule.cover_all(1)
        self._schedule.cover_all(everywhere := self._floors.deepen())
        wanted = np.maximum(wanted * tally.live, everywhere)
        if self._rounds == 1 and self._terms.primary:
            breached = undecided_breaches(histories, self._policy, self._terms)
            wanted[breached] = np.maximum(wanted[breached], FULL_RUNS[self._terms.mode])
        for history in histories:
            if history.faulty and history.is_unanswered:
                retry = max(wanted[history.index], _RETRY_PAIRS)
                wanted[history.index] = 0 if history.is_hopeless else retry
        return np.asarray(wanted, dtype=np.intp)

    def conclude(self) -> Comparison:
        terms, histories, tally = self._terms, self._histories, self._tally
        estimates = self._schedule.estimates(self._ledger, tally)
        gaps = Gaps(histories, self._policy, terms)
        outages = gaps.findings(estimates)
        scopes = [
            describe_scope(estimate, tally, histories, incomplete=estimate.scope in gaps.incomplete)
            for estimate in estimates
        ]
        cases = describe_cases(histories, tally)
        subject = summarize_side(terms.subject, [history.subject for history in histories])
        reference = None
        if terms.reference is not None:
            reference = summarize_side(
                terms.reference, [history.reference for history in histories]
            )
        findings = [*red_line_findings(histories, self._policy, terms)] if terms.primary else []
        findings += drop_findings(estimates, scopes, cases, tally, self._policy, terms)
        named = {i for finding in findings if finding.level != "remark" for i in finding.case_ids}
        findings += [*outages, *filter(None, [self._stale])]
        if terms.primary:
            findings += self._subject_findings(subject, reference)
            findings += broken_case_remarks(histories, tally, named, terms)
            findings += blind_suite(cases) or case_advice(histories, cases)
        return Comparison(
            terms=terms,
            overall=scopes[-1],
            categories=tuple(scopes[:-1]),
            confidence=CONFIDENCE,
            cases=cases,
            subject=subject,
            reference=reference,
            triggers=trigger_rates(histories) if terms.primary else None,
            findings=tuple(findings),
        )

    def _subject_findings(
        self, subject: SideSummary, reference: SideSummary | None
    ) -> Iterator[Finding]:
        """What is said once about a subject, however many references it is held against."""
        histories, policy, terms = self._histories, self._policy, self._terms
        yield from release_findings(histories, policy, terms)
        yield from self._floors.findings()
        yield from run_gap_findings(histories, subject.run_scores, terms)
        if self._spread and terms.reference != NO_PROMPT:
            yield from self._spread.findings()
        yield from trigger_findings(histories, policy, terms)
        yield from slow_answer_remarks(histories, subject, reference)
        yield from size_advice(
            [s for s in self._scopes[:-1] if not histories[s.members[0]].case.added]
        )


def _ends_sampling(round_: Sequence[Sample], *, screening: bool) -> bool:
    """A cap ends it, and so does an outage that takes nearly all of one side's answers."""
    faulty = [sample for sample in round_ if sample.fault]
    if any(map(is_cut_short, faulty)):
        return True
    for variant in {sample.draw.variant for sample in faulty}:
        asked = sum(sample.draw.variant == variant for sample in round_)
        lost = [s.draw.case_id for s in faulty if s.draw.variant == variant and is_lost(s)]
        # A short round may be about just the few cases that cannot be answered.
        if len(lost) >= 0.9 * asked and (screening or len(set(lost)) >= 10):
            return True
    return False


def _affordable(pairs: Counts, budget: int) -> Counts:
    """Scale a round down to the budget, the largest demands keeping what rounding would lose."""
    total, budget = int(pairs.sum()), max(budget, 0)
    if total <= budget:
        return pairs
    scaled = pairs * budget // total
    scaled[np.argsort(-pairs, kind="stable")[: budget - int(scaled.sum())]] += 1
    return scaled


def redecide(
    cases: Sequence[Case], policy: Policy, terms: Terms, samples: Iterable[Sample]
) -> Comparison:
    """Replay stored samples, which may include those of other comparisons."""
    stored = {sample.draw: sample for sample in samples}
    trial = Trial(cases, policy, terms)
    while (draws := trial.next_draws()) and all(draw in stored for draw in draws):
        trial.add(stored[draw] for draw in draws)
    return trial.conclude()
