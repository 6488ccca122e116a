"""Which sections of the prompt the cases say that they exercise."""

from collections.abc import Collection

from gate.records.policy import Mode
from gate.records.result import Coverage
from gate.suite.pairing import SuitePair
from gate.suite.sections import Section
from gate.suite.values import header_key

_AIMS: dict[Mode, float] = {"quick": 0.4, "standard": 0.7, "full": 0.7}


def measure_coverage(pair: SuitePair, mode: Mode) -> Coverage | None:
    """None unless the prompt has sections and some case names one with `covers`."""
    named = {header_key(name) for case in pair.cases for name in case.covers}
    if not named or not pair.candidate.prompt:
        return None
    if not (sections := pair.candidate.prompt.sections()):
        return None
    before = pair.baseline.prompt.sections() if pair.baseline and pair.baseline.prompt else sections
    old_texts = {section.text.strip() for section in before}
    uncovered = [section for section in sections if not _is_named(section, named)]
    titles = {section.title for section in sections}
    removed = [old for old in before if old.title not in titles and not _is_named(old, named)]
    changed = [section for section in uncovered if section.text.strip() not in old_texts]
    return Coverage(
        covered=tuple(section.title for section in sections if _is_named(section, named)),
        uncovered=tuple(section.title for section in uncovered),
        changed_uncovered=(*(s.title for s in changed), *(f"{s.title} (removed)" for s in removed)),
        aim=_AIMS[mode],
    )


def _is_named(section: Section, named: Collection[str]) -> bool:
    """Naming a heading covers the sections under it."""
    return any(header_key(title) in named for title in (section.title, *section.parents))
