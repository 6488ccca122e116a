"""promptfoo's tests, gathered from their files, merged with `defaultTest` and multiplied out."""

import itertools
import json
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from gate.suite import limits
from gate.workflows.importing import promptfoo_sheets
from gate.workflows.importing.draft import Draft
from gate.workflows.importing.nunjucks import Renderer, reads_environment
from gate.workflows.importing.origin import (
    FILE,
    NotCarried,
    Origin,
    as_list,
    as_mapping,
    is_reference,
    is_script,
)

_MERGED = ("vars", "options", "metadata")
_USED = ("description", "assert", "threshold", "prompts", "providers", *_MERGED)
_USED_OPTIONS = (
    *("provider", "transform", "postprocess", "rubricPrompt", "factuality", "prefix", "suffix"),
    *("disableDefaultAsserts", "disableVarExpansion"),
)
# Without these a test would ask something else, so the whole test is left out.
_DECISIVE = ("provider", "providerOutput", "transformVars")
_NESTED_VARIABLES = 5


@dataclass(frozen=True)
class Test:
    fields: dict[str, Any]
    variables: dict[str, Any]

    def mapping(self, key: str) -> dict[str, Any]:
        return as_mapping(self.fields.get(key), key)


class TestReader:
    def __init__(self, origin: Origin, draft: Draft, renderer: Renderer) -> None:
        self._origin, self._draft, self._renderer = origin, draft, renderer

    def read(self, config: dict[str, Any]) -> list[Test]:
        tests: list[Test] = []
        with self._draft.carrying("test", "defaultTest, and with it every test"):
            default = self._resolved(self._origin.load(config.get("defaultTest")), self._origin)
            for fields in self._written(config):
                with self._draft.carrying("test", str(fields.get("description") or "unnamed")):
                    tests += self._expanded(_merged(default, fields), limits.CASES - len(tests))
        return tests

    def _written(self, config: dict[str, Any]) -> Iterator[dict[str, Any]]:
        if not config.get("tests") and not config.get("scenarios"):
            yield {}
        yield from self._gather(config.get("tests"), self._origin)
        for entry in as_list(config.get("scenarios")):
            with self._draft.carrying("test", "a scenario"):
                for loaded in as_list(self._origin.load(entry)):
                    scenario = as_mapping(loaded, "scenario")
                    tests = list(self._gather(scenario.get("tests") or [{}], self._origin))
                    for data in self._gather(scenario.get("config"), self._origin):
                        yield from (_merged(data, test) for test in tests)

    def _gather(self, raw: Any, origin: Origin, depth: int = 0) -> Iterator[dict[str, Any]]:
        for entry in as_list(raw):
            reference = entry.get("path") if isinstance(entry, dict) else entry
            name = reference.partition("?")[0] if isinstance(reference, str) else "unnamed"
            with self._draft.carrying("test", name):
                if not isinstance(reference, str):
                    yield self._resolved(entry, origin)
                elif is_script(reference) or depth > 3:
                    raise NotCarried("a script makes these tests, or their files refer in a circle")
                else:
                    file, _, sheet = reference.partition("#")
                    for path in origin.find(file):
                        yield from self._from_file(path, sheet or None, depth)

    def _from_file(self, path: Path, sheet: str | None, depth: int) -> Iterator[dict[str, Any]]:
        if path.suffix.lower() in promptfoo_sheets.SUFFIXES:
            return promptfoo_sheets.read_sheet(path, self._origin.name(path), sheet, self._draft)
        beside = replace(self._origin, folder=path.parent)
        return self._gather(self._origin.document(path), beside, depth + 1)

    def _resolved(self, raw: Any, origin: Origin) -> dict[str, Any]:
        """`vars` may name files of variables, beside the file that holds the test."""
        fields = as_mapping(raw, "test")
        if not isinstance(fields.get("vars"), str | list):
            return fields
        variables: dict[str, Any] = {}
        for reference in as_list(fields["vars"]):
            for path in origin.find(str(reference)):
                variables |= as_mapping(origin.document(path), "vars")
        return {**fields, "vars": variables}

    def _expanded(self, fields: dict[str, Any], room: int) -> list[Test]:
        options = fields["options"]
        for key in _DECISIVE:
            if fields.get(key) or (key == "transformVars" and options.get(key)):
                raise NotCarried(f"it has its own `{key}`")
        unused = [key for key in fields if key not in _USED]
        for key in unused + [f"options.{key}" for key in options if key not in _USED_OPTIONS]:
            self._draft.lose("setting", f"a test's {key}", "it has no equal here")
        expand = not options.get("disableVarExpansion")
        choices = [self._choices(value, expand) for value in fields["vars"].values()]
        if math.prod(map(len, choices)) > room:
            raise NotCarried(f"it would take the suite past {limits.CASES:,} cases")
        return [
            Test(fields, self._filled(dict(zip(fields["vars"], values, strict=True))))
            for values in itertools.product(*choices)
        ]

    def _choices(self, value: Any, expand: bool) -> list[Any]:
        if expand and isinstance(value, list) and value and isinstance(value[0], str):
            return [choice for item in value for choice in self._choices(item, False)]
        if isinstance(value, str) and value.startswith("package:"):
            raise NotCarried("a package makes one of its variables")
        if not is_reference(value):
            return [value]
        if is_script(value):
            raise NotCarried(f"a script makes one of its variables ({value.removeprefix(FILE)})")
        return [self._file_value(path) for path in self._origin.find(value)]

    def _file_value(self, path: Path) -> str:
        if path.suffix in (".yaml", ".yml"):
            document = self._origin.document(path)
            return json.dumps(document, ensure_ascii=False, separators=(",", ":"))
        if path.suffix == ".pdf":
            raise NotCarried("one of its variables is a PDF")
        return self._origin.text(path).strip()

    def _filled(self, variables: dict[str, Any]) -> dict[str, Any]:
        """promptfoo renders values as templates too; here they are data, so that is done now."""
        values = {
            k: v.removesuffix("\n") if isinstance(v, str) else v for k, v in variables.items()
        }
        for _ in range(_NESTED_VARIABLES):
            before, render = values, self._render
            values = {k: render(v, before) if isinstance(v, str) else v for k, v in before.items()}
            if values == before or any("{% raw %}" in str(value) for value in before.values()):
                break
        return values

    def _render(self, text: str, variables: dict[str, Any]) -> str:
        try:
            return self._renderer.render(text, variables)
        except NotCarried:
            if reads_environment(text):
                raise
        self._draft.differs("A variable whose value is no valid template is sent as it is.")
        return text


def _merged(default: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    fields = {**default, **own}
    for key in _MERGED:
        fields[key] = as_mapping(default.get(key), key) | as_mapping(own.get(key), key)
    inherited = None if fields["options"].get("disableDefaultAsserts") else default.get("assert")
    return {**fields, "assert": as_list(inherited) + as_list(own.get("assert"))}
