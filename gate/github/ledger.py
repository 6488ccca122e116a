"""The reports that a pull request and its commits have had, from the gate's own check runs."""

from collections.abc import Iterable

from gate.github.api import Api
from gate.github.client import GitHubError
from gate.github.entry import Listing, read_entry, read_result
from gate.github.payloads import CheckRun
from gate.records.result import Result

MOST_LISTINGS = 40


class Ledger:
    """Each check run carries the listings of those before it, so any recent one will do."""

    def __init__(self, api: Api, writer: str) -> None:
        self._api, self._writer = api, writer
        self._checks: dict[int, CheckRun] = {}
        self._listings: list[Listing] = []

    @property
    def listings(self) -> tuple[Listing, ...]:
        return tuple(self._listings[-MOST_LISTINGS:])

    def read_commit(self, commit: str, name: str) -> None:
        self._read(self._api.checks(commit, name))

    def read_check(self, check_id: int) -> None:
        if check := self._check(check_id):
            self._read([check])

    def listed(self, fingerprint: str, *, before: int) -> tuple[str, ...] | None:
        """The findings on show when the comment with that id was posted."""
        earlier = [each for each in self._of(fingerprint) if each.after_comment < before]
        return earlier[-1].finding_keys if earlier else None

    def result(self, scope: str) -> tuple[Result, CheckRun] | None:
        listings = [listing for listing in self._listings if listing.scope == scope]
        check = self._check(listings[-1].check_id) if listings else None
        result = read_result(check) if check else None
        return (result, check) if result and check else None

    def add(self, listing: Listing) -> None:
        """The same findings again keep their first date, so a sign-off of them still follows it."""
        earlier = self._of(listing.fingerprint)
        if earlier and earlier[-1].finding_keys == listing.finding_keys:
            self._listings.remove(earlier[-1])
            listing = listing.model_copy(update={"after_comment": earlier[-1].after_comment})
        self._listings.append(listing)

    def _read(self, checks: Iterable[CheckRun]) -> None:
        found = set(self._listings)
        for check in checks:
            entry = read_entry(check) if check.writer == self._writer else None
            if entry:
                self._checks[check.id] = check
                found.update(entry.listings)
        self._listings = []
        for listing in sorted(found, key=lambda listing: listing.check_id):
            self.add(listing)

    def _of(self, fingerprint: str) -> list[Listing]:
        return [listing for listing in self._listings if listing.fingerprint == fingerprint]

    def _check(self, check_id: int) -> CheckRun | None:
        try:
            return self._checks.get(check_id) or self._api.check(check_id)
        except GitHubError as error:
            if error.status == 404:
                return None
            raise
