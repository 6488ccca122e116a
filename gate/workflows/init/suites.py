"""A first suite for each prompt, with cases that fit its variables."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass

from gate.errors import InputError
from gate.suite.prompts import is_skill, load_prompt
from gate.suite.sources import WorkingTree

_LIKELY_PROMPT = re.compile(r"(?i)(prompt.*\.(md|txt|j2|jinja2?)|(^|/)SKILL\.md)$")
_MOST_NAMED = 8


@dataclass(frozen=True)
class Starter:
    name: str
    # Both from the config's folder.
    prompt: str
    dataset: str
    variables: list[str]
    is_system_message: bool


def starter_suites(tree: WorkingTree, folder: str, references: Sequence[str]) -> list[Starter]:
    suites: dict[str, Starter] = {}
    for reference in dict.fromkeys(references or [_only_prompt(tree, folder)]):
        prompt = load_prompt(tree, "", reference, "jinja2")
        place = posixpath.dirname(prompt.path) if is_skill(prompt.path) else prompt.path
        stem = prompt.key or posixpath.basename(place).partition(".")[0]
        name = re.sub(r"\W+", "-", stem.lower()).strip("-") or "prompt"
        name += f"-{len(suites) + 1}" * (name in suites)
        suites[name] = Starter(
            name=name,
            prompt=posixpath.relpath(f"/{prompt.reference}", f"/{folder}"),
            dataset=f"datasets/{name}.yml",
            variables=sorted(prompt.names - {"input", "context"}),
            is_system_message=prompt.is_system_message,
        )
    return list(suites.values())


def _only_prompt(tree: WorkingTree, folder: str) -> str:
    found = [
        path
        for path in tree.glob(posixpath.join(folder, "**"))
        if _LIKELY_PROMPT.search(path) and not path.lower().endswith("readme.md")
    ]
    if len(found) == 1:
        return found[0]
    problem = "Several files look like prompts." if found else "No file looks like a prompt."
    example = " ".join(found[:_MOST_NAMED]) or "prompts/support.md"
    raise InputError(problem, mend=f"Name those to gate, as in: gate init {example}")
