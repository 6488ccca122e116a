"""Turn the shared options' values into what the workflows take."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from gate.cli.options import REPORT_KINDS
from gate.errors import InputError
from gate.records.finding import Acceptance
from gate.records.policy import Caps
from gate.suite.git import Repository
from gate.workflows.change import Change
from gate.workflows.compare import RunOptions
from gate.workflows.local_change import local_change
from gate.workflows.selection import Selection, last_failures


def state_folder(repository: Repository, given: Mapping[str, Any]) -> Path:
    # Inside .git, no commit can plant a forged answer and the working tree stays as it was.
    folder: Path = given["cache_dir"] or repository.git_dir / "gate"
    return folder


def change_from(given: Mapping[str, Any]) -> Change:
    written = (given.get(name) for name in (*REPORT_KINDS, "cache_dir", "patch"))
    change = local_change(Path.cwd(), given["config"], given["base"], tuple(filter(None, written)))
    failures = last_failures(state_folder(change.repository, given)) if given["failed"] else None
    return replace(
        change,
        mode=given["mode"],
        run_all=given["run_all"],
        against_none=given["against_none"],
        part=given["suite"],
        selection=Selection(given["category"], given["tag"], failures),
    )


def run_options_from(repository: Repository, given: Mapping[str, Any]) -> RunOptions:
    return RunOptions(
        cache_dir=None if given["no_cache"] else state_folder(repository, given),
        concurrency=given.get("concurrency"),
        caps=Caps(
            calls=given.get("max_calls"),
            cost=given.get("max_cost"),
            seconds=given.get("max_seconds"),
        ),
    )


def acceptances_from(repository: Repository, given: Mapping[str, Any]) -> tuple[Acceptance, ...]:
    if not given["accept"]:
        return ()
    reason = (given["reason"] or "").strip()
    if not reason:
        raise InputError(
            "A sign-off needs a reason.", mend="Add --reason with why, and a fix date."
        )
    name = repository.run("config", "--default", "the command line", "user.name").decode().strip()
    now = datetime.now(UTC).isoformat(timespec="seconds")
    return tuple(
        Acceptance(fingerprint=fingerprint, by=name, reason=reason, at=now)
        for fingerprint in given["accept"]
    )
