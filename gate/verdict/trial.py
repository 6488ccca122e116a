"""One comparison as a pure state machine: it asks for samples, takes them, and concludes."""

from collections.abc import Iterable, Sequence

from gate.records.case import Case
from gate.records.comparison import Comparison, Terms
from gate.records.policy import FULL_RUNS, Mode, Policy
from gate.records.sample import Draw, Phase, Sample
from gate.verdict.drops import describe_scope, drop_findings
from gate.verdict.estimate import CONFIDENCE, Estimate, estimate_scopes
from gate.verdict.history import History, is_cut_short
from gate.verdict.outages import Gaps
from gate.verdict.red_lines import red_line_findings, reference_draws_wanted
from gate.verdict.schedule import MOST_ROUNDS, PAIRS_PER_CASE, pairs_wanted
from gate.verdict.scopes import make_scopes
from gate.verdict.summary import summarize_case, summarize_side
from gate.verdict.tally import Tally

REFERENCE_RUNS: dict[Mode, int] = {"quick": 1, "standard": 3, "full": 5}


class Trial:
    def __init__(self, cases: Sequence[Case], policy: Policy, terms: Terms) -> None:
        self._policy, self._terms = policy, terms
        self._histories = [History(case) for case in cases]
        self._index = {case.id: index for index, case in enumerate(cases)}
        self._scopes = make_scopes(cases, policy.thresholds)
        self._tally = Tally(len(cases))
        self._rounds = self._drawn = 0
        self._halted = False

    def next_draws(self) -> list[Draw]:
        """The next round, the halves of each pair adjacent; empty when the trial is over."""
        terms = self._terms
        if not self._rounds:
            return [
                draw
                for repeat in range(FULL_RUNS[terms.mode])
                for history in self._histories
                for draw in self._draws(
                    history, "screen", repeat, repeat < REFERENCE_RUNS[terms.mode]
                )
            ]
        budget = 2 * PAIRS_PER_CASE[terms.mode] * len(self._histories)
        if (
            self._halted
            or terms.reference is None
            or self._rounds > MOST_ROUNDS
            or self._drawn >= budget
        ):
            return []
        wanted = pairs_wanted(self._tally, self._estimates(), terms.mode, self._rounds).tolist()
        draws = []
        for history, pairs in zip(self._histories, wanted, strict=True):
            alone = reference_draws_wanted(history, self._policy, terms) if self._rounds == 1 else 0
            for step in range(max(pairs, alone)):
                both = self._draws(history, "confirm", history.next_repeat + step, True)
                draws += both if step < pairs else both[:1]
        return draws

    def _draws(self, history: History, phase: Phase, repeat: int, paired: bool) -> list[Draw]:
        subject = Draw(self._terms.subject, history.case.id, phase, repeat)
        if not paired or self._terms.reference is None:
            return [subject]
        return [Draw(self._terms.reference, history.case.id, phase, repeat), subject]

    def add(self, samples: Iterable[Sample]) -> None:
        """Take one sample for each draw of the round."""
        pairs: dict[tuple[str, Phase, int], list[Sample | None]] = {}
        for sample in samples:
            draw = sample.draw
            pair = pairs.setdefault((draw.case_id, draw.phase, draw.repeat), [None, None])
            pair[draw.variant != self._terms.subject] = sample
            self._drawn += 1
            self._halted |= is_cut_short(sample)
        touched = set()
        for (case_id, phase, repeat), (subject, reference) in pairs.items():
            index = self._index[case_id]
            history = self._histories[index]
            history.add(subject, reference)
            if phase == "confirm":
                history.next_repeat = max(history.next_repeat, repeat + 1)
            touched.add(index)
        self._tally.update(self._histories, sorted(touched))
        self._rounds += 1

    def _estimates(self) -> list[Estimate]:
        across_cases = self._policy.thresholds.evidence == "across_cases"
        return estimate_scopes(self._tally, self._scopes, across_cases=across_cases)

    def conclude(self) -> Comparison:
        terms, histories = self._terms, self._histories
        compared = terms.reference is not None
        estimates = self._estimates()
        gaps = Gaps(histories, terms)
        outages = gaps.findings(estimates)
        scopes = [
            describe_scope(
                e, self._tally, histories, compared=compared, incomplete=e.scope in gaps.incomplete
            )
            for e in estimates
        ]
        cases = tuple(summarize_case(history, compared=compared) for history in histories)
        red = red_line_findings(histories, self._policy, terms) if terms.primary else ()
        return Comparison(
            terms=terms,
            overall=scopes[-1],
            categories=tuple(scopes[:-1]),
            confidence=CONFIDENCE,
            cases=cases,
            subject=summarize_side(terms.subject, [history.subject for history in histories]),
            reference=summarize_side(terms.reference, [history.reference for history in histories])
            if terms.reference
            else None,
            findings=(*red, *drop_findings(estimates, scopes, cases, terms), *outages),
        )


def redecide(
    cases: Sequence[Case], policy: Policy, terms: Terms, samples: Iterable[Sample]
) -> Comparison:
    """Replay stored samples, which may include those of other comparisons."""
    stored = {sample.draw: sample for sample in samples}
    trial = Trial(cases, policy, terms)
    while (draws := trial.next_draws()) and all(draw in stored for draw in draws):
        trial.add(stored[draw] for draw in draws)
    return trial.conclude()
