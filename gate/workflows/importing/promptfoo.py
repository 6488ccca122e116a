"""A promptfoo config as suites: one for each prompt and provider."""

import json
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Any

from gate.suite import limits
from gate.workflows.importing.cases import CheckList, case_fields, finish_cases
from gate.workflows.importing.draft import Draft, slug
from gate.workflows.importing.nunjucks import Renderer, values_for
from gate.workflows.importing.origin import NotCarried, Origin, as_list
from gate.workflows.importing.promptfoo_assertions import AssertionConverter
from gate.workflows.importing.promptfoo_prompts import ImportedPrompt, PromptReader
from gate.workflows.importing.promptfoo_providers import (
    ImportedProvider,
    as_entry,
    convert_provider,
    provider_entries,
)
from gate.workflows.importing.promptfoo_tests import Test, TestReader

_USED = (
    *("description", "prompts", "providers", "targets", "tests", "defaultTest", "scenarios"),
    *("assertionTemplates", "definitions", "$schema"),
)
_USUAL = {"judge": "openai:gpt-5-mini", "embedder": "openai:embedding:text-embedding-3-large"}
_MOST_SUITES = 200


def import_promptfoo(config: dict[str, Any], origin: Origin, draft: Draft) -> None:
    config = _References(config).resolve(config, 0)
    for key in config:
        if key not in _USED:
            draft.lose("setting", key, "it has no equal here")
    renderer = Renderer(draft)
    tests = TestReader(origin, draft, renderer).read(config)
    framed = any(test.mapping("options").keys() & {"prefix", "suffix"} for test in tests)
    prompts = PromptReader(origin, draft, framed=framed).read(config.get("prompts") or "{{prompt}}")
    entries = provider_entries(config.get("providers") or config.get("targets"), origin, draft)
    builder = _SuiteBuilder(tests, origin, draft, renderer)
    entries = entries or [{"id": "none"}]
    for prompt in prompts:
        for entry in entries:
            if not _selects(entry.get("prompts"), prompt.label):
                continue
            with draft.carrying("prompt", prompt.name):
                provider = convert_provider(entry, prompt.config, origin, draft, answers=True)
                names = [prompt.name] + [provider.name] * (len(entries) > 1)
                if len(draft.suites) >= _MOST_SUITES:
                    raise NotCarried(f"an import writes at most {_MOST_SUITES} suites")
                draft.add_suite("--".join(names), builder.build(prompt, provider, entry))


def _selects(patterns: Any, *names: Any) -> bool:
    return patterns is None or any(
        fnmatchcase(str(name), str(pattern)) or str(name).startswith(f"{pattern}:")
        for pattern in as_list(patterns)
        for name in names
    )


class _References:
    """Writes out `$ref: '#/...'`. One that leads nowhere belongs to a JSON Schema, and stays."""

    def __init__(self, config: dict[str, Any]) -> None:
        self._config, self._values = config, 0

    def resolve(self, node: Any, depth: int) -> Any:
        self._values += 1
        if depth > limits.NESTING * 2 or self._values > limits.VALUES:
            raise NotCarried("its `$ref`s run in a circle, or grow too large")
        if isinstance(node, list):
            return [self.resolve(item, depth + 1) for item in node]
        if not isinstance(node, dict):
            return node
        target = self._target(node.get("$ref"))
        if isinstance(target, dict):
            node = {**target, **{key: value for key, value in node.items() if key != "$ref"}}
        if isinstance(target, dict | list | str):
            return self.resolve(node if isinstance(target, dict) else target, depth + 1)
        return {key: self.resolve(value, depth + 1) for key, value in node.items()}

    def _target(self, pointer: Any) -> Any:
        target: Any = self._config if str(pointer).startswith("#/") else None
        for step in str(pointer).split("/")[1:]:
            target = target.get(step) if isinstance(target, dict) else None
        return target


