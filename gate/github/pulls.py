"""The task for a pull request: its merge into the target, against the target without it."""

from dataclasses import replace

from gate.github.api import Api
from gate.github.client import GitHubError
from gate.github.payloads import DEPENDABOT, Pull
from gate.github.remote import Remote
from gate.github.task import Task
from gate.records.result import Revision
from gate.suite.git import GitError


def announced_task(pull: Pull, merge: str, api: Api, remote: Remote) -> Task:
    """For an event that came with a test merge made for it."""
    parents = remote.parents(merge)
    if parents[1:] == [pull.head.sha]:
        # The event's own base commit can lag behind the one that was merged.
        return replace(_task(pull, parents[0], api), tree=merge)
    return current_task(pull, api, remote)


def current_task(pull: Pull, api: Api, remote: Remote) -> Task:
    """For any other event, where GitHub's test merge may be of an older head or another target."""
    task = _task(pull, pull.base.sha, api)
    try:
        tip = remote.look_up(f"refs/heads/{pull.base.ref}") or pull.base.sha
        task = _task(pull, tip, api)
        merge = remote.look_up(f"refs/pull/{pull.number}/merge")
        if merge is None or remote.parents(merge) != [tip, pull.head.sha]:
            merge = remote.merge(tip, pull.head.sha, api.merge_base(tip, pull.head.sha))
    except (GitError, GitHubError) as error:
        return replace(task, obstacle=f"The pull request's commits cannot be read. {error}")
    if merge is None:
        return replace(task, obstacle="The pull request has merge conflicts. Resolve them first.")
    return replace(task, tree=merge)


def _task(pull: Pull, base: str, api: Api) -> Task:
    from_fork = pull.is_fork_of(api.repository)
    return Task(
        kind="pull",
        commit=pull.head.sha,
        name=pull.head.ref,
        tree=pull.head.sha,
        base=Revision(name=pull.base.ref, commit=base),
        target_branch=pull.base.ref,
        pull=pull,
        trusted=not from_fork,
        needs_request=from_fork or pull.author == DEPENDABOT,
    )
