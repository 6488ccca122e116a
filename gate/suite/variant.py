"""All that decides one side's answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from gate.digest import digest
from gate.errors import InputError
from gate.records.answer import Message, Request
from gate.records.case import Case
from gate.records.target import McpServerSpec, ModelSpec, ProgramSpec, ToolSpec
from gate.suite.file_source import FileSource
from gate.suite.problems import quoted
from gate.suite.prompts import Prompt, with_context
from gate.suite.skills import Skill


@dataclass(frozen=True)
class Variant:
    source: FileSource
    # The config file's folder, where programs run.
    directory: str = ""
    prompt: Prompt | None = None
    model: ModelSpec | None = None
    program: ProgramSpec | None = None
    tools: tuple[ToolSpec, ...] = ()
    mcp_servers: dict[str, McpServerSpec] = field(default_factory=dict)
    skill: Skill | None = None
    # Of the watched files where code runs; otherwise empty.
    code_digest: str = ""
    # The suite's defaults.
    vars: Mapping[str, Any] = field(default_factory=dict)
    # By case id, where this side's vars are not those that the case carries.
    case_vars: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    # The ids of cases that were written for the other side's template.
    borrowed: frozenset[str] = frozenset()

    @cached_property
    def digest(self) -> str:
        """Of all that can change an answer. File names cannot, so a rename is no change."""
        return digest(
            self.skill.content_digest() if self.skill else None,
            self.prompt.content_digest() if self.prompt and not self.skill else None,
            self.model and self.model.model_dump(exclude={"price"}),
            self.program and self.program.model_dump(exclude={"baseline_url"}),
            [self.tools, self.mcp_servers, self.code_digest, self.vars],
        )

    def vars_for(self, case: Case) -> dict[str, Any]:
        return {**self.vars, **self.case_vars.get(case.id, case.vars)}

    def request(self, case: Case) -> Request:
        messages = self._messages(case)
        if self.model and not any(message.role == "user" for message in messages):
            raise InputError(
                f"The case {quoted(case.id)} gives the model no user message.",
                file=case.file,
                line=case.line,
                mend="Give it an `input`.",
            )
        if not self.skill:
            return Request(messages=messages, tools=self.tools)
        text, tools = self.skill.loaded() if case.should_trigger is None else self.skill.offered()
        return Request(messages=(Message("system", text), *messages), tools=(*self.tools, *tools))

    def _messages(self, case: Case) -> tuple[Message, ...]:
        if self.prompt and not self.skill:
            borrowed = case.id in self.borrowed
            try:
                messages = self.prompt.messages(case, self.vars_for(case), lenient=borrowed)
                if not borrowed or any(message.role == "user" for message in messages):
                    return messages
            except InputError as error:
                if not borrowed:
                    raise _for_case(error, case) from None
        if case.input or not self.model:
            return with_context(case.input, case.context)
        listed = "\n".join(f"{name}: {value}" for name, value in self.vars_for(case).items())
        return with_context([Message("user", listed)], case.context)

    def without_prompt(self) -> "Variant | None":
        if self.model and self.prompt and (self.skill or self.prompt.is_system_message):
            return replace(self, prompt=None, skill=None)
        return None


def _for_case(error: InputError, case: Case) -> InputError:
    problem = (
        f"{error.problem.removesuffix('.')} (case {quoted(case.id)}, {case.file}:{case.line})."
    )
    return InputError(problem, file=error.file, line=error.line, mend=error.mend)
