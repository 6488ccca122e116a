"""A pull request's comments: people's commands, the gate's one report, and its replies."""

import re
from typing import NamedTuple

from gate.digest import digest
from gate.github.api import Api
from gate.github.commands import Command, read_command
from gate.github.payloads import Comment
from gate.report.escaping import markdown_text


class Posted(NamedTuple):
    comment_id: int
    run_id: int
    check_id: int


class Thread:
    def __init__(self, api: Api, number: int, gate_name: str, login: str) -> None:
        self._api, self._number, self._gate_name, self._login = api, number, gate_name, login
        self._opening = f"<!-- prompt-gate {digest(gate_name)[:8]}"
        self._comments: list[Comment] = []
        self.was_read = False

    def refresh(self) -> None:
        self._comments = self._api.comments(self._number)
        self.was_read = True

    @property
    def newest_id(self) -> int:
        return max((comment.id for comment in self._comments), default=0)

    @property
    def commands(self) -> list[Command]:
        return [command for comment in self._comments if (command := read_command(comment))]

    @property
    def report(self) -> Posted | None:
        for comment in self._own():
            if found := re.match(rf"{self._opening} run (\d+) check (\d+) -->", comment.body):
                return Posted(comment.id, int(found[1]), int(found[2]))
        return None

    def post_report(self, markdown: str, run_id: int, check_id: int) -> None:
        body = f"{self._opening} run {run_id} check {check_id} -->\n{markdown}"
        if report := self.report:
            self._api.edit_comment(report.comment_id, body)
        else:
            self._api.add_comment(self._number, body)

    def refuse(self, command: Command, why: str) -> None:
        """At most one reply to a command, however often its job runs. `why` is Markdown."""
        marker = f"{self._opening} reply {command.comment.id} -->"
        if not any(comment.body.startswith(marker) for comment in self._own()):
            # A login from GitHub is safe to mention.
            said = f"@{command.comment.author}, your command was not carried out. {why}"
            self._api.add_comment(
                self._number, f"{marker}\n**{markdown_text(self._gate_name)}:** {said}"
            )

    def _own(self) -> list[Comment]:
        # Anyone can copy the marker.
        return [comment for comment in self._comments if comment.author == self._login]
