"""A change is judged by the base's rules, plus whatever it adds or tightens."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from gate.errors import InputError
from gate.records.finding import Finding
from gate.suite.case_matching import question_of
from gate.suite.config import Config
from gate.suite.file_source import FileSource
from gate.suite.pairing import SuitePair, loosening, pair_suites
from gate.suite.problems import quoted
from gate.suite.project import Project, Suite, load_variant
from gate.suite.rule_alignment import align_settings
from gate.suite.trust import Trust

__all__ = ["Alignment", "SuitePair", "align"]


@dataclass(frozen=True)
class Alignment:
    # The top-level settings that apply.
    config: Config
    suites: tuple[SuitePair, ...]
    findings: tuple[Finding, ...]


def align(
    base: Project | None,
    candidate: Project | None,
    *,
    trusted: bool = True,
    own_rules: bool = False,
    source: FileSource | None = None,
) -> Alignment:
    """
    `candidate` is None where the change removes the config file; `source` then holds its files.
    `own_rules`: the loosenings were signed off. Not `trusted`: the run holds secrets on a fork's
    behalf, and the candidate was read from a commit.
    """
    trust = None if trusted else Trust(base)
    config, findings = _settings(base, candidate, trusted, own_rules)
    source = candidate.source if candidate else source
    pairs = []
    for old, new in _partners(base, candidate):
        if new is None:
            assert old is not None
            if own_rules:
                continue
            if candidate:
                findings.append(loosening(f"removes the suite {quoted(old.name)}", old.name))
            new = _as_the_base_had_it(old, source)
        elif old and candidate and not own_rules:
            findings += _ungated_edits(old, new, candidate)
        pair, found = pair_suites(old, new, trust=trust, own_rules=own_rules)
        pairs.append(pair)
        findings += found
    return Alignment(config, tuple(pairs), tuple(findings))


def _settings(
    base: Project | None, candidate: Project | None, trusted: bool, own_rules: bool
) -> tuple[Config, list[Finding]]:
    if base is None:
        if candidate is None:
            raise ValueError("Neither side has a config file.")
        message = f"The base has no {candidate.config_path}, so the change's own rules apply."
        return candidate.config, [Finding(kind="no_base_config", level="remark", message=message)]
    if candidate is None:
        return base.config, [] if own_rules else [loosening(f"removes {base.config_path}")]
    config, looser = align_settings(base.config, candidate.config)
    if own_rules:
        # Who may sign off is never the change's to decide.
        config, looser = candidate.config.model_copy(update={"sign_off": config.sign_off}), []
    if not trusted:
        spending = {"caps": base.config.caps, "blame_calls": base.config.blame_calls}
        config = config.model_copy(update=spending)
    return config, [loosening(what) for what in looser]


def _partners(
    base: Project | None, candidate: Project | None
) -> Iterator[tuple[Suite | None, Suite | None]]:
    old = base.suites if base else {}
    new = candidate.suites if candidate else {}
    gone = [suite for name, suite in old.items() if name not in new]
    for name, suite in new.items():
        partner = old.get(name)
        if partner is None and gone:
            likeness, at = max((_likeness(each, suite), -at) for at, each in enumerate(gone))
            partner = gone.pop(-at) if likeness >= 0.5 else None
        yield partner, suite
    yield from ((suite, None) for suite in gone)


def _likeness(old: Suite, new: Suite) -> float:
    """A renamed suite keeps its prompt, or most of its cases."""
    questions = {question_of(case) for case in new.cases}
    shared = sum(question_of(case) in questions for case in old.cases) / len(old.cases)
    same_answerer = (old.config.prompt, old.config.target) == (new.config.prompt, new.config.target)
    return shared + same_answerer / 2 + (old.config.model == new.config.model) / 10


def _as_the_base_had_it(old: Suite, source: FileSource | None) -> Suite:
    """The base's suite on the change's files. Where those are gone too, nothing is left to ask."""
    if source:
        with suppress(InputError):
            variant = load_variant(source, old.config_file.path, old.config, old.cases)
            return replace(
                old, variant=replace(variant, borrowed=frozenset(c.id for c in old.cases))
            )
    return old


def _ungated_edits(old: Suite, new: Suite, candidate: Project) -> list[Finding]:
    """Pointing a suite at a copy of its prompt would let the real one change unseen."""
    prompt = old.variant.prompt
    gated = [suite.variant.prompt for suite in candidate.suites.values() if suite.variant.prompt]
    if prompt is None or any(
        prompt.reference == other.reference or prompt.path in other.includes.texts
        for other in gated
    ):
        return []
    left = _as_the_base_had_it(old, candidate.source).variant.prompt
    if left is None or left.content_digest() == prompt.content_digest():
        return []
    return [loosening(f"edits {quoted(prompt.reference, 200)} and stops gating it", new.name)]
