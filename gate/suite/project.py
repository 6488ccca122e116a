"""One side's whole project: its config, and each suite's cases, policy and variant."""

import glob
import posixpath
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any

from gate.errors import InputError
from gate.records.case import Case
from gate.records.check import Check, CheckSource
from gate.records.policy import Policy
from gate.suite import limits, paths
from gate.suite.cases import CaseDefaults
from gate.suite.categories import spelled_as_cases
from gate.suite.check_syntax import needs_embedder, needs_judge, parse_checks, parse_criteria
from gate.suite.config import Config, SuiteConfig
from gate.suite.config_file import ConfigFile, read_config
from gate.suite.datasets import Dataset, DatasetLoader
from gate.suite.documents import read_text
from gate.suite.file_source import FileSource
from gate.suite.problems import ManyProblems, Problems, placed, quoted
from gate.suite.prompts import is_skill, load_prompt
from gate.suite.skills import load_skill
from gate.suite.tools import read_tools
from gate.suite.variant import Variant


@dataclass(frozen=True)
class Suite:
    name: str
    config: SuiteConfig
    cases: tuple[Case, ...]
    policy: Policy
    variant: Variant
    dataset_version: str
    dataset_files: tuple[str, ...]
    config_file: ConfigFile

    def error(self, keys: Sequence[str | int], problem: str, mend: str = "") -> InputError:
        """An error that points at these keys of the suite in gate.yml."""
        return self.config_file.error(("suites", self.name, *keys), problem, mend)


@dataclass(frozen=True)
class Project:
    source: FileSource
    config_path: str
    config: Config
    suites: dict[str, Suite]


def load_config(source: FileSource, config_path: str) -> Config:
    """The config file alone, with no prompt or dataset read."""
    return read_config(source, paths.confine(config_path)).config


def load_project(source: FileSource, config_path: str, problems: Problems | None = None) -> Project:
    """Given `problems`, a suite that cannot be loaded is left out and its mistakes go there."""
    file = read_config(source, paths.confine(config_path))
    found = Problems() if problems is None else problems
    suites = {}
    for name in file.config.suites:
        with found.collect():
            suites[name] = _SuiteLoader(source, file, name).load()
    if problems is None:
        found.raise_any()
    return Project(source, file.path, file.config, suites)


def load_variant(
    source: FileSource, config_path: str, suite_config: SuiteConfig, cases: Sequence[Case]
) -> Variant:
    directory, config = posixpath.dirname(config_path), suite_config
    prompt = skill = None
    if config.prompt:
        prompt = load_prompt(source, directory, config.prompt, config.template)
    if prompt and is_skill(prompt.path):
        patterns = [paths.join(directory, pattern) for pattern in config.dataset]
        datasets = source.select(patterns)
        skill = load_skill(source, prompt.path, prompt.file_text, {config_path, *datasets})
    tools = config.tools
    if isinstance(tools, str):
        path = paths.join(directory, tools)
        tools = read_tools(source.read(path, limits.PROMPT_BYTES), path)
    variant = Variant(
        source=source,
        directory=directory,
        prompt=prompt,
        model=config.model,
        program=config.target,
        tools=tools,
        mcp_servers=config.mcp_servers,
        skill=skill,
        code_digest=source.digest(watched(config, source, directory)) if config.runs_code else "",
        vars=config.vars,
        borrowed=frozenset(case.id for case in cases if case.dropped),
    )
    _find_includes(variant, cases)
    return variant


def watched(config: SuiteConfig, source: FileSource, directory: str) -> list[str]:
    """The globs, relative to the root, of the files that affect a suite's code."""
    if config.watch is None:
        return ["**"]
    named = (posixpath.normpath(posixpath.join(directory, word)) for word in _entry_points(config))
    own = [glob.escape(path) for path in named if path in source.files]
    return [*(paths.join(directory, pattern) for pattern in config.watch), *own]


def _entry_points(config: SuiteConfig) -> Iterator[str]:
    """The words of a program's start that may name its files."""
    if config.target and config.target.python:
        module = config.target.python.rpartition(":")[0]
        yield module if module.endswith(".py") else f"{module.replace('.', '/')}.py"
    for spec in filter(None, (config.target, *config.mcp_servers.values())):
        yield from spec.command or ()


def _find_includes(variant: Variant, cases: Sequence[Case]) -> None:
    if variant.prompt and variant.prompt.includes.depend_on_case:
        # Lint reports a case that does not render.
        with suppress(InputError):
            for case in cases:
                variant.request(case)


