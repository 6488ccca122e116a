"""Turn a model's edit into a patch that changes the prompt's words and nothing else.

The model has read strangers' text, and the patched files may be run when the patch is tested.
"""

import ast
import difflib
import json
import re
from collections.abc import Iterator
from contextlib import suppress

from gate.errors import InputError
from gate.monitor.suggestions.proposal import Edit
from gate.records.monitor_history import Patch
from gate.report.escaping import printable
from gate.suite import paths
from gate.suite.documents import read_document
from gate.suite.lint import lint_suite
from gate.suite.project import Project, Suite, load_project
from gate.suite.prompts import Prompt
from gate.suite.sources import Overlay

_TEMPLATE_SYNTAX = re.compile(r"\{[{%].*?[%}]\}|\{[{%]", re.S)
_LONGEST_EDIT = 10_000


def patched_project(project: Project, patch: Patch) -> Project:
    overlay = Overlay(project.source, {patch.file: patch.text.encode()})
    return load_project(overlay, project.config_path)


def make_patch(project: Project, suite: Suite, prompt: Prompt, edit: Edit) -> Patch:
    """ValueError says why the edit is of no use."""
    if sum(passage.text.count(edit.find) for passage in prompt.passages) != 1 or not edit.find:
        raise ValueError("the passage to replace is not in the prompt exactly once")
    if len(edit.replace) > _LONGEST_EDIT or printable(edit.replace) != edit.replace:
        raise ValueError("the edit is too long, or holds control codes")
    if edit.replace.split() == edit.find.split():
        raise ValueError("the edit changes nothing")
    if not {*_TEMPLATE_SYNTAX.findall(edit.replace)} <= {*_TEMPLATE_SYNTAX.findall(edit.find)}:
        raise ValueError("the edit adds template syntax")
    wanted = [each.text.replace(edit.find, edit.replace).split() for each in prompt.passages]
    file = next(passage.file for passage in prompt.passages if edit.find in passage.text)
    is_container = file == prompt.path and paths.suffix(file) in (".py", ".json", ".yaml", ".yml")
    file = project.source.real_path(file)
    old = project.source.read(file).decode()
    for new in _spellings(old, edit, is_container):
        patch = Patch(reason=edit.reason, file=file, text=new, diff=_diff(file, old, new))
        with suppress(InputError):
            after = patched_project(project, patch).suites.get(suite.name)
            if (
                after
                and after.variant.prompt
                and [each.text.split() for each in after.variant.prompt.passages] == wanted
                and (not is_container or _one_string_differs(prompt.path, old, new))
                and len(lint_suite(after)) <= len(lint_suite(suite))
            ):
                return patch
    raise ValueError("the edit would change more than the prompt's words, or fail `gate lint`")


def _spellings(text: str, edit: Edit, is_container: bool) -> Iterator[str]:
    """The file with the edit made, in each way that it may spell the prompt."""
    newline = "\r\n" if "\r\n" in text else "\n"
    indent = r"[ \t]*" if is_container else ""
    for found in re.finditer(rf"\r?\n{indent}".join(map(re.escape, edit.find.split("\n"))), text):
        line = text[text.rfind("\n", 0, found.start()) + 1 : found.end()]
        margin = line[: len(line) - len(line.lstrip(" \t"))] if is_container else ""
        yield (
            text[: found.start()]
            + edit.replace.replace("\n", newline + margin)
            + text[found.end() :]
        )
    for ascii_only in (False, True) if is_container else ():
        find, replace = (
            json.dumps(t, ensure_ascii=ascii_only)[1:-1] for t in (edit.find, edit.replace)
        )
        for found in re.finditer(re.escape(find), text):
            yield text[: found.start()] + replace + text[found.end() :]


def _one_string_differs(file: str, old: str, new: str) -> bool:
    before, after = (list(_leaves(_parsed(file, text))) for text in (old, new))
    changed = [pair for pair in zip(before, after, strict=False) if pair[0] != pair[1]]
    return len(before) == len(after) and len(changed) == 1


def _parsed(file: str, text: str) -> object:
    data = text.encode()
    return ast.parse(data) if paths.suffix(file) == ".py" else read_document(data, file)


def _leaves(node: object) -> Iterator[object]:
    if isinstance(node, ast.AST):
        node = [type(node), *(value for _, value in ast.iter_fields(node))]
    if isinstance(node, dict):
        node = [item for pair in node.items() for item in pair]
    if isinstance(node, list):
        yield len(node)
        for item in node:
            yield from _leaves(item)
    else:
        yield node


def _diff(file: str, old: str, new: str) -> str:
    before, after = (re.findall(r"[^\n]*\n|[^\n]+", text) for text in (old, new))
    lines = difflib.unified_diff(before, after, f"a/{file}", f"b/{file}")
    ended = (
        line if line[-1] == "\n" else f"{line}\n\\ No newline at end of file\n" for line in lines
    )
    return "".join(ended)
