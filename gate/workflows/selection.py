"""The fixing loop: limit a run to some cases, such as those that failed last time."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from gate.errors import InputError
from gate.files import write_whole
from gate.records.base import Record
from gate.records.case import Case
from gate.records.result import Result
from gate.suite.case_alignment import NEW_CASES

_FAILURES_FILE = "last-failures.json"


@dataclass(frozen=True)
class Selection:
    categories: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    # Case ids by suite.
    failures: Mapping[str, frozenset[str]] | None = None

    def describe(self) -> str | None:
        """None where nothing is left out."""
        limits = [
            self.failures is not None and "the last run's failures",
            self.categories and f"category {' or '.join(self.categories)}",
            self.tags and f"tag {' or '.join(self.tags)}",
        ]
        return ", ".join(limit for limit in limits if limit) or None

    def keeps(self, suite: str, case: Case) -> bool:
        return (
            (self.failures is None or case.id in self.failures.get(suite, ()))
            and _names_any(self.categories, (case.category, case.category.removesuffix(NEW_CASES)))
            and _names_any(self.tags, case.tags)
        )


def _names_any(wanted: tuple[str, ...], names: tuple[str, ...]) -> bool:
    return not wanted or any(a.casefold() == b.casefold() for a in wanted for b in names)


class _Failures(Record):
    format_version: Literal[1] = 1
    suites: dict[str, frozenset[str]]


def _stored_failures(folder: Path) -> dict[str, frozenset[str]] | None:
    try:
        return _Failures.model_validate_json((folder / _FAILURES_FILE).read_bytes()).suites
    except (OSError, ValidationError):
        return None


def last_failures(folder: Path) -> dict[str, frozenset[str]]:
    failures = _stored_failures(folder)
    if failures is None:
        raise InputError("No earlier run is on record.", mend="Run `gate run` first.")
    if not any(failures.values()):
        raise InputError("No case failed in the last run.", mend="Run the whole gate: `gate run`.")
    return failures


def remember_failures(folder: Path, result: Result) -> None:
    """A case stays on the list until a run shows it passing."""
    ran = [suite for suite in result.suites if suite.comparisons]
    if not ran:
        return
    earlier = (_stored_failures(folder) or {}) if result.partial else {}
    failures = dict(earlier)
    for suite in ran:
        cases = suite.comparisons[0].cases
        failed = {c.case_id for c in cases if c.subject_passes < max(c.subject_samples, 1)}
        not_run = earlier.get(suite.name, frozenset()) - {case.case_id for case in cases}
        failures[suite.name] = not_run | failed
    write_whole(folder / _FAILURES_FILE, _Failures(suites=failures).model_dump_json())
