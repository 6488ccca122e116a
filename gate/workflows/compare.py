"""The main job: judge a change against its base."""

import os
import shlex
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from gate.errors import GateError, InputError
from gate.masking import Masker
from gate.records.finding import Finding
from gate.records.policy import Caps, Mode
from gate.records.result import Result, Spend, SuiteResult
from gate.run.progress import Progress
from gate.run.settings import CallSettings
from gate.suite.alignment import SuitePair
from gate.suite.config import DEFAULT_CONFIG
from gate.workflows.change import Change, Scope, scope_change, without_retired
from gate.workflows.lineup import Lineup, line_up
from gate.workflows.results import add_spend, decided, undecided

_BLAS_THREADS = "OPENBLAS_NUM_THREADS"


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    cache_dir: Path | None = None
    concurrency: int | None = None
    caps: Caps = field(default_factory=Caps)
    stop_at_red_line: bool = False
    blame: bool = True
    # In place of the config's `blame_calls`.
    blame_calls: int | None = None

    def settings(
        self, environ: Mapping[str, str], caps: Caps | None = None, *, release: bool = False
    ) -> CallSettings:
        """The config's caps fill in those that are not given here."""
        cache_file = None
        # In CI any restored folder may come from a pull request, so a release trusts none.
        if self.cache_dir and not (release and environ.get("CI")):
            cache_file = self.cache_dir / ("release.sqlite" if release else "answers.sqlite")
        given = self.caps.model_dump(exclude_none=True)
        return CallSettings(
            cache_file=cache_file,
            concurrency=self.concurrency,
            caps=(caps or Caps()).model_copy(update=given),
        )


def compare(
    change: Change,
    options: RunOptions,
    environ: Mapping[str, str],
    progress: Progress | None = None,
    *,
    scope: Scope | None = None,
) -> Result:
    """Raises InputError for bad config or input. Anything else that goes wrong is inconclusive.

    `scope` spares reading both sides again where the caller has scoped this very change.
    """
    started, masker = time.monotonic(), Masker(environ)
    try:
        result = _judge(change, scope or scope_change(change), options, environ, masker, progress)
    except InputError:
        raise
    except GateError as error:
        result = undecided("crash", str(error))
    except Exception as error:
        if environ.get("GATE_DEBUG"):
            raise
        result = undecided("crash", f"The gate crashed ({type(error).__name__}: {error}).")
    context = {
        "base": change.base,
        "head": change.head,
        "reproduce": _reproduce(change, result),
        "seconds": round(time.monotonic() - started, 2),
    }
    return masker.mask_record(result.model_copy(update=context))


def compare_variants(
    pair: SuitePair, *, mode: Mode, options: RunOptions, environ: Mapping[str, str]
) -> Result:
    """Judge one suite's two sides, wherever their files come from."""
    from gate.workflows.evaluation import Evaluator

    masker = Masker(environ)
    evaluator = Evaluator(settings=options.settings(environ), environ=environ, masker=masker)
    evaluation = evaluator.evaluate([line_up(pair, mode)])
    result = decided(
        evaluation.findings,
        mode=mode,
        fingerprint=pair.fingerprint,
        expected_suites=(pair.name,),
        suites=tuple(evaluation.suites),
        spend=evaluation.spend,
    )
    return masker.mask_record(result)


def lineups_of(change: Change, scope: Scope) -> list[Lineup]:
    """What this job samples: the due suites of its part that can run."""
    anchors = scope.anchor.variants if scope.anchor else {}
    return [
        line_up(
            pair,
            scope.mode,
            release=scope.release,
            anchor=anchors.get(pair.name),
            against_none=change.against_none,
        )
        for pair in _in_part(scope.due, change)
        if not pair.blocker
    ]


def _in_part(pairs: Sequence[SuitePair], change: Change) -> list[SuitePair]:
    return [pair for pair in pairs if not change.part or pair.name in change.part]


