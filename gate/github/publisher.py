"""A run's dealings with GitHub. What GitHub refuses is a warning: the exit code still holds."""

from collections.abc import Iterator
from contextlib import contextmanager

from gate.github.api import Api
from gate.github.check import Check, Conclusion
from gate.github.client import GitHubError
from gate.github.entry import Listing
from gate.github.ledger import Ledger
from gate.github.payloads import Pull
from gate.github.runner import Runner
from gate.github.task import Task
from gate.github.thread import Thread
from gate.records.result import Result
from gate.verdict.outcome import can_accept, finding_key

_ACTIONS_APP = "github-actions"


class Publisher:
    def __init__(self, runner: Runner, api: Api, task: Task, check_name: str) -> None:
        self._runner, self._api, self._task, self._check_name = runner, api, task, check_name
        one_of_many = runner.inputs.suites or runner.inputs.list_suites
        self._posts = task.kind != "branch" and not one_of_many
        self._check: Check | None = None
        self.thread: Thread | None = None
        self.ledger: Ledger | None = None
        # Whether this run's check can stand in for those before it.
        self._read_all = False

    def open(self) -> None:
        if self._posts:
            with self._tolerating("The check was not created", needs="checks: write"):
                self._check = Check(self._api, self._task, self._check_name, self._runner.run_url)
        if pull := self._task.pull:
            writer = self._check.run.writer if self._check else _ACTIONS_APP
            login = f"{writer}[bot]" if self._check and writer else own_login(self._api)
            self.thread = Thread(self._api, pull.number, self._runner.inputs.gate_name, login)
            self.ledger = Ledger(self._api, writer)
            self.read_comments()
            self._read_ledger(pull, self.thread, self.ledger)

    def read_comments(self) -> None:
        if self.thread:
            with self._tolerating("The comments were not read", needs="pull-requests: write"):
                self.thread.refresh()

    def publish(
        self, result: Result, markdown: str, scope: str, annotations: list[dict[str, object]]
    ) -> None:
        """`scope` is what later runs find the result by."""
        if not self._posts:
            return
        now = self._pull_now()
        if now and self._task.kind == "pull" and now.base.ref != self._task.target_branch:
            self.abandon("cancelled", "The pull request was given another target branch.")
            return
        with self._tolerating("The check was not closed", needs="checks: write"):
            if self._check:
                listings = self._listings(result, scope, self._check)
                self._check.close(result, markdown, listings, annotations)
        with self._tolerating("The comment was not posted", needs="pull-requests: write"):
            if self.thread:
                self._comment(result, markdown, self.thread, now)

    def abandon(self, conclusion: Conclusion, title: str) -> None:
        with self._tolerating("The check was not closed", needs="checks: write"):
            if self._check:
                self._check.abandon(conclusion, title)

    def _read_ledger(self, pull: Pull, thread: Thread, ledger: Ledger) -> None:
        # Each of these leads to the earlier reports, so deleting the comment loses none.
        before = self._runner.event.before if self._task.kind == "pull" else None
        try:
            for commit in filter(None, (pull.head.sha, before)):
                ledger.read_commit(commit, self._check_name)
            if thread.report and thread.report.check_id:
                ledger.read_check(thread.report.check_id)
            self._read_all = thread.was_read
        except GitHubError as error:
            # Writing a verdict without them could replace a FAIL with a lucky second draw.
            if self._check and error.wait is not None:
                raise
            self._runner.log(f"Earlier reports were not read. {error}")

    def _listings(self, result: Result, scope: str, check: Check) -> tuple[Listing, ...]:
        if self.ledger is None or self.thread is None:
            return ()
        if scope:
            acceptable = (f for f in result.findings if can_accept(f, release=result.release))
            listing = Listing(
                fingerprint=result.fingerprint,
                scope=scope,
                finding_keys=tuple(sorted(set(map(finding_key, acceptable)))),
                after_comment=self.thread.newest_id,
                check_id=check.run.id,
            )
            self.ledger.add(listing)
        return self.ledger.listings

    def _comment(self, result: Result, markdown: str, thread: Thread, now: Pull | None) -> None:
        # Without a fresh look, a comment that exists could be posted a second time.
        thread.refresh()
        report = thread.report
        if self._task.kind == "queue":
            wanted = result.exit_code != 0
        elif now:
            wanted = now.head.sha == self._task.commit
        else:
            wanted = report is None or report.run_id <= self._runner.run_id
        uneventful = result.verdict == "pass" and all(
            s.status == "unchanged" for s in result.suites
        )
        if wanted and (report or not uneventful):
            check_id = report.check_id if report else 0
            if self._check and self._check.has_verdict and (self._read_all or not check_id):
                check_id = self._check.run.id
            thread.post_report(markdown, self._runner.run_id, check_id)

    def _pull_now(self) -> Pull | None:
        try:
            return self._api.pull(self._task.pull.number) if self._task.pull else None
        except GitHubError:
            return None

    @contextmanager
    def _tolerating(self, what: str, *, needs: str) -> Iterator[None]:
        try:
            yield
        except GitHubError as error:
            refused = error.status in (403, 404) and error.wait is None
            if refused and self._task.needs_request and self._runner.event_name == "pull_request":
                self._runner.log(f"{what}: this run's token is read-only.")
            else:
                advice = f" The job needs the permission `{needs}`." if refused else ""
                self._runner.annotate("warning", f"{what}. {error}{advice}")


def own_login(api: Api) -> str:
    return api.login() or f"{_ACTIONS_APP}[bot]"
