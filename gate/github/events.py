"""From the event that started the job to the task."""

import re
from contextlib import suppress
from typing import TypeVar

from gate.errors import GateError, InputError
from gate.github.api import Api
from gate.github.client import GitHubError
from gate.github.payloads import Pull
from gate.github.pulls import announced_task, current_task
from gate.github.remote import Remote
from gate.github.runner import Runner
from gate.github.task import NothingToDo, Task
from gate.records.result import Revision

T = TypeVar("T")

_BRANCHES = "refs/heads/"
_QUEUED_PULL = re.compile(r"/pr-(\d+)-[0-9a-f]+$")


def read_tasks(runner: Runner, api: Api, remote: Remote) -> list[Task]:
    if runner.event_name == "workflow_run":
        return _workflow_run(runner, api, remote)
    return [_READERS.get(runner.event_name, _branch)(runner, api, remote)]


def _pull_request(runner: Runner, api: Api, remote: Remote) -> Task:
    pull = _part(runner.event.pull_request, runner)
    try:
        now = api.pull(pull.number)
    except GitHubError:
        now = pull
    # A job that is run again gets its first event again.
    if now.base.ref != pull.base.ref:
        raise GateError(
            f"This run is for {pull.base.ref}, but the pull request now targets {now.base.ref}. "
            "Use its newest run."
        )
    if runner.event_name == "pull_request" and runner.event.action in ("opened", "synchronize"):
        return announced_task(pull, runner.commit, api, remote)
    return current_task(pull, api, remote)


def _issue_comment(runner: Runner, api: Api, remote: Remote) -> Task:
    pull = api.pull(_part(runner.event.issue, runner).number)
    if pull.state != "open":
        raise NothingToDo("The pull request is closed.")
    return current_task(pull, api, remote)


def _workflow_run(runner: Runner, api: Api, remote: Remote) -> list[Task]:
    run = _part(runner.event.workflow_run, runner)
    source = run.head_repository.full_name if run.head_repository else ""
    if run.event == "pull_request":
        # The event lists no pull request for a fork, and nothing that its run made is believed.
        pulls = api.open_pulls(source.partition("/")[0], run.head_branch or "")
        if tasks := [current_task(p, api, remote) for p in pulls if p.head.sha == run.head_sha]:
            return tasks
        raise NothingToDo("No open pull request has that commit as its head any more.")
    if source.lower() != runner.repository.lower() or run.event == "pull_request_target":
        raise NothingToDo("The run was not for a branch of this repository.")
    return [_branch_task(run.head_sha, run.head_branch, _named_base(runner, remote))]


def _merge_group(runner: Runner, api: Api, remote: Remote) -> Task:
    group = _part(runner.event.merge_group, runner)
    branch = group.base_ref.removeprefix(_BRANCHES)
    pull: Pull | None = None
    if queued := _QUEUED_PULL.search(group.head_ref):
        with suppress(GitHubError):
            pull = api.pull(int(queued[1]))
    return Task(
        kind="queue",
        commit=group.head_sha,
        name="merge queue",
        tree=group.head_sha,
        base=Revision(name=branch, commit=group.base_sha),
        target_branch=branch,
        pull=pull,
        trusted=pull is not None and not pull.is_fork_of(runner.repository),
    )


def _push(runner: Runner, api: Api, remote: Remote) -> Task:
    if runner.event.deleted:
        raise NothingToDo("The push deleted a branch or tag.")
    branch, before = _branch_of(runner), runner.event.before or ""
    base = _named_base(runner, remote)
    if base is None and branch and before.strip("0"):
        base = Revision(name=f"{branch} before the push", commit=before)
    pull: Pull | None = None
    with suppress(GitHubError):
        pull = api.pull_merged_as(runner.commit)
    return _branch_task(runner.commit, branch, base or _fork_point(runner, api, remote), pull)


def _fork_point(runner: Runner, api: Api, remote: Remote) -> Revision | None:
    """Where a new branch or tag left the default branch."""
    default = runner.event.repository.default_branch
    tip = remote.look_up(_BRANCHES + default) if default != _branch_of(runner) else None
    if tip is None:
        return None
    try:
        return Revision(name=default, commit=api.merge_base(tip, runner.commit))
    except GitHubError:
        return Revision(name=default, commit=tip)


def _branch(runner: Runner, api: Api, remote: Remote) -> Task:
    if runner.event.pull_request:
        raise InputError(
            f"The gate does not run on the event {runner.event_name}.",
            mend="Use pull_request.",
        )
    return _branch_task(runner.commit, _branch_of(runner), _named_base(runner, remote))


def _branch_task(
    commit: str, branch: str | None, base: Revision | None, pull: Pull | None = None
) -> Task:
    return Task(
        kind="branch",
        commit=commit,
        name=branch or commit,
        tree=commit,
        base=base,
        target_branch=branch,
        pull=pull,
    )


def _named_base(runner: Runner, remote: Remote) -> Revision | None:
    name = runner.inputs.base
    return Revision(name=name, commit=remote.find(name)) if name else None


def _branch_of(runner: Runner) -> str | None:
    return runner.ref.removeprefix(_BRANCHES) if runner.ref.startswith(_BRANCHES) else None


def _part(part: T | None, runner: Runner) -> T:
    if part is None:
        raise InputError(f"The event file does not hold a {runner.event_name} event.")
    return part


_READERS = {
    "pull_request": _pull_request,
    "pull_request_target": _pull_request,
    "issue_comment": _issue_comment,
    "merge_group": _merge_group,
    "push": _push,
}
