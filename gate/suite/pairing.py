"""One suite as it must run for a change: both sides, the cases and the policy."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial

from gate.digest import digest
from gate.errors import InputError
from gate.records.case import Case
from gate.records.finding import Finding
from gate.records.policy import Policy
from gate.suite.case_alignment import AlignedCases, align_cases
from gate.suite.config import SuiteConfig
from gate.suite.file_source import FileSource
from gate.suite.problems import quoted
from gate.suite.project import Suite, watched
from gate.suite.rule_alignment import align_policy, dropped_phrases
from gate.suite.sources import Overlay
from gate.suite.trust import Trust, Untrusted, code_checks
from gate.suite.variant import Variant

_NAMES_SHOWN = 5


@dataclass(frozen=True, kw_only=True)
class SuitePair:
    name: str
    cases: tuple[Case, ...]
    policy: Policy
    baseline: Variant | None
    candidate: Variant
    candidate_config: SuiteConfig
    dataset_version: str
    unchanged: bool
    # Of both sides, the cases and policy that run, and the candidate's own cases and policy.
    fingerprint: str
    # Why the suite cannot run.
    blocker: Finding | None = None
    # Where Python and JavaScript checks resolve their imports.
    check_code: FileSource


def loosening(what: str, suite: str | None = None, case_ids: Iterable[str] = ()) -> Finding:
    return Finding(
        kind="loosening",
        level="conditional",
        message=f"The change {what}.",
        suite=suite,
        case_ids=tuple(case_ids),
    )


def pair_suites(
    base: Suite | None, candidate: Suite, *, trust: Trust | None, own_rules: bool
) -> tuple[SuitePair, list[Finding]]:
    """`trust` is None for a change that may run its own code and name its own endpoints."""
    findings: list[Finding] = []
    pair = _alone(candidate)
    if base:
        base, candidate = _watching_the_same(base, candidate, findings, own_rules)
        pair = _against(base, candidate, findings, own_rules)
        if not pair.unchanged and (broken := _render_failure(pair.baseline, pair.cases)):
            message = f"The base's own prompt cannot be rendered ({broken})"
            findings.append(
                Finding(
                    kind="unusable_base", level="inconclusive", message=message, suite=pair.name
                )
            )
            pair = replace(pair, baseline=None)
    if trust:
        pair = _confined(pair, base, candidate, trust, findings)
    fingerprint = digest(
        base and [base.variant.digest, base.dataset_version, base.policy],
        [candidate.variant.digest, candidate.dataset_version, candidate.policy],
        [pair.candidate.digest, pair.baseline and pair.baseline.digest, pair.policy, own_rules],
    )
    return replace(pair, fingerprint=fingerprint), [] if own_rules else findings


def _render_failure(baseline: Variant | None, cases: Iterable[Case]) -> InputError | None:
    try:
        if baseline and baseline.prompt:
            for case in cases:
                baseline.request(case)
    except InputError as error:
        return error
    return None


def _alone(candidate: Suite) -> SuitePair:
    return SuitePair(
        name=candidate.name,
        cases=candidate.cases,
        policy=candidate.policy,
        baseline=None,
        candidate=candidate.variant,
        candidate_config=candidate.config,
        dataset_version=candidate.dataset_version,
        unchanged=False,
        fingerprint="",
        check_code=candidate.variant.source,
    )


def _watching_the_same(
    base: Suite, candidate: Suite, findings: list[Finding], own_rules: bool
) -> tuple[Suite, Suite]:
    old, new = (watched(s.config, s.variant.source, s.variant.directory) for s in (base, candidate))
    if base.config.target and not candidate.config.target:
        findings.append(loosening("stops running the program that `target` named", candidate.name))
    if old == new or not (base.config.runs_code and candidate.config.runs_code):
        return base, candidate
    source = candidate.variant.source
    if unwatched := sorted(source.select(old) - source.select(new)):
        findings.append(loosening(f"stops watching {_listed(unwatched, 'file')}", candidate.name))

    def watching(suite: Suite) -> Suite:
        code_digest = suite.variant.source.digest(new if own_rules else [*old, *new])
        return replace(suite, variant=replace(suite.variant, code_digest=code_digest))

    return watching(base), watching(candidate)


def _against(base: Suite, candidate: Suite, findings: list[Finding], own_rules: bool) -> SuitePair:
    name, variant = candidate.name, candidate.variant
    sides_differ = base.variant.digest != variant.digest
    aligned = _aligned_cases(base, candidate, sides_differ, own_rules)
    policy, looser = align_policy(base.policy, candidate.policy, aligned.categories)
    as_before = align_policy(
        base.policy, base.policy, {n: (o, o or own) for n, (o, own) in aligned.categories.items()}
    )[0]
    if own_rules:
        own_names = {name: (own, own) for name, (_, own) in aligned.categories.items()}
        policy = align_policy(candidate.policy, candidate.policy, own_names)[0]
    looser += dropped_phrases(base.config.lint, candidate.config.lint)
    check_code = _check_code(base, candidate, looser)
    baseline = replace(
        _at_its_own_url(base.variant, variant, looser, own_rules),
        case_vars=aligned.baseline_vars,
        borrowed=frozenset(aligned.new_ids),
    )
    findings += [loosening(what, name) for what in looser]
    for what, ids in aligned.loosened.items():
        findings.append(loosening(what.format(_listed(ids, "case")), name, ids))
    version = candidate.dataset_version
    if aligned.loosened and not own_rules:
        version = digest(base.dataset_version, version)[: len(version)]
    dropped = {case.id for case in aligned.cases if case.dropped}
    asks_more = aligned.extended or aligned.baseline_vars or policy != as_before
    return replace(
        _alone(candidate),
        cases=tuple(aligned.cases),
        policy=policy,
        baseline=baseline,
        candidate=replace(variant, borrowed=variant.borrowed | dropped),
        dataset_version=version,
        unchanged=not (sides_differ or asks_more),
        check_code=variant.source if own_rules else check_code,
    )


def _aligned_cases(
    base: Suite, candidate: Suite, sides_differ: bool, own_rules: bool
) -> AlignedCases:
    if base.cases == candidate.cases:
        categories = {case.category: (case.category, case.category) for case in base.cases}
        return AlignedCases(cases=list(candidate.cases), categories=dict(categories))
    variant = candidate.variant
    used_names = variant.prompt.names if variant.prompt and variant.model else None
    align = partial(
        align_cases, base.cases, candidate.cases, used_names=used_names, own_rules=own_rules
    )
    aligned = align(sides_differ=sides_differ)
    # Vars of its own make one side differ from the other, as a prompt does.
    return align(sides_differ=True) if aligned.baseline_vars and not sides_differ else aligned


def _at_its_own_url(base: Variant, candidate: Variant, looser: list[str], own: bool) -> Variant:
    if not (base.program and base.program.url):
        return base
    url = base.program.baseline_url
    if candidate.program and candidate.program.baseline_url not in (None, url):
        looser.append("points `baseline_url` elsewhere")
        url = candidate.program.baseline_url if own else url
    return replace(base, program=base.program.model_copy(update={"url": url}))


def _check_code(base: Suite, candidate: Suite, looser: list[str]) -> FileSource:
    """The base's files, under the change's version of those that only its own checks need."""
    old, new = base.variant.source, candidate.variant.source
    if not (checks := code_checks(base.cases, base.policy)):
        return new
    from gate.suite.imported_code import check_files, read_code, with_imports

    directory = base.variant.directory
    files = check_files(checks, directory)
    held = with_imports(files, directory, old)
    edited = [path for path in sorted(held.keys() - files) if held[path] != read_code(new, path)]
    if edited:
        looser.append(f"edits {_listed(edited, 'file')} that checks import")
    own_files = check_files(code_checks(candidate.cases, candidate.policy), directory)
    added = with_imports(own_files, directory, new)
    extra = {path: (code or "").encode() for path, code in added.items() if path not in held}
    return Overlay(old, extra) if extra else old


def _confined(
    pair: SuitePair, base: Suite | None, candidate: Suite, trust: Trust, findings: list[Finding]
) -> SuitePair:
    pair = replace(pair, check_code=trust.source or pair.check_code)
    try:
        trust.refuse_new_code(pair.cases, pair.policy)
        policy = trust.policy(pair.policy, base)
        variant = trust.variant(replace(candidate, variant=pair.candidate), base)
    except Untrusted as error:
        message = (
            f"This run holds secrets on a fork's behalf, and the suite needs {error}. "
            "After review, a maintainer can push the change to a branch of this repository."
        )
        blocker = Finding(
            kind="untrusted_code", level="inconclusive", message=message, suite=pair.name
        )
        # Nothing that the change chose is left for anyone to run by mistake.
        inert = Variant(pair.check_code, prompt=pair.candidate.prompt)
        emptied = replace(pair, baseline=None, candidate=inert, cases=(), policy=Policy())
        return replace(emptied, blocker=blocker, unchanged=False)
    wanted, used = pair.candidate.model, variant.model
    if (
        wanted
        and used
        and (wanted.base_url, wanted.api_key_env) != (used.base_url, used.api_key_env)
    ):
        what = "names another endpoint or key, but this run could only use the base's"
        findings.append(loosening(what, pair.name))
    return replace(pair, candidate=variant, policy=policy)


def _listed(names: list[str], noun: str) -> str:
    shown = ", ".join(map(quoted, names[:_NAMES_SHOWN]))
    if len(names) == 1:
        return f"the {noun} {shown}"
    return f"{len(names):,} {noun}s ({shown}{', …' if len(names) > _NAMES_SHOWN else ''})"