@contextmanager
def _one_blas_thread() -> Iterator[None]:
    """Loading numpy starts a spinning thread for each core, of no use to our small arrays."""
    if _BLAS_THREADS in os.environ:
        yield
        return
    os.environ[_BLAS_THREADS] = "1"
    try:
        yield
    finally:
        # The user's programs inherit the environment, and may want all cores.
        del os.environ[_BLAS_THREADS]


def _judge(
    change: Change,
    scope: Scope,
    options: RunOptions,
    environ: Mapping[str, str],
    masker: Masker,
    progress: Progress | None,
) -> Result:
    names = [pair.name for pair in scope.suites]
    if names and (unknown := [name for name in change.part if name not in names]):
        mend = f"The suites are: {', '.join(names)}."
        raise InputError(f"There is no suite {unknown[0]}.", file=change.config_path, mend=mend)
    lineups = lineups_of(change, scope)
    if not lineups:
        return _result(change, scope, [], [], {})
    # Imported late: a run in which nothing changed needs no HTTP client and no numpy.
    with _one_blas_thread():
        from gate.workflows.evaluation import Evaluator

    evaluator = Evaluator(
        settings=options.settings(environ, scope.config.caps, release=scope.release),
        environ=environ,
        masker=masker,
        progress=progress or Progress(),
        stop_at_red_line=options.stop_at_red_line,
        config_path=change.config_path,
        blame_calls=(options.blame_calls or scope.config.blame_calls) if options.blame else 0,
    )
    evaluation = evaluator.evaluate(lineups)
    spend = evaluation.spend
    retired = [finding for finding in evaluation.findings if finding.kind == "unusable_base"]
    if retired and (as_new := without_retired(scope, retired, change)):
        scope = as_new
        evaluation = evaluator.evaluate(lineups_of(change, scope))
        spend = add_spend([spend, evaluation.spend])
    return _result(change, scope, evaluation.suites, evaluation.findings, spend)


def _result(
    change: Change,
    scope: Scope,
    ran: Sequence[SuiteResult],
    findings: Sequence[Finding],
    spend: dict[str, Spend],
) -> Result:
    results = {suite.name: suite for suite in ran}
    blockers = [
        pair.blocker.model_copy(update={"suite": pair.name})
        for pair in _in_part(scope.due, change)
        if pair.blocker
    ]
    blocked = {finding.suite for finding in blockers}
    partial = change.selection.describe()
    for pair in _in_part(scope.suites, change):
        if pair.name not in results:
            unchanged = pair.unchanged and pair.name not in blocked
            results[pair.name] = SuiteResult(
                name=pair.name,
                status="unchanged" if unchanged else "not_run",
                fingerprint=pair.fingerprint,
                dataset_version=pair.dataset_version,
            )
    return decided(
        [*scope.findings, *blockers, *findings],
        acceptances=scope.acceptances,
        offered=change.acceptances,
        fingerprint=scope.fingerprint,
        mode=scope.mode,
        release=scope.release,
        enforce=scope.config.enforce,
        partial=partial,
        anchor=scope.anchor and scope.anchor.revision,
        expected_suites=tuple(pair.name for pair in scope.suites),
        suites=tuple(results.values()),
        spend=spend,
    )


def _reproduce(change: Change, result: Result) -> str:
    words = ["gate", "run"]
    if change.base:
        # Only the branch's name makes a local run a release run.
        branch = change.target_branch if result.release else None
        remote = branch and change.repository.resolve(f"refs/remotes/origin/{branch}")
        named = f"origin/{branch}" if remote else branch
        words += ["--base", named or (change.base.commit or "")[:12] or change.base.name]
    if change.config_path != DEFAULT_CONFIG:
        words += ["--config", change.config_path]
    if change.mode:
        words += ["--mode", change.mode]
    words += ["--all"] * change.run_all + ["--against-none"] * change.against_none
    for option, values in (
        ("--category", change.selection.categories),
        ("--tag", change.selection.tags),
    ):
        words += [word for value in values for word in (option, value)]
    return shlex.join(words)
