"""From a repository with a prompt to the files of a working gate. Nothing is overwritten."""

import json
import os
import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib.resources import files

from jinja2 import DictLoader, Environment, StrictUndefined

from gate.files import write_whole
from gate.records.target import ModelSpec
from gate.suite.config import DEFAULT_CONFIG, Config
from gate.suite.config_file import read_config
from gate.suite.git import Repository
from gate.suite.schema import config_schema
from gate.suite.sources import Overlay, WorkingTree
from gate.workflows.check_names import gate_name, release_name
from gate.workflows.init.github_files import (
    UNPUBLISHED,
    code_owners,
    key_variables,
    ruleset,
    ruleset_patterns,
)
from gate.workflows.init.suites import starter_suites

SCHEMA_FILE = "gate.schema.json"


@dataclass(frozen=True, kw_only=True)
class Wishes:
    config_path: str
    # Paths from the repository's root, each with its `#key` if it has one.
    prompts: Sequence[str]
    model: ModelSpec
    action: str
    owner: str | None


@dataclass
class Setup:
    written: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)
    next_steps: list[str] = field(default_factory=list)


def initialize(repository: Repository, wishes: Wishes) -> Setup:
    tree = WorkingTree(repository.root)
    has_config = tree.exists(wishes.config_path)
    contents = {} if has_config else _suite_files(tree, wishes)
    starters = [path for path in contents if path != wishes.config_path]
    drafts = {path: text.encode() for path, text in contents.items()}
    config = read_config(Overlay(tree, drafts), wishes.config_path).config
    schema = posixpath.join(posixpath.dirname(wishes.config_path), SCHEMA_FILE)
    contents[schema] = _json(config_schema())
    contents |= _github_files(config, wishes)

    setup = Setup(kept=[wishes.config_path] * has_config)
    for path, text in contents.items():
        if os.path.lexists(repository.root / path):
            setup.kept.append(path)
        else:
            write_whole(repository.root / path, text)
            setup.written.append(path)
    owners_step = code_owners(repository.root, wishes.owner, setup.written)
    setup.next_steps = _next_steps(setup, config, wishes, starters, owners_step)
    gated = {suite.prompt for suite in config.suites.values()}
    folder = f"/{posixpath.dirname(wishes.config_path)}"
    for prompt in wishes.prompts if has_config else ():
        if posixpath.relpath(f"/{prompt}", folder) not in gated:
            setup.next_steps.insert(0, f"Add a suite for {prompt} to {wishes.config_path}.")
    return setup


def _suite_files(tree: WorkingTree, wishes: Wishes) -> dict[str, str]:
    folder = posixpath.dirname(wishes.config_path)
    suites = starter_suites(tree, folder, wishes.prompts)
    model = wishes.model.model_dump(exclude_defaults=True)
    config = _render("gate.yml.j2", suites=suites, model=model, schema=SCHEMA_FILE)
    cases = {
        posixpath.join(folder, suite.dataset): _render("cases.yml.j2", suite=suite)
        for suite in suites
    }
    return {wishes.config_path: config, **cases}


def _github_files(config: Config, wishes: Wishes) -> dict[str, str]:
    name = gate_name(wishes.config_path)
    slug = re.sub(r"\W+", "-", name.lower().removesuffix(DEFAULT_CONFIG)).strip("-")
    values = {
        "name": name,
        "slug": slug,
        "action": wishes.action,
        "config": wishes.config_path,
        "keys": key_variables(config),
    }
    contents = {
        f"workflows/{slug}.yml": _render("workflow.yml.j2", **values),
        f"workflows/{slug}-requests.yml": _render("requests.yml.j2", **values),
    }
    # A branch that both rulesets cover would wait for a check that it never gets.
    releases = ruleset_patterns(config.release_branches)
    contents[f"rulesets/{slug}.json"] = _json(ruleset(name, ["~DEFAULT_BRANCH"], releases))
    if releases:
        contents[f"rulesets/{slug}-release.json"] = _json(ruleset(release_name(name), releases, []))
    return {f".github/{path}": text for path, text in contents.items()}


def _next_steps(
    setup: Setup, config: Config, wishes: Wishes, starters: list[str], owners_step: str | None
) -> list[str]:
    keys = " and ".join(key_variables(config))
    starters = [path for path in starters if path in setup.written]
    workflows = any("/workflows/" in path for path in setup.written)
    rulesets = any("/rulesets/" in path for path in setup.written)
    run = "gate run" + f" --config {wishes.config_path}" * (wishes.config_path != DEFAULT_CONFIG)
    steps = [
        starters and f"Put your own cases in {', '.join(starters)}.",
        starters and (f"Set {keys} and try it: {run}" if keys else f"Try it: {run}"),
        workflows and keys and f"Add {keys} to the repository's Actions secrets.",
        workflows
        and wishes.action == UNPUBLISHED
        and f"In both workflows, replace {UNPUBLISHED} with your copy of the gate.",
        owners_step,
        rulesets
        and "Merge these files. Then import those in .github/rulesets/ under Settings > Rules > "
        "Rulesets, which makes the check required.",
    ]
    return [step for step in steps if isinstance(step, str) and step]


def _render(template: str, **values: object) -> str:
    folder = files("gate.workflows.init") / "templates"
    environment = Environment(
        loader=DictLoader({file.name: file.read_text("utf-8") for file in folder.iterdir()}),
        # Workflows have double braces of their own.
        variable_start_string="<<",
        variable_end_string=">>",
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["scalar"] = _scalar
    return environment.get_template(template).render(values)


def _scalar(text: str) -> str:
    plain = re.fullmatch(r"[A-Za-z][\w./ -]*\w", text)
    keyword = text.lower() in ("true", "false", "yes", "no", "on", "off", "null")
    return text if plain and not keyword else json.dumps(text, ensure_ascii=False)


def _json(value: object) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False) + "\n"
