"""`gate action`: from the runner's variables to an exit code."""

from collections.abc import Mapping

from gate.errors import InputError
from gate.github.api import Api
from gate.github.client import Rest, connect
from gate.github.commands import Command, read_command
from gate.github.deliver import deliver
from gate.github.events import read_tasks
from gate.github.job import Job
from gate.github.presenting import failed, present
from gate.github.publisher import own_login
from gate.github.remote import Remote
from gate.github.runner import Runner
from gate.github.sign_off import Authority
from gate.github.task import NothingToDo
from gate.github.thread import Thread
from gate.suite.git import Repository


def run_action(environ: Mapping[str, str]) -> int:
    runner = Runner(environ)
    try:
        return _run(runner)
    finally:
        runner.hand_back()


def _run(runner: Runner) -> int:
    api = Api(Rest(connect(runner.environ, runner.inputs.token)), runner.repository)
    authority = Authority(api)
    try:
        command = _command(runner, api, authority) if runner.event_name == "issue_comment" else None
        remote = Remote(_checkout(runner), runner.server_url, runner.inputs.token)
        jobs = [Job(runner, api, remote, t, authority) for t in read_tasks(runner, api, remote)]
    except NothingToDo as reason:
        runner.log(f"Nothing to evaluate. {reason}")
        return 0
    except Exception as error:
        return deliver(*present(failed(error, runner), runner, None), runner)
    return max(job.run(command) for job in jobs)


def _command(runner: Runner, api: Api, authority: Authority) -> Command | None:
    """The command to carry out; None where a sign-off may have been withdrawn."""
    event = runner.event
    if event.comment is None or event.issue is None or event.issue.pull_request is None:
        raise NothingToDo("The comment is not on a pull request.")
    command = read_command(event.comment)
    former = read_command(event.comment.model_copy(update={"body": event.former_body}))
    if former and former.verb == "accept" and authority.can_write(former.comment.author):
        return None
    if command is None or event.action == "deleted":
        raise NothingToDo("The comment holds no command.")
    number = event.issue.number
    why = authority.objection(command)
    if why is None and command.verb == "evaluate":
        why = authority.request_objection(command, api.pull(number))
    if why:
        thread = Thread(api, number, runner.inputs.gate_name, own_login(api))
        thread.refresh()
        thread.refuse(command, why)
        raise NothingToDo(f"The command did not count. {why}")
    return command


def _checkout(runner: Runner) -> Repository:
    try:
        return Repository.discover(runner.workspace)
    except InputError as error:
        raise InputError(
            "The workspace holds no git checkout.", mend="Put actions/checkout before this step."
        ) from error
