"""What a GitHub runner gives a step: a shallow checkout, an event file and the variables."""

import json
import os
import re
import subprocess
import sys
from contextlib import chdir
from pathlib import Path
from unittest import mock

import yaml
from click.testing import CliRunner

from gate.cli.main import gate
from tests.support.repo import Repo, clean_environment

ACTION = yaml.safe_load((Path(__file__).parents[2] / "action.yml").read_text())


class Job:
    """Mount `workspace`, `temp`, `commands` and `workflow` to run it in a container."""

    def __init__(self, folder, origin, event, payload, commit, variables, inputs):
        self.workspace = folder / "workspace"
        self.temp = folder / "runner_temp"
        self.commands = folder / "file_commands"
        self.workflow = folder / "workflow"
        self.checkout = Repo(self.workspace)
        self.checkout.git("remote", "add", "origin", origin.path.as_uri())
        self.checkout.git("fetch", "-q", "--no-auto-gc", "--depth=1", "origin", commit)
        self.checkout.git("checkout", "-q", "--detach", "FETCH_HEAD")
        for made in (self.temp, self.commands, self.workflow):
            made.mkdir()
        (self.workflow / "event.json").write_text(json.dumps(payload))
        for name in ("output", "summary"):
            (self.commands / name).touch()

        assert inputs.keys() <= ACTION["inputs"].keys()
        defaults = {name: spec.get("default", "") for name, spec in ACTION["inputs"].items()}
        self.environment = {
            "CI": "true",
            "GITHUB_ACTIONS": "true",
            "GITHUB_JOB": "evaluate",
            "GITHUB_RUN_ATTEMPT": "1",
            "GITHUB_EVENT_NAME": event,
            "GITHUB_SHA": commit,
            "GITHUB_WORKSPACE": str(self.workspace),
            "GITHUB_EVENT_PATH": str(self.workflow / "event.json"),
            "GITHUB_OUTPUT": str(self.commands / "output"),
            "GITHUB_STEP_SUMMARY": str(self.commands / "summary"),
            "RUNNER_TEMP": str(self.temp),
            **{f"INPUT_{name.upper()}": str(value) for name, value in (defaults | inputs).items()},
            **variables,
        }
        self.exit_code, self.log = None, ""

    def start(self):
        return subprocess.Popen(
            [sys.executable, "-I", "-m", "gate", "action"],
            cwd=self.workspace,
            env=clean_environment(**self.environment),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def finish(self, process):
        self.log = process.communicate(timeout=120)[0]
        self.exit_code = process.returncode
        return self

    def run(self):
        """The real command, in this process: `start` costs a second of imports more."""
        environment = clean_environment(**self.environment)
        with mock.patch.dict(os.environ, environment, clear=True), chdir(self.workspace):
            outcome = CliRunner().invoke(gate, ["action"], catch_exceptions=False)
        self.exit_code, self.log = outcome.exit_code, outcome.output
        return self

    @property
    def summary(self):
        return (self.commands / "summary").read_text()

    @property
    def outputs(self):
        entries = re.findall(
            r"^([\w-]+)<<(\S+)\n(.*?)\n\2$", (self.commands / "output").read_text(), re.M | re.S
        )
        found = {name: value for name, _, value in entries}
        assert found.keys() <= ACTION["outputs"].keys()
        return found

    @property
    def result(self):
        return json.loads((self.workspace / self.outputs["json-report"]).read_text())
