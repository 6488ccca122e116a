"""Imported tests as cases, whichever tool they come from."""

import json
import posixpath
from collections.abc import Collection, Mapping
from typing import Any

from gate.suite.check_syntax import (
    cannot_fail,
    needs_embedder,
    needs_judge,
    parse_checks,
)
from gate.workflows.importing.draft import Draft
from gate.workflows.importing.origin import NotCarried

# These two are fields of a case here, which reach the model even where no template places them.
_FIELDS = ("input", "context")


class CheckList:
    """Vets checks as they are made, and notes which models they call for."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._vetted: set[str] = set()
        self.need_judge = self.need_embedder = False

    def vet(self, written: object) -> object:
        key = json.dumps(written)
        if key not in self._vetted:
            try:
                checks = parse_checks([written], "checks", self._read)
            except ValueError as error:
                raise NotCarried(str(error).split(". ")[0].rstrip(".")) from error
            for check in checks:
                if why := cannot_fail(check):
                    raise NotCarried(f"it cannot fail, as {why}")
            self.need_judge |= any(map(needs_judge, checks))
            self.need_embedder |= any(map(needs_embedder, checks))
            self._vetted.add(key)
        return written

    def _read(self, name: str) -> str:
        return self._draft.new_files[self._draft.out / posixpath.normpath(name)]


def case_fields(values: Mapping[str, Any], placed: Collection[str]) -> dict[str, Any]:
    """`placed` are the names that the prompt uses."""
    fields, variables = {}, {}
    for name, value in values.items():
        if name not in _FIELDS:
            variables[name] = value
        elif name not in placed:
            variables[f"unsent_{name}"] = value
        elif isinstance(value, str) and value.strip():
            fields[name] = value
        else:
            variables[name] = value
    return fields | ({"vars": variables} if variables else {})


def finish_cases(cases: list[dict[str, Any]], draft: Draft) -> list[dict[str, Any]]:
    """Gives each case something to ask and to check, and an id of its own."""
    seen: dict[str, int] = {}
    for number, case in enumerate(cases, 1):
        if not case.keys() & {"input", "vars"}:
            case["vars"] = {"test": number}
        if not case["checks"]:
            case["checks"] = [{"min_length": 1}]
            draft.differs("A test with no assertion now checks only that there is an answer.")
        if name := case.get("id"):
            seen[name] = seen.get(name, 0) + 1
            case["id"] = name if seen[name] == 1 else f"{name}~{seen[name]}"
    return cases
