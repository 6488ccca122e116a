"""The runner's side of a step: its variables, log, outputs and job summary."""

import os
import sys
import uuid
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from gate.errors import GateError, InputError
from gate.github.inputs import Inputs
from gate.github.payloads import Event
from gate.masking import Masker
from gate.report.escaping import log_text, one_line


class Runner:
    def __init__(self, environ: Mapping[str, str]) -> None:
        self.environ = environ
        self.inputs = Inputs(environ)
        self.masker = Masker(environ)
        self.event_name = self._required("GITHUB_EVENT_NAME")
        self.repository = self._required("GITHUB_REPOSITORY")
        self.commit = self._required("GITHUB_SHA")
        self.ref = environ.get("GITHUB_REF", "")
        self.server_url = environ.get("GITHUB_SERVER_URL", "").rstrip("/")
        self.workspace = Path(environ.get("GITHUB_WORKSPACE", ".")).resolve()
        run_id = environ.get("GITHUB_RUN_ID", "")
        self.run_id = int(run_id) if run_id.isdecimal() else 0
        self.run_url = f"{self.server_url}/{self.repository}/actions/runs/{self.run_id}"
        temp = environ.get("RUNNER_TEMP")
        # A pull request can commit files to the workspace, but not to this folder.
        self.cache_dir = Path(temp).resolve() / "gate-cache" if temp else None
        # Without it, an Enterprise Server's token would go to github.com.
        self._required("GITHUB_API_URL")
        self.event = _read_event(self._required("GITHUB_EVENT_PATH"))

    def log(self, text: str) -> None:
        _print(log_text(self.masker.mask(text)))

    def annotate(
        self,
        level: Literal["notice", "warning", "error"],
        message: str,
        *,
        file: str | None = None,
        line: int | None = None,
    ) -> None:
        place = {"title": "Prompt gate", "file": file, "line": line}
        properties = ",".join(
            f"{name}={self._escape(str(value)).replace(':', '%3A').replace(',', '%2C')}"
            for name, value in place.items()
            if value
        )
        _print(f"::{level} {properties}::{self._escape(message)}")

    def set_outputs(self, outputs: Mapping[str, str]) -> None:
        end = uuid.uuid4().hex
        entries = [f"{name}<<{end}\n{value}\n{end}\n" for name, value in outputs.items()]
        self._append("GITHUB_OUTPUT", "".join(entries))

    def add_summary(self, markdown: str) -> None:
        self._append("GITHUB_STEP_SUMMARY", markdown)

    def hand_back(self) -> None:
        """The container is root. Later steps, which are not, must read and remove what it made."""
        if self.cache_dir:
            # The step that saves the cache warns where it finds no folder.
            with suppress(OSError):
                self.cache_dir.mkdir(exist_ok=True)
        owner = self.workspace.stat()
        if os.geteuid() or not owner.st_uid:
            return
        inside = [(self.workspace / name).resolve() for name in (".git", self.inputs.report_dir)]
        made = [folder for folder in inside if folder.is_relative_to(self.workspace)]
        for top in filter(None, (*made, self.cache_dir)):
            for folder, _, files in os.walk(top):
                for path in (Path(folder), *(Path(folder, name) for name in files)):
                    with suppress(OSError):
                        os.chown(path, owner.st_uid, owner.st_gid, follow_symlinks=False)

    def _append(self, variable: str, text: str) -> None:
        if variable not in self.environ:
            return
        try:
            with Path(self.environ[variable]).open("ab") as file:
                file.write(self.masker.mask(text).encode())
        except OSError as error:
            raise GateError(f"Cannot write {variable}: {error.strerror}.") from error

    def _escape(self, text: str) -> str:
        return one_line(self.masker.mask(text)).replace("%", "%25")

    def _required(self, name: str) -> str:
        if not self.environ.get(name):
            raise InputError(
                f"{name} is not set: `gate action` runs in a GitHub Actions job.",
                mend="Anywhere else, use `gate run`.",
            )
        return self.environ[name]


def _read_event(file: str) -> Event:
    try:
        return Event.model_validate_json(Path(file).read_bytes())
    except OSError as error:
        raise InputError(f"The event cannot be read: {error.strerror}.", file=file) from error
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"]))
        raise InputError(f"Not a GitHub event ({place}: {problem['msg']}).", file=file) from error


def _print(text: str) -> None:
    # A log that cannot be written must not keep the check from closing.
    with suppress(OSError):
        sys.stdout.buffer.write(text.rstrip("\n").encode() + b"\n")
        sys.stdout.buffer.flush()
