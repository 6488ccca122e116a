"""How a task gets its result: from an earlier report, from a matrix's parts, or by evaluation."""

from dataclasses import dataclass, replace

from gate.errors import InputError
from gate.github.ledger import Ledger
from gate.github.remote import Remote
from gate.github.runner import Runner
from gate.github.task import Task
from gate.records.finding import Acceptance
from gate.records.result import Result
from gate.report.storage import load_result
from gate.verdict.outcome import finding_key
from gate.workflows.change import Change, Scope, scope_change
from gate.workflows.compare import RunOptions, compare, lineups_of
from gate.workflows.results import merge_results, sign_off, undecided


@dataclass(frozen=True)
class Judgement:
    result: Result
    # What a later run looks the result up by; empty where there is nothing worth keeping.
    scope: str = ""
    # Markdown to stand beside the report.
    note: str = ""


def change_of(task: Task, runner: Runner, remote: Remote) -> Change:
    return Change(
        repository=remote.repository,
        config_path=runner.inputs.config,
        base=task.base,
        head=task.head,
        tree=task.tree,
        target_branch=task.target_branch,
        mode=runner.inputs.mode,
        run_all=runner.inputs.run_all,
        trusted=task.trusted,
        part=runner.inputs.suites,
        fetch_tags=remote.fetch_tags,
    )


def judge(
    change: Change, task: Task, runner: Runner, ledger: Ledger | None, *, allowed: bool
) -> Judgement:
    """`allowed` says whether this commit may cost model calls."""
    scope = scope_change(change)
    earlier, url = _earlier(change, scope, ledger)
    if earlier:
        now = {"base": change.base, "head": change.head, "enforce": scope.config.enforce}
        if _stands(earlier, task, runner):
            note = f"This content was [evaluated before]({url}) and is not sampled again."
            if _is_open(earlier):
                note += f" {_how_to_ask(task)}"
            settled = resettle(earlier.model_copy(update=now), change.acceptances)
            return Judgement(settled, scope.fingerprint, note)
    if not allowed and lineups_of(replace(change, part=()), scope):
        return _waiting(task, scope)
    if runner.inputs.merge and scope.due:
        result = _merged(runner, change, scope)
    else:
        # Whatever a fork's files bring about stays out of every cache.
        cache_dir = None if task.needs_request or not task.trusted else runner.cache_dir
        options = RunOptions(cache_dir=cache_dir, concurrency=runner.inputs.concurrency)
        result = compare(change, options, runner.environ, scope=scope)
    if earlier:
        result = _with_earlier_failures(result, earlier, change.acceptances)
    return Judgement(result, scope.fingerprint if result.fingerprint else "")


def resettle(result: Result, acceptances: tuple[Acceptance, ...]) -> Result:
    """By these sign-offs alone: one that was edited or deleted since no longer holds."""
    earlier = tuple(a for a in result.acceptances if a.fingerprint != result.fingerprint)
    findings = tuple(
        finding
        if finding.kind in ("loosening", "unusable_base")
        else finding.model_copy(update={"accepted": False})
        for finding in result.findings
    )
    return sign_off(
        result.model_copy(update={"findings": findings, "acceptances": earlier}), acceptances
    )


def _earlier(change: Change, scope: Scope, ledger: Ledger | None) -> tuple[Result | None, str]:
    kept = ledger.result(scope.fingerprint) if ledger and scope.due else None
    if kept is None:
        return None, ""
    result, check = kept
    signed = {given.fingerprint for given in change.acceptances} | {result.fingerprint}
    if any(given.fingerprint not in signed for given in result.acceptances):
        return None, ""
    return result, check.html_url or ""


def _stands(earlier: Result, task: Task, runner: Runner) -> bool:
    """A verdict that blocks is never drawn again. A pass is, where a push or a re-run asks."""
    if _is_open(earlier):
        # An outsider can start runs at will, by editing the title, and each would be paid for.
        return task.needs_request and runner.event_name != "issue_comment"
    follows_up = runner.event_name in ("issue_comment", "workflow_run")
    return earlier.verdict != "pass" or task.needs_request or follows_up


def _is_open(result: Result) -> bool:
    return any(f.level == "inconclusive" and not f.accepted for f in result.findings)


def _with_earlier_failures(
    result: Result, earlier: Result, acceptances: tuple[Acceptance, ...]
) -> Result:
    """An outage calls for a second evaluation, which must not undo what the first one found."""
    if result.fingerprint != earlier.fingerprint:
        return result
    known = set(map(finding_key, result.findings))
    lost = [f for f in earlier.findings if f.level == "fail" and finding_key(f) not in known]
    kept = [finding.model_copy(update={"message": _dated(finding.message)}) for finding in lost]
    return resettle(result.model_copy(update={"findings": (*result.findings, *kept)}), acceptances)


def _dated(message: str) -> str:
    opening = "An earlier run of this content found: "
    return opening + message.removeprefix(opening)


def _waiting(task: Task, scope: Scope) -> Judgement:
    sender = "Dependabot" if task.trusted else "a fork"
    result = undecided(
        "untrusted_code",
        f"Not evaluated: this pull request comes from {sender}, so a maintainer must ask first.",
        release=scope.release,
        mode=scope.mode,
        enforce=scope.config.enforce,
    )
    return Judgement(result, note=_how_to_ask(task))


def _how_to_ask(task: Task) -> str:
    return (
        "To have it evaluated with this repository's keys, a maintainer reads the change and "
        f"posts this line as a comment:\n\n```text\n/gate evaluate {task.commit}\n```"
    )


def _merged(runner: Runner, change: Change, scope: Scope) -> Result:
    folder = (runner.workspace / runner.inputs.merge).resolve()
    if folder.is_relative_to(runner.workspace):
        raise InputError(
            "The Action's input `merge` is inside the checkout, where a change can put files.",
            mend="Download the parts to a folder under ${{ runner.temp }}.",
        )
    parts = [load_result(file) for file in sorted(folder.rglob("result.json"))]
    for part in parts:
        if part.exit_code == InputError.exit_code:
            return part
    if not all(_belongs(part, change, scope) for part in parts):
        return undecided(
            "missing_part",
            "A part is of other content, rules or sign-offs. Give every job the same `config` and "
            "`mode`, and run them all again.",
        )
    due = {pair.name for pair in scope.due}
    idle = tuple(pair.name for pair in scope.suites if pair.name not in due)
    if parts and idle:
        # These need no call, so the matrix needs no job for them.
        parts.append(compare(replace(change, part=idle), RunOptions(), runner.environ, scope=scope))
    return resettle(merge_results(parts), change.acceptances)


def _belongs(part: Result, change: Change, scope: Scope) -> bool:
    if part.fingerprint == scope.fingerprint:
        return True
    if (part.head, part.base) != (change.head, change.base):
        return False
    # A job that crashed has no fingerprint, and one whose retired base was accepted has its own.
    retired = any(f.kind == "unusable_base" and f.reference and f.accepted for f in part.findings)
    return not part.fingerprint or (retired and set(part.acceptances) <= set(change.acceptances))
