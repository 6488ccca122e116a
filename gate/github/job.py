"""One task from start to end: open the check, get a result, report it everywhere."""

import json
from contextlib import suppress
from dataclasses import replace

from gate.errors import GateError
from gate.github.annotations import annotations
from gate.github.api import Api
from gate.github.commands import Command
from gate.github.deliver import deliver
from gate.github.judging import Judgement, change_of, judge, resettle
from gate.github.presenting import failed, present
from gate.github.publisher import Publisher
from gate.github.remote import Remote
from gate.github.rules import check_name, read_rules
from gate.github.runner import Runner
from gate.github.sign_off import Authority, SignOffs, lapse
from gate.github.task import Task
from gate.records.finding import Acceptance
from gate.records.result import Result
from gate.workflows.change import Change, scope_change
from gate.workflows.results import undecided

# Seconds to spend on GitHub after a signal: the runner kills the job within ten.
_LAST_PATIENCE = 2.0


class Job:
    def __init__(
        self, runner: Runner, api: Api, remote: Remote, task: Task, authority: Authority
    ) -> None:
        self._runner, self._api, self._remote, self._task = runner, api, remote, task
        self._authority = authority
        self._rules = read_rules(task, remote, runner.inputs.config)
        self._publisher = Publisher(runner, api, task, check_name(task, self._rules, runner))

    def run(self, command: Command | None) -> int:
        """`command` is the comment that started the job, whose author is owed an answer."""
        try:
            if self._runner.inputs.list_suites:
                return self._list_suites()
            judgement = self._judge()
            result, markdown = present(judgement, self._runner, self._task)
            notes = annotations(result, self._task, self._remote)
            self._publisher.publish(result, markdown, judgement.scope, notes)
            exit_code = deliver(result, markdown, self._runner)
            if command and command.verb == "accept":
                self._answer(command, result)
            return exit_code
        except KeyboardInterrupt:
            self._api.rest.patience = _LAST_PATIENCE
            self._publisher.abandon("cancelled", "The run was cancelled.")
            raise
        except Exception:
            self._publisher.abandon("failure", "The gate crashed.")
            raise

    def _judge(self) -> Judgement:
        task, runner = self._task, self._runner
        try:
            self._publisher.open()
            if task.obstacle:
                return Judgement(undecided("unreadable_base", task.obstacle))
            change = self._change()
            judgement = judge(change, task, runner, self._publisher.ledger, allowed=self._allowed())
            # A sign-off may have come while the models were answering.
            self._publisher.read_comments()
            if judgement.scope and (acceptances := self._acceptances()) != change.acceptances:
                return replace(judgement, result=resettle(judgement.result, acceptances))
            return judgement
        except Exception as error:
            return failed(error, runner)

    def _list_suites(self) -> int:
        names: list[str] = []
        # The job that merges the parts meets the same error, and can post it.
        with suppress(GateError):
            self._publisher.open()
            names = [pair.name for pair in scope_change(self._change()).due]
        self._runner.set_outputs({"suites": json.dumps(names)})
        return 0

    def _change(self) -> Change:
        change = change_of(self._task, self._runner, self._remote)
        return replace(change, acceptances=self._acceptances())

    def _commands(self) -> list[Command]:
        return self._publisher.thread.commands if self._publisher.thread else []

    def _sign_offs(self) -> SignOffs | None:
        pull, ledger = self._task.pull, self._publisher.ledger
        if pull is None or ledger is None:
            return None
        return SignOffs(self._authority, pull, ledger, self._rules.sign_off.require_other_person)

    def _acceptances(self) -> tuple[Acceptance, ...]:
        sign_offs = self._sign_offs()
        return sign_offs.acceptances(self._commands()) if sign_offs else ()

    def _allowed(self) -> bool:
        pull = self._task.pull
        if pull is None or not self._task.needs_request:
            return True
        return any(
            command.verb == "evaluate" and not self._authority.request_objection(command, pull)
            for command in self._commands()
        )

    def _answer(self, command: Command, result: Result) -> None:
        sign_offs, thread = self._sign_offs(), self._publisher.thread
        why = sign_offs and (sign_offs.objection(command) or lapse(command, result))
        if thread and why:
            thread.refuse(command, why)