class _SuiteLoader:
    def __init__(self, source: FileSource, file: ConfigFile, name: str) -> None:
        self._source, self._file, self._name = source, file, name
        self._config = file.config.suites[name]
        self._problems = Problems()

    def load(self) -> Suite:
        config, variant = self._config, None
        with self._at(self._likely_key):
            variant = load_variant(self._source, self._file.path, config, ())
        red_lines = self._checks("red_lines")
        defaults = CaseDefaults(self._checks("checks"))
        with self._at(lambda _: ["criteria"]):
            defaults = replace(defaults, criteria=parse_criteria(config.criteria))
        dataset = self._dataset(defaults, variant)
        if dataset:
            self._check_needs(dataset.cases, red_lines, variant)
        self._problems.raise_any()
        assert dataset and variant
        _find_includes(variant, dataset.cases)
        policy = Policy(
            thresholds=spelled_as_cases(config.thresholds, dataset.cases),
            risk=config.risk,
            floor=config.floor,
            red_lines=red_lines,
            judge=config.judge,
            embedder=config.embedder,
        )
        return Suite(
            self._name,
            config,
            dataset.cases,
            policy,
            variant,
            dataset.version,
            dataset.files,
            self._file,
        )

    def _likely_key(self, error: Exception) -> list[str | int]:
        file, tools = getattr(error, "file", None) or "", self._config.tools
        if isinstance(tools, str) and file.endswith(posixpath.basename(tools)):
            return ["tools"]
        if any(file.endswith(pattern) for pattern in self._config.watch or ()):
            return ["watch"]
        return ["prompt" if self._config.prompt else "watch"]

    @contextmanager
    def _at(self, keys: Callable[[Exception], Sequence[str | int]]) -> Iterator[None]:
        """Mistakes that know no line of their own are put at these keys of the suite."""
        try:
            yield
        except ManyProblems as error:
            self._problems.add(error)
        except InputError as error:
            line = self._file.line("suites", self._name, *keys(error))
            self._problems.add(placed(error, self._file.path, line))
        except ValueError as error:
            self._problems.add(self._file.error(("suites", self._name, *keys(error)), str(error)))

    def _checks(self, key: CheckSource) -> tuple[Check, ...]:
        def read_file(name: str) -> str:
            path = paths.join(self._file.directory, name)
            return read_text(self._source.read(path, limits.PROMPT_BYTES), path)

        raw = getattr(self._config, key)
        checks: list[Check] = []
        for at, entry in enumerate(raw if isinstance(raw, list) else [raw]):
            with self._at(lambda _, at=at: [key, at]):  # type: ignore[misc]
                checks += parse_checks(entry, key, read_file)
        return tuple(checks)

    def _dataset(self, defaults: CaseDefaults, variant: Variant | None) -> Dataset | None:
        if self._problems.found and self._config.checks is not None and not defaults.checks:
            # Every case that leans on the suite's checks would be reported too.
            return None
        prompt = variant.prompt if variant and variant.model else None
        loader = DatasetLoader(
            self._source,
            self._file.directory,
            defaults,
            skill_folder=posixpath.dirname(prompt.path)
            if prompt and is_skill(prompt.path)
            else None,
            used_names=(lambda: prompt.names) if prompt else None,
        )
        files: dict[str, Any] = {}
        for at, pattern in enumerate(self._config.dataset):
            with self._at(lambda _, at=at: ["dataset", at]):  # type: ignore[misc]
                files |= dict.fromkeys(loader.find(pattern))
        with self._at(lambda _: ["dataset"]):
            return loader.load(list(files))
        return None

    def _check_needs(
        self, cases: Sequence[Case], red_lines: Sequence[Check], variant: Variant | None
    ) -> None:
        for lack in self._lacks(red_lines):
            problem, mend = f"A red line needs {lack}.", "Add it to the suite."
            self._problems.add(self._file.error(("suites", self._name, "red_lines"), problem, mend))
        told: set[str] = set()
        for case in cases:
            lacks = self._lacks(case.checks)
            if case.criteria and not self._config.judge:
                lacks.append("a `judge`")
            if case.should_trigger is not None and variant and not variant.skill:
                lacks.append("a SKILL.md as the `prompt`")
            for lack in set(lacks) - told:
                told.add(lack)
                problem = f"The case {quoted(case.id)} needs {lack}."
                mend = f"Add it to the suite {quoted(self._name)} in {self._file.path}."
                self._problems.add(InputError(problem, file=case.file, line=case.line, mend=mend))

    def _lacks(self, checks: Sequence[Check]) -> list[str]:
        lacks = []
        if not self._config.judge and any(map(needs_judge, checks)):
            lacks.append("a `judge`")
        if not self._config.embedder and any(map(needs_embedder, checks)):
            lacks.append("an `embedder`")
        return lacks
