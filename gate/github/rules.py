"""The settings that a change has no say in: its check's name, and who may sign it off."""

from gate.errors import GateError
from gate.github.remote import Remote
from gate.github.runner import Runner
from gate.github.task import Task
from gate.suite.config import Config
from gate.suite.config_file import read_config
from gate.suite.sources import GitTree
from gate.workflows.check_names import branch_name, release_name


def read_rules(task: Task, remote: Remote, config_path: str) -> Config:
    """The base's config, else the candidate's. What is wrong with either is reported later."""
    base = task.base.commit if task.base else None
    present = [commit for commit in (base, task.tree) if commit and remote.fetch(commit)]
    for commit in present:
        try:
            return read_config(GitTree(remote.repository, commit), config_path).config
        except GateError:
            continue
    return Config.model_construct(suites={})


def check_name(task: Task, rules: Config, runner: Runner) -> str:
    gate, branch = runner.inputs.gate_name, task.target_branch or ""
    if rules.is_release(branch):
        return release_name(gate)
    default = runner.event.repository.default_branch or branch
    return gate if branch == default else branch_name(gate, branch)
