"""Which variants of a suite answer, and which are held against which."""

from dataclasses import dataclass

from gate.digest import digest
from gate.records.comparison import Terms
from gate.records.policy import Mode
from gate.records.result import VariantSummary
from gate.records.sample import ANCHOR, BASELINE, CANDIDATE, NO_PROMPT
from gate.suite.alignment import SuitePair
from gate.suite.variant import Variant


@dataclass(frozen=True)
class Lineup:
    pair: SuitePair
    variants: dict[str, Variant]
    comparisons: tuple[Terms, ...]
    # Names the confirming draws. Cases and policy are left out, so that touching them cannot
    # buy a new roll of the dice.
    seed: str


def seed_of(variants: dict[str, Variant]) -> str:
    return digest([variant.digest for variant in variants.values()])


def line_up(
    pair: SuitePair,
    mode: Mode,
    *,
    release: bool = False,
    anchor: Variant | None = None,
    against_none: bool = False,
) -> Lineup:
    references = {BASELINE: pair.baseline} if pair.baseline else {}
    if against_none or not pair.baseline or (release and pair.candidate.skill):
        bare = pair.candidate.without_prompt()
        references |= {NO_PROMPT: bare} if bare else {}
    if anchor and anchor.digest not in [v.digest for v in (pair.candidate, *references.values())]:
        references[ANCHOR] = anchor
    variants = references | {CANDIDATE: pair.candidate}
    seed = seed_of(variants)
    names: list[str | None] = [*references] or [None]
    skill = pair.candidate.skill is not None
    comparisons = tuple(
        Terms(reference=name, mode=mode, release=release, primary=not at, seed=seed, skill=skill)
        for at, name in enumerate(names)
    )
    return Lineup(pair, variants, comparisons, seed)


def summarize_variant(name: str, variant: Variant) -> VariantSummary:
    program, model = variant.program, variant.model
    if program:
        target = program.url or program.python or " ".join(program.command or ())
    else:
        target = f"{model.provider} {model.name}" if model else ""
    prompt = variant.prompt.reference if variant.prompt else None
    return VariantSummary(name=name, target=target, prompt=prompt)
