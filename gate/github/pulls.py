"""The task for a pull request: its test merge against the commit that it was merged into."""

import time
from dataclasses import replace

from gate.github.api import Api
from gate.github.client import GitHubError
from gate.github.payloads import DEPENDABOT, Pull
from gate.github.remote import Remote
from gate.github.task import Task
from gate.records.result import Revision
from gate.suite.git import GitError

# Seconds before each look: GitHub makes the test merge in the background.
_WAITS = (0, 1, 3)


def announced_task(pull: Pull, merge: str, api: Api, remote: Remote) -> Task:
    """For an event that came with a test merge made for it."""
    task = _task(pull, api)
    if merge == pull.head.sha:
        return task
    parents = remote.parents(merge)
    if parents[1:] == [pull.head.sha]:
        return _merged(task, merge, parents[0])
    return current_task(pull, api, remote)


def current_task(pull: Pull, api: Api, remote: Remote) -> Task:
    """For any other event. The test merge may be of an older head, or of a former target."""
    task = _task(pull, api)
    if pull.mergeable is False:
        return replace(task, obstacle="The pull request has merge conflicts. Resolve them first.")
    problem = "GitHub has made no test merge of this commit and its target branch."
    for wait in _WAITS:
        time.sleep(wait)
        try:
            merge = remote.look_up(f"refs/pull/{pull.number}/merge")
            parents = remote.parents(merge) if merge else []
            if (
                merge
                and parents[1:] == [pull.head.sha]
                and _on_target(parents[0], pull, api, remote)
            ):
                return _merged(task, merge, parents[0])
        except (GitError, GitHubError) as error:
            problem = f"The pull request's test merge cannot be read. {error}"
    return replace(task, obstacle=f"{problem} Run the job again.")


def _on_target(commit: str, pull: Pull, api: Api, remote: Remote) -> bool:
    """Whether it lies between the base that GitHub noted, which lags, and the branch's tip."""
    if commit == pull.base.sha:
        return True
    tip = remote.look_up(f"refs/heads/{pull.base.ref}")
    return commit == tip or (
        tip is not None
        and api.merge_base(pull.base.sha, commit) == pull.base.sha
        and api.merge_base(commit, tip) == commit
    )


def _task(pull: Pull, api: Api) -> Task:
    from_fork = pull.is_fork_of(api.repository)
    return Task(
        kind="pull",
        commit=pull.head.sha,
        name=pull.head.ref,
        tree=pull.head.sha,
        base=Revision(name=pull.base.ref, commit=pull.base.sha),
        target_branch=pull.base.ref,
        pull=pull,
        trusted=not from_fork,
        needs_request=from_fork or pull.author == DEPENDABOT,
    )


def _merged(task: Task, merge: str, base: str) -> Task:
    return replace(task, tree=merge, base=Revision(name=task.target_branch or base, commit=base))
