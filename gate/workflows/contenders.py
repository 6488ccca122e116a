"""The variants of a bake-off: the suite as it is, with another prompt or another model."""

import posixpath
from collections.abc import Sequence
from dataclasses import replace

from gate.errors import InputError
from gate.records.target import ModelSpec
from gate.suite.lint import lint_suite
from gate.suite.problems import Problems
from gate.suite.project import Project, Suite, load_variant
from gate.suite.variant import Variant

_PROVIDERS = ("openai", "anthropic", "local")


def choose_suite(project: Project, name: str | None) -> Suite:
    if name is None and len(project.suites) == 1:
        return next(iter(project.suites.values()))
    if name not in project.suites:
        problem = f"There is no suite {name}." if name else "There are several suites."
        mend = f"Name one with --suite: {', '.join(project.suites)}."
        raise InputError(problem, file=project.config_path, mend=mend)
    return project.suites[name or ""]


def load_contenders(
    project: Project, suite: Suite, prompts: Sequence[str], models: Sequence[str]
) -> dict[str, Variant]:
    """`prompts` are relative to the repository's root; a model is NAME or PROVIDER:NAME."""
    contenders, problems = {}, Problems()
    for path in prompts:
        reference = posixpath.relpath(path, suite.variant.directory or ".")
        config = suite.config.model_copy(update={"prompt": reference})
        variant = load_variant(project.source, project.config_path, config, suite.cases)
        problems.add(*lint_suite(replace(suite, config=config, variant=variant)))
        contenders[f"prompt {path}"] = variant
    problems.raise_any()
    for name in models:
        contenders[f"model {name}"] = replace(suite.variant, model=_model(suite, name))
    if not contenders:
        raise InputError(
            "There is no contender.", mend="Name prompt files, or models with --model."
        )
    return contenders


def _model(suite: Suite, name: str) -> ModelSpec:
    current = suite.variant.model
    if current is None:
        raise suite.error(["target"], "This suite runs a program, so it has no model to swap.")
    provider, _, rest = name.partition(":")
    if provider in _PROVIDERS and rest and provider != current.provider:
        return ModelSpec.model_validate({"provider": provider, "name": rest})
    named = rest if provider == current.provider and rest else name
    return current.model_copy(update={"name": named, "price": None})
