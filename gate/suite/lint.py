"""Mistakes in a suite that loads, found with no model call."""

import posixpath
import re
from collections.abc import Iterator
from itertools import islice

from gate.errors import InputError
from gate.records.case import Case
from gate.records.check import Check
from gate.suite import paths
from gate.suite.check_syntax import cannot_fail, describe
from gate.suite.problems import MOST_PROBLEMS, quoted, suggest
from gate.suite.project import Suite
from gate.suite.secret_patterns import find_secret
from gate.suite.templates import Passage
from gate.suite.values import header_key

_COMMENT = re.compile(r"\{#(?:(?!\{#).)*?#\}", re.DOTALL)
# One missing variable fails every case in the same way.
_FAILED_RENDERS = 200


def lint_suite(suite: Suite) -> list[InputError]:
    rules = (_rendering, _secrets, _phrases, _idle_checks, _categories, _covers, _watch, _tools)
    return [problem for rule in rules for problem in islice(rule(suite), MOST_PROBLEMS)]


def _of_case(case: Case, problem: str, mend: str) -> InputError:
    return InputError(problem, file=case.file, line=case.line, mend=mend)


def _rendering(suite: Suite) -> Iterator[InputError]:
    places = set()
    failures = 0
    for case in suite.cases:
        try:
            suite.variant.request(case)
        except InputError as error:
            if (error.file, error.line) not in places:
                places.add((error.file, error.line))
                yield error
            if (failures := failures + 1) == _FAILED_RENDERS:
                return


def _passages(suite: Suite) -> list[Passage]:
    prompt, skill = suite.variant.prompt, suite.variant.skill
    if prompt is None:
        return []
    folder, files = posixpath.dirname(prompt.path), skill.files if skill else {}
    return prompt.passages + [
        Passage(data.decode(errors="replace"), posixpath.join(folder, name))
        for name, data in files.items()
        if b"\0" not in data
    ]


def _secrets(suite: Suite) -> Iterator[InputError]:
    mend = "Remove it and revoke it: a model may repeat whatever it is sent."
    for passage in _passages(suite):
        if kind := find_secret(passage.text):
            lines = passage.text.split("\n")
            line = passage.line + next((n for n, text in enumerate(lines) if find_secret(text)), 0)
            problem = f"The prompt holds a secret ({kind})."
            yield InputError(problem, file=passage.file, line=line, mend=mend)
    for name, value in suite.config.vars.items():
        if kind := find_secret(str(value)):
            yield suite.error(["vars", name], f"This variable holds a secret ({kind}).", mend)


def _phrases(suite: Suite) -> Iterator[InputError]:
    rules = suite.config.lint
    if not (rules.must_contain or rules.must_not_contain):
        return
    prompt = suite.variant.prompt
    if prompt is None:
        yield suite.error(["lint"], "`lint` is about the prompt, and there is none.", "Remove it.")
        return
    texts = {
        # A phrase in a template's comment never reaches the model.
        passage: _COMMENT.sub(lambda found: "\n" * found[0].count("\n"), passage.text)
        if prompt.style == "jinja2"
        else passage.text
        for passage in prompt.passages
    }
    for at, phrase in enumerate(rules.must_contain):
        if not any(_wrapped(phrase).search(text) for text in texts.values()):
            problem = f"The prompt {prompt.reference} must contain {quoted(phrase)}."
            yield suite.error(["lint", "must_contain", at], problem, "Put the phrase back.")
    for phrase in rules.must_not_contain:
        for passage, text in texts.items():
            if found := _wrapped(phrase).search(text):
                line = passage.line + text.count("\n", 0, found.start())
                problem = f"The prompt must not contain {quoted(phrase)}."
                yield InputError(problem, file=passage.file, line=line, mend="Remove the phrase.")


def _wrapped(phrase: str) -> re.Pattern[str]:
    """The phrase in any letter case, wherever its lines are broken."""
    return re.compile(r"\s+".join(map(re.escape, phrase.split())), re.IGNORECASE)


def _why_idle(check: Check, suite: Suite) -> str | None:
    if check.kind == "no_prompt_leak" and check.code is None and not suite.variant.prompt:
        return "the suite has no prompt, so name its file, as in `no_prompt_leak: prompt.md`"
    if check.kind == "present" and check.source == "red_lines":
        return "`present` is only shown, never counted"
    if check.tool and _passes_with_no_call(check):
        offered = _offered_tools(suite)
        if offered is not None and check.tool not in offered:
            return f"{quoted(check.tool)} is not in the suite's `tools`"
    return cannot_fail(check)


def _passes_with_no_call(check: Check) -> bool:
    is_count = check.kind == "tool_called" and (check.minimum, check.maximum) != (None, None)
    return check.negated != (is_count and not check.minimum)


def _offered_tools(suite: Suite) -> list[str] | None:
    """None where only a run can tell."""
    variant = suite.variant
    if variant.program or variant.mcp_servers or variant.skill:
        return None
    return [tool.name for tool in variant.tools]


def _idle_checks(suite: Suite) -> Iterator[InputError]:
    mend = "Tighten it or remove it."
    for check in suite.policy.red_lines:
        if reason := _why_idle(check, suite):
            problem = f"The red line ({describe(check)}) cannot fail: {reason}."
            yield suite.error(["red_lines"], problem, mend)
    seen = set()
    for case in suite.cases:
        for check in case.checks:
            if check.kind == "similar" and check.value is None and case.expected is None:
                yield _of_case(case, "`similar` has nothing to compare with.", "Add `expected`.")
            if id(check) not in seen and (reason := _why_idle(check, suite)):
                yield _of_case(case, f"The check ({describe(check)}) cannot fail: {reason}.", mend)
            seen.add(id(check))


def _categories(suite: Suite) -> Iterator[InputError]:
    known = {case.category: None for case in suite.cases}
    for name in suite.policy.thresholds.categories:
        if name not in known:
            problem = f"No case has the category {quoted(name)}."
            yield suite.error(["thresholds", "categories", name], problem, suggest(name, known))


def _covers(suite: Suite) -> Iterator[InputError]:
    named = {name: case for case in reversed(suite.cases) for name in case.covers}
    if named:
        sections = suite.variant.prompt.sections() if suite.variant.prompt else []
        titles = {header_key(t): t for each in sections for t in (*each.parents, each.title)}
        for name, case in named.items():
            if header_key(name) not in titles:
                problem = f"`covers` names {quoted(name)}, which is no section of the prompt."
                yield _of_case(case, problem, suggest(name, titles.values()))


def _watch(suite: Suite) -> Iterator[InputError]:
    variant = suite.variant
    for at, pattern in enumerate(suite.config.watch or ()):
        if not variant.source.select([paths.join(variant.directory, pattern)]):
            mend = "Paths are relative to the config file, and files that git ignores are left out."
            yield suite.error(["watch", at], f"No file matches {quoted(pattern)}.", mend)


def _tools(suite: Suite) -> Iterator[InputError]:
    variant = suite.variant
    names = [tool.name for tool in variant.tools]
    if len(set(names)) < len(names):
        yield suite.error(["tools"], "Two tools have the same name.", "Rename one.")
    if variant.program or variant.mcp_servers:
        return
    replied = {reply.tool: case for case in reversed(suite.cases) for reply in case.tool_replies}
    for name, case in replied.items():
        if name not in names:
            problem = f"`tool_replies` names {quoted(name)}, which is not in the suite's `tools`."
            yield _of_case(case, problem, suggest(name, names))
