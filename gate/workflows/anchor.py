"""The last release as a second reference, so that small drops cannot add up unseen."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

from gate.errors import InputError
from gate.records.finding import Finding, FindingKind, Level
from gate.records.result import Revision
from gate.records.sample import ANCHOR
from gate.suite.alignment import align
from gate.suite.git import Repository
from gate.suite.project import Project, load_project
from gate.suite.sources import GitTree
from gate.suite.variant import Variant


@dataclass(frozen=True)
class Anchor:
    revision: Revision | None = None
    # By suite.
    variants: Mapping[str, Variant] = field(default_factory=dict)
    findings: tuple[Finding, ...] = ()

    def without(self, suites: Collection[str | None]) -> "Anchor":
        return replace(self, variants={n: v for n, v in self.variants.items() if n not in suites})


def _missing(kind: FindingKind, level: Level, message: str) -> Anchor:
    return Anchor(findings=(Finding(kind=kind, level=level, message=message, reference=ANCHOR),))


def find_anchor(
    repository: Repository, pattern: str, candidate: Project, *, tags_known: bool
) -> Anchor:
    tag = repository.latest_tag(pattern)
    commit = tag and repository.resolve(f"refs/tags/{tag}")
    if not tag or not commit:
        if not tags_known and (repository.git_dir / "shallow").exists():
            message = (
                f"No tag matches the anchor {pattern} in this shallow clone. "
                "Run `git fetch --tags --unshallow` first."
            )
            return _missing("unreadable_base", "inconclusive", message)
        message = f"No tag matches the anchor {pattern} yet, so only the base was compared."
        return _missing("no_base_config", "remark", message)
    source = GitTree(repository, commit)
    if not source.exists(candidate.config_path):
        message = f"The anchor {tag} has no {candidate.config_path}, so only the base was compared."
        return _missing("no_base_config", "remark", message)
    try:
        released = load_project(source, candidate.config_path)
    except InputError as error:
        return _missing("unusable_base", "inconclusive", f"The anchor {tag} is invalid ({error})")
    variants = {
        pair.name: pair.baseline
        for pair in align(released, candidate, own_rules=True).suites
        # No deployment answers for a tag.
        if pair.baseline and not (pair.baseline.program and pair.baseline.program.url)
    }
    return Anchor(Revision(name=tag, commit=commit), variants)
