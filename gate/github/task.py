"""What an event asks the gate to evaluate."""

from dataclasses import dataclass
from typing import Literal

from gate.github.payloads import Pull
from gate.records.result import Revision


class NothingToDo(Exception):
    """The event concerns no evaluation; the message says why."""


@dataclass(frozen=True, kw_only=True)
class Task:
    # Only "pull" and "queue" write the check that a ruleset requires.
    kind: Literal["pull", "queue", "branch"]
    # The commit that the check goes on, and its name in reports.
    commit: str
    name: str
    # The commit whose files are the candidate: for a pull request, its test merge.
    tree: str
    base: Revision | None
    target_branch: str | None
    # The pull request whose sign-offs count.
    pull: Pull | None = None
    trusted: bool = True
    # No model is called until a maintainer asks for it.
    needs_request: bool = False
    # Why the candidate cannot be read, where it cannot.
    obstacle: str = ""

    @property
    def head(self) -> Revision:
        return Revision(name=self.name, commit=self.commit)
