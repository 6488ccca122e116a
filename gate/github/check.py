"""The check run that a ruleset requires: opened when the job starts, closed with the verdict."""

import uuid
from collections.abc import Mapping
from typing import Literal

from gate.github.api import Api
from gate.github.client import GitHubError
from gate.github.entry import Entry, Listing, hide, read_entry
from gate.github.payloads import CheckRun
from gate.github.task import Task
from gate.records.result import Result
from gate.report.escaping import one_line
from gate.report.wording import headline
from gate.wording import shorten

Conclusion = Literal["success", "neutral", "failure", "action_required", "cancelled"]

_LONGEST_TITLE = 200


def conclusion_of(result: Result) -> Conclusion:
    if result.exit_code:
        return "action_required" if result.verdict == "conditional" else "failure"
    return "success" if result.verdict == "pass" or result.signed_off else "neutral"


def as_title(text: str) -> str:
    return shorten(one_line(text), _LONGEST_TITLE)


class Check:
    def __init__(self, api: Api, task: Task, name: str, run_url: str) -> None:
        self._api, self._task, self._name, self._run_url = api, task, name, run_url
        self._entry = Entry(
            pull=task.pull.number if task.pull else 0, target_branch=task.target_branch or ""
        )
        self.has_verdict = False
        output = {"title": "Evaluating", "summary": f"[Run]({run_url})", "text": hide(self._entry)}
        self.run = self._add({"status": "in_progress", "output": output})

    def close(
        self,
        result: Result,
        summary: str,
        listings: tuple[Listing, ...],
        annotations: list[dict[str, object]],
    ) -> None:
        conclusion = conclusion_of(result)
        title = f"{headline(result)}: {result.reason}"
        entry = self._entry.model_copy(
            update={"passing": result.exit_code == 0, "listings": listings}
        )
        rivals = self._rivals()
        if entry.passing and (blocker := self._blocker(rivals)):
            conclusion = "failure"
            title = (
                f"This commit is also the head of #{blocker.pull} into {blocker.target_branch}, "
                "which shares this check and has not passed."
            )
        output = {
            "title": as_title(title),
            "summary": summary,
            "text": hide(entry, result),
        }
        fields = {"status": "completed", "conclusion": conclusion, "output": output}
        try:
            self._api.edit_check(
                self.run.id, fields | {"output": output | {"annotations": annotations}}
            )
        except GitHubError as error:
            if error.status != 422:
                raise
            self._api.edit_check(self.run.id, fields)
        self.has_verdict = True
        # The newest check run of a name is the one that counts.
        if any(check_id > self.run.id for check_id in rivals):
            self._add(fields)

    def abandon(self, conclusion: Conclusion, title: str) -> None:
        """For a run that ends with no verdict. It does nothing to a check that is closed."""
        if not self.has_verdict:
            output = {"title": title, "summary": f"Nothing was decided. [Run]({self._run_url})"}
            output["text"] = hide(self._entry)
            fields = {"status": "completed", "conclusion": conclusion, "output": output}
            self._api.edit_check(self.run.id, fields)

    def _add(self, fields: Mapping[str, object]) -> CheckRun:
        fields = {"details_url": self._run_url, **fields}
        return self._api.add_check(self._task.commit, self._name, uuid.uuid4().hex, fields)

    def _rivals(self) -> dict[int, Entry]:
        """Other pull requests' runs of this check on this commit, by id, oldest first."""
        if self._task.kind != "pull":
            return {}
        try:
            checks = self._api.checks(self._task.commit, self._name)
        except GitHubError:
            return {}
        entries = {c.id: read_entry(c) for c in checks if c.writer == self.run.writer}
        return {
            i: entry for i, entry in entries.items() if entry and entry.pull != self._entry.pull
        }

    def _blocker(self, rivals: dict[int, Entry]) -> Entry | None:
        """A check belongs to a commit, so a pass here would let the others merge as well."""
        for entry in {entry.pull: entry for entry in rivals.values()}.values():
            if not entry.passing:
                pull = self._api.pull(entry.pull)
                now = (pull.state, pull.head.sha, pull.base.ref)
                if now == ("open", self._task.commit, entry.target_branch):
                    return entry
        return None
