"""A change under review, and what must run to judge it. No model is called here."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from gate.digest import digest
from gate.errors import InputError
from gate.records.finding import Acceptance, Finding
from gate.records.policy import Mode
from gate.records.result import Revision
from gate.suite.alignment import Alignment, SuitePair, align
from gate.suite.config import DEFAULT_CONFIG, Config
from gate.suite.git import GitError, Repository
from gate.suite.lint import lint_suite
from gate.suite.problems import Problems
from gate.suite.project import Project, load_project
from gate.suite.sources import FileSource, GitTree, WorkingTree
from gate.verdict.outcome import settle
from gate.workflows.anchor import Anchor, find_anchor
from gate.workflows.selection import Selection


@dataclass(frozen=True, kw_only=True)
class Change:
    repository: Repository
    config_path: str = DEFAULT_CONFIG
    # None: no baseline. A revision whose commit cannot be read makes the run inconclusive.
    base: Revision | None
    head: Revision
    # The commit whose files are the candidate; None for the working tree.
    tree: str | None = None
    target_branch: str | None = None
    mode: Mode | None = None
    run_all: bool = False
    against_none: bool = False
    trusted: bool = True
    acceptances: tuple[Acceptance, ...] = ()
    # The suites of one matrix job. The fingerprint stays that of the whole change.
    part: tuple[str, ...] = ()
    selection: Selection = field(default_factory=Selection)
    fetch_tags: Callable[[str], None] | None = None
    # Reports that this run writes, which are no part of the working tree's change.
    outputs: tuple[Path, ...] = ()

    def source(self) -> FileSource:
        if self.tree:
            return GitTree(self.repository, self.tree)
        return WorkingTree(self.repository.root, self.outputs)


@dataclass(frozen=True, kw_only=True)
class Scope:
    config: Config
    release: bool
    mode: Mode
    fingerprint: str
    suites: tuple[SuitePair, ...]
    # The suites that need calls.
    due: tuple[SuitePair, ...]
    findings: tuple[Finding, ...]
    anchor: Anchor | None = None
    # The sign-offs that made the change's own rules apply.
    acceptances: tuple[Acceptance, ...] = ()


def scope_change(change: Change) -> Scope:
    """By the base's rules, or by the change's own once its loosenings are signed off."""
    base, problems = _load_base(change)
    source = change.source()
    removed = bool(base or problems) and not source.exists(change.config_path)
    candidate = None if removed else load_candidate(source, change.config_path)
    if problems and problems[0].kind == "unreadable_base":
        return _nothing_to_run(change, candidate, problems)
    if base is None and candidate is None:
        strict = _nothing_to_run(change, None, problems)
        return _signed(strict, strict, problems, change)
    aligned = partial(align, base, candidate, trusted=change.trusted, source=source)
    strict = _scope(change, aligned(), candidate, problems)
    obstacles = [f for f in strict.findings if f.kind in ("loosening", "unusable_base")]
    if problems:
        # With the base's rules unknown, no sample could decide anything.
        strict = replace(strict, due=())
    if not obstacles or not _accepting(obstacles, change, [strict.fingerprint]):
        return strict
    relaxed = _scope(change, aligned(own_rules=True), candidate, (), release=strict.release)
    return _signed(strict, relaxed, obstacles, change)


def without_retired(scope: Scope, retired: Sequence[Finding], change: Change) -> Scope | None:
    """The scope without the references whose model is gone, if that has been signed off."""
    fingerprints = [scope.fingerprint, *(earlier.fingerprint for earlier in scope.acceptances)]
    acceptances = _accepting(retired, change, fingerprints)
    if not acceptances:
        return None
    gone = {(finding.suite, finding.reference) for finding in retired}
    anchor = scope.anchor and scope.anchor.without({s for s, side in gone if side == "anchor"})
    return replace(
        scope,
        due=tuple(
            replace(pair, baseline=None) if (pair.name, "baseline") in gone else pair
            for pair in scope.due
        ),
        anchor=anchor,
        fingerprint=digest(scope.fingerprint, "judged as new"),
        findings=(*scope.findings, *_marked_accepted(retired)),
        acceptances=tuple(dict.fromkeys([*scope.acceptances, *acceptances])),
    )


def _accepting(
    findings: Sequence[Finding], change: Change, fingerprints: Collection[str]
) -> tuple[Acceptance, ...]:
    """The sign-offs that accept all of these findings; none if any is left open."""
    for fingerprint in fingerprints:
        outcome = settle(findings, change.acceptances, fingerprint, release=False, enforce=True)
        if all(finding.accepted for finding in outcome.findings):
            return tuple(outcome.acceptances)
    return ()


def _marked_accepted(findings: Iterable[Finding]) -> list[Finding]:
    return [finding.model_copy(update={"accepted": True}) for finding in findings]


def _signed(strict: Scope, relaxed: Scope, obstacles: Sequence[Finding], change: Change) -> Scope:
    acceptances = _accepting(obstacles, change, [strict.fingerprint])
    if not acceptances:
        return strict
    others = [f for f in relaxed.findings if f.kind not in ("loosening", "unusable_base")]
    if any(f.kind == "unusable_base" and not f.reference for f in obstacles):
        others = [finding for finding in others if finding.kind != "no_base_config"]
    return replace(
        relaxed,
        # What the change's own rules find was not on the list that was signed.
        fingerprint=digest(strict.fingerprint, "by its own rules"),
        findings=(*_marked_accepted(obstacles), *others),
        acceptances=acceptances,
    )


def _load_base(change: Change) -> tuple[Project | None, tuple[Finding, ...]]:
    if change.base is None:
        return None, ()
    unreadable = (
        f"The base {change.base.name} cannot be read, so there is nothing to compare with. "
        "Check the name, and fetch it with enough history to reach the merge base."
    )
    try:
        if change.base.commit and change.repository.resolve(change.base.commit):
            source = GitTree(change.repository, change.base.commit)
            present = source.exists(change.config_path)
            return load_project(source, change.config_path) if present else None, ()
    except InputError as error:
        message = f"The base's own files are invalid, so its rules are unknown ({error})"
        return None, (Finding(kind="unusable_base", level="inconclusive", message=message),)
    except GitError as error:
        unreadable += f" {error}"
    return None, (Finding(kind="unreadable_base", level="inconclusive", message=unreadable),)


def load_candidate(source: FileSource, config_path: str) -> Project:
    """Loaded and linted; the error names every problem."""
    if not source.exists(config_path):
        mend = "Run `gate init` to write one, or name yours with --config."
        raise InputError("There is no such file.", file=config_path, mend=mend)
    problems = Problems()
    project = load_project(source, config_path, problems)
    for suite in project.suites.values():
        problems.add(*lint_suite(suite))
    problems.raise_any()
    return project


def _is_release(change: Change, config: Config) -> bool:
    return change.target_branch is not None and config.is_release(change.target_branch)


def _nothing_to_run(
    change: Change, candidate: Project | None, problems: tuple[Finding, ...]
) -> Scope:
    # The change's `enforce: false` must not decide while the base's word is unknown.
    config = Config.model_construct(suites={})
    release = _is_release(change, candidate.config if candidate else config)
    return Scope(
        config=config,
        release=release,
        mode=change.mode or "quick",
        fingerprint=digest(problems, release),
        suites=(),
        due=(),
        findings=problems,
    )


def _scope(
    change: Change,
    alignment: Alignment,
    candidate: Project | None,
    problems: Sequence[Finding],
    *,
    release: bool = False,
) -> Scope:
    config = alignment.config
    release = release or _is_release(change, config)
    mode: Mode = change.mode or ("full" if release else "quick")
    findings = [*problems, *alignment.findings]
    if problems:
        config = config.model_copy(update={"enforce": True})
    if problems or change.base is None:
        findings = [finding for finding in findings if finding.kind != "no_base_config"]
    anchor = None
    if release and config.anchor and candidate:
        if change.fetch_tags:
            change.fetch_tags(config.anchor)
        tags_known = change.fetch_tags is not None
        anchor = find_anchor(change.repository, config.anchor, candidate, tags_known=tags_known)
        findings += anchor.findings
    everything = release or change.run_all or change.against_none
    due = [pair for pair in alignment.suites if everything or not pair.unchanged]
    limit = change.selection.describe()
    loosenings = [finding for finding in findings if finding.kind == "loosening"]
    at_stake = {pair.name for pair in due} | {finding.suite for finding in loosenings}
    return Scope(
        config=config,
        release=release,
        mode=mode,
        fingerprint=digest(
            {pair.name: pair.fingerprint for pair in alignment.suites if pair.name in at_stake},
            [finding.message for finding in loosenings],
            candidate and candidate.config.model_dump(exclude={"suites", "monitor"}),
            anchor and {name: variant.digest for name, variant in anchor.variants.items()},
            [bool(problems), release, mode, limit],
        ),
        suites=alignment.suites,
        due=_select(due, alignment.suites, change.selection) if limit else tuple(due),
        findings=tuple(findings),
        anchor=anchor,
    )


def _select(
    due: Sequence[SuitePair], suites: Sequence[SuitePair], selection: Selection
) -> tuple[SuitePair, ...]:
    kept = {p.name: tuple(c for c in p.cases if selection.keeps(p.name, c)) for p in suites}
    if not any(kept.values()):
        cases = [case for pair in suites for case in pair.cases]
        mend = f"The categories are: {', '.join(sorted({case.category for case in cases}))}."
        if selection.tags:
            tags = sorted({tag for case in cases for tag in case.tags})
            mend = f"The tags are: {', '.join(tags)}." if tags else "No case has a tag."
        raise InputError(f"No case matches {selection.describe()}.", mend=mend)
    return tuple(replace(pair, cases=kept[pair.name]) for pair in due if kept[pair.name])