class _SuiteBuilder:
    def __init__(self, tests: list[Test], origin: Origin, draft: Draft, renderer: Renderer) -> None:
        self._tests, self._origin, self._draft = tests, origin, draft
        self._converter = AssertionConverter(origin, draft, renderer)
        self._checks = CheckList(draft)
        self._graders: dict[str, dict[str, Any]] = {}
        self._reported: set[tuple[int, tuple[str, str]]] = set()

    def build(
        self, prompt: ImportedPrompt, provider: ImportedProvider, entry: dict[str, Any]
    ) -> dict[str, Any]:
        tests = [
            test
            for test in self._tests
            if _selects(test.fields.get("prompts"), prompt.label)
            and _selects(test.fields.get("providers"), entry["id"], entry.get("label"))
        ]
        cases: list[dict[str, Any]] = []
        for test in tests:
            with self._draft.carrying("test", str(test.fields.get("description") or "unnamed")):
                cases += self._case(test, prompt, provider)
        if not cases:
            raise NotCarried("none of its tests could be carried")
        dataset = self._draft.add_cases("cases", finish_cases(cases, self._draft))
        suite: dict[str, Any] = {
            "prompt": prompt.reference,
            "dataset": self._draft.relative(dataset),
            "model": provider.model,
        }
        if provider.tools:
            suite["tools"] = provider.tools
            self._draft.differs("Checks on text do not see tool calls; use the tool checks.")
        if self._checks.need_judge:
            suite["judge"] = self._grader("judge")
        if self._checks.need_embedder:
            suite["embedder"] = self._grader("embedder")
        return suite

    def _case(
        self, test: Test, prompt: ImportedPrompt, provider: ImportedProvider
    ) -> Iterator[dict[str, Any]]:
        loaded, options = prompt.loaded, test.mapping("options")
        frame = {f"test_{end}": options[end] for end in ("prefix", "suffix") if end in options}
        text = "\n".join(passage.text for passage in loaded.passages)
        values = values_for(text, loaded.names, test.variables | frame)
        for name in sorted(values.keys() - {*test.variables, "test_prefix", "test_suffix"}):
            if values[name] == "":
                self._draft.differs(f"The variable {name} is empty where a test does not set it.")
        fields = case_fields(values, loaded.names)
        kept = {**fields, **fields.get("vars", {})}
        altered = {name: v for name, v in test.variables.items() if kept.get(name, ...) != v}
        checks, lost = self._converter.convert(test, provider, self._checks, altered)
        for loss in lost:
            if (id(test), loss) not in self._reported:
                self._reported.add((id(test), loss))
                self._draft.lose("assertion", *loss)
        if lost and not checks:
            self._draft.differs("Tests that kept none of their assertions are left out.")
            return
        yield {**_labels(test), **fields, "checks": checks, **_notes(test, lost)}

    def _grader(self, role: str) -> dict[str, Any]:
        if role not in self._graders:
            named = {json.dumps(raw): raw for test in self._tests for raw in _graders(test, role)}
            raw = next(iter(named.values()), _USUAL[role])
            entries = provider_entries(raw, self._origin, self._draft) or [as_entry("none")]
            model = convert_provider(entries[0], {}, self._origin, self._draft, answers=False).model
            if len(named) != 1:
                self._draft.differs(f"The {role} of every case is {model['name']}.")
            self._graders[role] = model
        return self._graders[role]


def _graders(test: Test, role: str) -> Iterator[Any]:
    """The providers that a test names for grading, or for embeddings."""
    own = [
        one.get("provider")
        for one in test.fields["assert"]
        if isinstance(one, dict) and ("similar" in str(one.get("type"))) == (role == "embedder")
    ]
    shared = test.mapping("options").get("provider")
    if isinstance(shared, dict) and shared.keys() & {"text", "embedding"}:
        shared = shared.get("text" if role == "judge" else "embedding")
    elif shared and ("embed" in as_entry(shared)["id"]) != (role == "embedder"):
        shared = None
    return filter(None, (shared, *own))


def _labels(test: Test) -> dict[str, Any]:
    metadata = test.mapping("metadata")
    labels = {
        "id": slug(str(test.fields.get("description") or ""), "", 60),
        "category": str(metadata.get("category") or ""),
        "tags": [str(tag) for tag in as_list(metadata.get("tags"))],
    }
    return {name: value for name, value in labels.items() if value}


def _notes(test: Test, lost: list[tuple[str, str]]) -> dict[str, str]:
    metadata = test.mapping("metadata").items()
    description = str(test.fields.get("description") or "")
    lines = [description] if len(description) > 60 else []
    lines += [f"{key}: {value}" for key, value in metadata if key not in ("category", "tags")]
    lines += [f"Not imported: {name}" for name, _ in lost]
    return {"notes": "\n".join(lines)} if lines else {}
