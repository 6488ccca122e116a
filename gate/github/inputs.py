"""The Action's inputs. Each is checked when it is read, so a bad one can fail the check."""

import re
from collections.abc import Mapping

from gate.errors import InputError
from gate.records.policy import FULL_RUNS, Mode
from gate.suite.config import DEFAULT_CONFIG
from gate.workflows.check_names import gate_name


class Inputs:
    def __init__(self, environ: Mapping[str, str]) -> None:
        self._environ = environ
        self.config = self._text("config").removeprefix("./") or DEFAULT_CONFIG
        self.token = self._text("github-token")
        self.gate_name = self._text("check-name") or gate_name(self.config)
        self.base = self._text("base")
        self.report_dir = self._text("report-dir") or "gate-report"
        self.merge = self._text("merge")
        names = re.split(r"[,\n]", self._text("suites"))
        self.suites = tuple(filter(None, map(str.strip, names)))

    @property
    def mode(self) -> Mode | None:
        given = self._text("mode").lower()
        mode = next((mode for mode in FULL_RUNS if mode == given), None)
        if given and mode is None:
            raise _bad("mode", given, "quick, standard or full")
        return mode

    @property
    def concurrency(self) -> int | None:
        given = self._text("concurrency")
        if given and not re.fullmatch(r"[1-9][0-9]{0,5}", given):
            raise _bad("concurrency", given, "a whole number from 1")
        return int(given) if given else None

    @property
    def run_all(self) -> bool:
        return self._flag("all")

    @property
    def list_suites(self) -> bool:
        return self._flag("list-suites")

    def _flag(self, name: str) -> bool:
        given = self._text(name).lower()
        if given not in ("", "true", "false"):
            raise _bad(name, given, "true or false")
        return given == "true"

    def _text(self, name: str) -> str:
        # The runner keeps hyphens; a `run:` step under sh can only pass underscores.
        variable = f"INPUT_{name.upper()}"
        spellings = (variable, variable.replace("-", "_"))
        return next(filter(None, map(self._environ.get, spellings)), "").strip()


def _bad(name: str, given: str, wanted: str) -> InputError:
    return InputError(f"The Action's input `{name}` is {given!r}.", mend=f"Set it to {wanted}.")
