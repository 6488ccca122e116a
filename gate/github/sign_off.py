"""Which commands count, and why the others do not."""

from functools import cache

from gate.github.api import Api
from gate.github.commands import Command
from gate.github.ledger import Ledger
from gate.github.payloads import Pull
from gate.records.finding import Acceptance
from gate.records.result import Result
from gate.report.wording import REASON_PLACEHOLDER


class Authority:
    def __init__(self, api: Api) -> None:
        self.can_write = cache(api.can_write)
        self._was_edited = cache(api.was_edited)

    def objection(self, command: Command) -> str | None:
        """What can be told from the comment alone."""
        comment = command.comment
        if command.verb not in ("accept", "evaluate") or not command.subject:
            return (
                f"The commands are `/gate accept <fingerprint> {REASON_PLACEHOLDER}` and "
                "`/gate evaluate <commit>`."
            )
        if command.verb == "accept" and not command.reason.replace(REASON_PLACEHOLDER, "").strip():
            return "A sign-off needs a reason. Post the line again with yours at its end."
        if not self.can_write(comment.author):
            return "Only someone with write access to this repository can give that command."
        # Anyone with write access can edit another's comment, and it keeps its author.
        if self._was_edited(comment):
            return "An edited comment does not count. Post the line as a new comment."
        return None

    def request_objection(self, command: Command, pull: Pull) -> str | None:
        # A fork can prepare two commits that share a short id.
        if command.subject != pull.head.sha:
            return (
                "That is not the full id of the pull request's newest commit. Look at that commit, "
                f"then post `/gate evaluate {pull.head.sha}`."
            )
        return self.objection(command)


class SignOffs:
    def __init__(self, authority: Authority, pull: Pull, ledger: Ledger, other_person: bool):
        self._authority, self._pull, self._ledger = authority, pull, ledger
        self._other_person = other_person

    def acceptances(self, commands: list[Command]) -> tuple[Acceptance, ...]:
        return tuple(
            Acceptance(
                fingerprint=command.subject,
                by=command.comment.author,
                reason=command.reason,
                at=command.comment.created_at,
                url=command.comment.html_url,
                finding_keys=self._ledger.listed(command.subject, before=command.comment.id),
            )
            for command in commands
            if command.verb == "accept" and self.objection(command) is None
        )

    def objection(self, command: Command) -> str | None:
        if self._ledger.listed(command.subject, before=command.comment.id) is None:
            return "No report on this pull request has that fingerprint. Copy the report's line."
        if self._other_person and command.comment.author.lower() == self._pull.author.lower():
            return "This repository wants a sign-off from someone other than the author."
        return self._authority.objection(command)


def lapse(command: Command, result: Result) -> str | None:
    """Why a proper sign-off did not get the change any further."""
    applied = any(given.url == command.comment.html_url for given in result.acceptances)
    current = result.fingerprint == command.subject
    if applied and (result.signed_off or not current):
        return None
    if not result.fingerprint:
        return "The gate could not finish. The report says why."
    if not current:
        return "It is not for the content as it stands now. Read the new report first."
    if result.verdict == "pass" or result.signed_off:
        return "The report lists nothing that needs a sign-off."
    if result.can_sign_off:
        return "The findings have changed since. Read the new report first."
    return "Some findings cannot be accepted, such as a new red-line breach or an outage."
