"""Run the search for a failed suite on the real model, and say what it found."""

from collections import Counter
from collections.abc import Iterator, Sequence

from gate.errors import GateError, InputError
from gate.records.blame import Blame, Cause
from gate.records.case import Case
from gate.records.result import SuiteResult
from gate.records.sample import ANCHOR, NO_PROMPT, Draw
from gate.report.figures import listing
from gate.run.sampler import Sampler, Session, open_sampler
from gate.suite.variant import Variant
from gate.wording import count, percent
from gate.workflows.blame.dissection import Dissection
from gate.workflows.blame.lab import Lab, Probe, Reverted
from gate.workflows.blame.search import Search
from gate.workflows.blame.symptoms import Symptoms, harms
from gate.workflows.lineup import Lineup
from gate.workflows.suite_run import grading_calls

ACCOUNT = "blame"
_DEAD_ENDS = {
    "elsewhere": "The harm stays when every line and setting of the change is reverted, so its "
    "cause lies elsewhere: in code, a case's own vars, or the model itself.",
    "nowhere": "The harm did not come back when the broken cases were asked again, so no line "
    "can be named.",
}


class _ModelLab(Lab):
    def __init__(
        self,
        budget: int,
        dissection: Dissection,
        symptoms: Symptoms,
        sampler: Sampler,
        suite: SuiteResult,
    ) -> None:
        super().__init__(budget)
        self._dissection, self._symptoms, self._sampler = dissection, symptoms, sampler
        self._suite = suite
        self._mixtures: dict[Reverted, Variant | None] = {}
        self._asked: Counter[int] = Counter()
        self._tool_calls: Counter[str] = Counter()
        for sample in suite.samples:
            if sample.answer and sample.answer.tool_calls:
                self._tool_calls |= {sample.draw.case_id: len(sample.answer.tool_calls)}

    def price(self, case: int) -> int:
        asked = self._symptoms.cases[case]
        return 1 + self._tool_calls[asked.id] + grading_calls(asked, self._suite.policy)

    def can_mix(self, reverted: Reverted) -> bool:
        return self._mixture(reverted) is not None

    def _mixture(self, reverted: Reverted) -> Variant | None:
        if reverted not in self._mixtures:
            try:
                variant = self._dissection.variant(reverted)
                variant.request(self._symptoms.cases[self._symptoms.suspects()[0]])
                self._mixtures[reverted] = variant
            except InputError:
                self._mixtures[reverted] = None
        return self._mixtures[reverted]

    async def answer(self, probes: Sequence[Probe]) -> list[bool | None]:
        draws, variants = [], {}
        for reverted, case in probes:
            name = str(sorted(reverted))
            variants[name] = self._mixture(reverted) or self._dissection.variant(reverted)
            # A repeat is never used twice, so mixtures that read alike still get fresh answers.
            self._asked[case] += 1
            draws.append(Draw(name, self._symptoms.cases[case].id, "confirm", self._asked[case]))
        async with self._sampler.opened(variants):
            samples = await self._sampler.draw(draws, f"blaming {self._suite.name}")
        return [
            self._symptoms.is_good(case, sample.score) if sample.score else None
            for (_, case), sample in zip(probes, samples, strict=True)
        ]


def needs_blame(suite: SuiteResult) -> bool:
    return any(map(harms, suite.comparisons))


async def explain(
    lineup: Lineup, suite: SuiteResult, session: Session, config_path: str, budget: int
) -> Blame:
    """Whatever goes wrong here, the verdict stands."""
    try:
        return await _explain(lineup, suite, session, config_path, budget)
    except Exception as error:
        if session.environ.get("GATE_DEBUG"):
            raise
        cause = str(error) if isinstance(error, GateError) else repr(error)
        message = f"The search for the line that did it broke off: {cause}"
        return Blame(outcome="cannot_tell", message=message, parts=0, calls=0)


async def _explain(
    lineup: Lineup, suite: SuiteResult, session: Session, config_path: str, budget: int
) -> Blame:
    comparison = next(filter(harms, suite.comparisons))
    reference = comparison.terms.reference or ""
    symptoms = Symptoms(suite.cases, suite.policy, comparison, suite.samples)
    dissection = Dissection(lineup.pair, lineup.variants[reference], config_path)
    parts = len(dissection.hunks)
    if not parts or not symptoms.suspects():
        message = (
            "No case stands out enough to be asked again, so no line can be named."
            if parts
            else "The change is not in the prompt or the model's settings, so no line can be named."
        )
        return Blame(outcome="cannot_tell", message=message, parts=parts, calls=0)
    async with open_sampler(session, lineup.pair, f"blame:{lineup.seed}", ACCOUNT) as sampler:
        search = Search(_ModelLab(budget, dissection, symptoms, sampler, suite), symptoms.rates)
        await search.run(dissection.hunks, symptoms.suspects())
    calls = search.lab.calls
    if not search.culprits:
        faults = [sample.fault.message for sample in sampler.samples.values() if sample.fault]
        message = _DEAD_ENDS.get(search.dead_end or "") or (
            f"None of the change's {count(parts, 'part')} could be confirmed as the cause in "
            f"{count(calls, 'call')}. "
            + (faults[-1] if faults else "`gate blame --calls N` searches longer.")
        )
        return Blame(outcome="cannot_tell", message=message, parts=parts, calls=calls)
    causes = tuple(
        Cause(edits=dissection.edits(culprit.parts), case_ids=_ids(symptoms.cases, culprit.cases))
        for culprit in search.culprits
    )
    return Blame(
        outcome="found",
        message=" ".join(_sentences(search, symptoms, causes, reference)),
        causes=causes,
        patch=dissection.patch(search.reverted),
        parts=parts,
        calls=calls,
    )


def _ids(cases: Sequence[Case], indexes: Sequence[int]) -> tuple[str, ...]:
    return tuple(cases[index].id for index in indexes)


def _labels(cause: Cause) -> str:
    return listing([edit.label for edit in cause.edits], 4)


def _sentences(
    search: Search, symptoms: Symptoms, causes: Sequence[Cause], reference: str
) -> Iterator[str]:
    verb = "Leaving out" if reference == NO_PROMPT else "Reverting"
    effects = "; it ".join(_effects(search, symptoms)) or "mends the broken cases"
    yield f"{verb} {' and '.join(map(_labels, causes))} {effects}."
    if len(causes) > 1:
        yield f"These are {len(causes)} separate causes."
    for culprit, cause in zip(search.culprits, causes, strict=True):
        if culprit.only_together:
            yield f"{_labels(cause)} only harm together, so reverting one of them would do."
    if reference == ANCHOR:
        yield "The search covered all that changed since the anchor."


def _effects(search: Search, symptoms: Symptoms) -> Iterator[str]:
    # The whole suite's score adds nothing where a category's is given.
    by_category = any(symptom.scope and symptom.scope.category for symptom in symptoms.each)
    for symptom in symptoms.each[:4]:
        scope, share = symptom.scope, search.recovery(search.reverted, symptom.suspects)
        if scope is None:
            runs = [
                g for case in symptom.suspects for g in search.lab.outcomes[search.reverted, case]
            ]
            if runs:
                yield f"keeps {sum(runs)} of {len(runs)} fresh answers within the red lines"
        elif share is not None and (scope.category or not by_category):
            before, now = scope.reference or 0, scope.subject or 0
            name, mended = scope.category or "the suite", round(now + share * (before - now), 2)
            if share < 0.25:
                yield f"leaves {name} at about {percent(mended)}"
            else:
                yield f"brings {name} from {percent(now)} back to about {percent(mended)}"
