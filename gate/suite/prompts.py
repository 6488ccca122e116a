"""Read a prompt in any of its forms, and turn it and a case into messages."""

import posixpath
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from gate.digest import digest
from gate.errors import InputError
from gate.records.answer import Message
from gate.records.case import Case
from gate.suite import limits, paths
from gate.suite.case_fields import read_message
from gate.suite.documents import read_document, read_text
from gate.suite.file_source import FileSource
from gate.suite.problems import quoted, suggest
from gate.suite.sections import Section, split_sections
from gate.suite.templates import Includes, Passage, Template, compile_template
from gate.suite.values import line_of

SKILL_FILE = "SKILL.md"
_STRUCTURED = (".yaml", ".yml", ".json")


@dataclass(frozen=True)
class PromptPart:
    # None for plain text, which is the system message unless it places the input.
    role: Any
    passage: Passage
    template: Template


@dataclass(frozen=True)
class Prompt:
    path: str
    key: str | None
    # The whole of the file at `path`, of which `key` may pick a part.
    file_text: str
    style: str
    parts: tuple[PromptPart, ...]
    includes: Includes

    @property
    def reference(self) -> str:
        return f"{self.path}#{self.key}" if self.key else self.path

    @property
    def files(self) -> dict[str, str]:
        return {self.path: self.file_text, **self.includes.texts}

    @property
    def names(self) -> set[str]:
        return set().union(*(part.template.names for part in self.parts))

    @property
    def is_system_message(self) -> bool:
        return "input" not in self.names and all(p.role in (None, "system") for p in self.parts)

    @property
    def passages(self) -> list[Passage]:
        """All text that may reach the model, and no other part of its files."""
        included = [Passage(text, path) for path, text in self.includes.texts.items()]
        return [*(part.passage for part in self.parts), *included]

    def sections(self) -> list[Section]:
        return [section for passage in self.passages for section in split_sections(passage)]

    def content_digest(self) -> str:
        own = [(part.role, part.passage.text.removesuffix("\n")) for part in self.parts]
        included = [text.removesuffix("\n") for text in self.includes.texts.values()]
        return digest(self.style, own, included)

    def messages(
        self, case: Case, variables: Mapping[str, Any], *, lenient: bool = False
    ) -> tuple[Message, ...]:
        values = {**variables, "context": case.context or ""}
        if case.input:
            values["input"] = case.input[-1].content
        texts = [part.template.render(values, lenient=lenient) for part in self.parts]
        # Rendering may have found includes, so the names are read after it.
        placing = [at for at, part in enumerate(self.parts) if "input" in part.template.names]
        messages = [
            Message(part.role or ("user" if placing else "system"), text)
            for part, text in zip(self.parts, texts, strict=True)
        ]
        if placing:
            start = next((at for at in placing if messages[at].role == "user"), len(messages))
            # Where only a system message quotes the input, it is still the user's turn.
            whole = not any(message.role == "user" for message in messages)
            turns = [*(case.input if whole else case.input[:-1]), *messages[start:]]
        else:
            start = len(messages) if case.input else _last_user(messages)
            turns = [*messages[start:], *case.input]
        context = None if "context" in self.names else case.context
        everything = (*messages[:start], *with_context(turns, context))
        return tuple(m for m in everything if m.role != "system" or m.content.strip())


def _last_user(messages: Sequence[Message]) -> int:
    return max((at for at, message in enumerate(messages) if message.role == "user"), default=0)


def with_context(turns: Sequence[Message], context: str | None) -> tuple[Message, ...]:
    """The context goes in front of the user's first turn."""
    first = next((at for at, turn in enumerate(turns) if turn.role == "user"), None)
    if not context or first is None:
        return tuple(turns)
    opening = Message("user", f"{context}\n\n{turns[first].content}")
    return (*turns[:first], opening, *turns[first + 1 :])


def locate_prompt(source: FileSource, directory: str, reference: str) -> tuple[str, str | None]:
    """The file and the key. A skill may be named by its folder."""
    whole = paths.join(directory, reference)
    if source.exists(skill := posixpath.join(whole, SKILL_FILE)):
        return skill, None
    if "#" not in reference or source.exists(whole):
        return whole, None
    name, _, key = reference.rpartition("#")
    return paths.join(directory, name), key or None


def is_skill(path: str) -> bool:
    return posixpath.basename(path).casefold() == SKILL_FILE.casefold()


def load_prompt(source: FileSource, directory: str, reference: str, style: str) -> Prompt:
    path, key = locate_prompt(source, directory, reference)
    suffix = paths.suffix(path)
    data = source.read(path, limits.PYTHON_BYTES if suffix == ".py" else limits.PROMPT_BYTES)
    text = read_text(data, path)
    passages: list[tuple[Any, Passage]] = [(None, Passage(text, path))]
    if suffix in _STRUCTURED:
        passages = _structured(read_document(data, path), text, path, key)
    elif suffix == ".py":
        from gate.suite.python_constants import read_constant

        if not key:
            raise InputError("No constant is named.", file=path, mend=f"Write {reference}#NAME.")
        passages = [(None, read_constant(text, path, key))]
    elif key:
        mend = "Only YAML, JSON and Python files have keys: remove it."
        raise InputError(f"It has no key {quoted(key)}.", file=path, mend=mend)
    style = "none" if is_skill(path) else style
    includes = Includes(source, (posixpath.dirname(path), directory))
    parts = tuple(
        PromptPart(role, passage, compile_template(passage, style, includes))
        for role, passage in passages
    )
    return Prompt(path, key, text, style, parts, includes)


def _structured(document: Any, text: str, path: str, key: str | None) -> list[tuple[Any, Passage]]:
    value, keys = _pick(document, path, key)
    if isinstance(value, dict) and "messages" in value:
        value, keys = value["messages"], [*keys, "messages"]
    lines = text.split("\n")

    def passage(content: str, *more: str | int) -> Passage:
        line = line_of(document, *keys, *more) or 1
        # The text of a `|` block starts on the line after its key.
        below = lines[line - 1 : line] and lines[line - 1].rstrip().rstrip("+-").endswith(
            ("|", ">")
        )
        return Passage(content, path, line + bool(below))

    if isinstance(value, str) and key:
        return [(None, passage(value))]
    if isinstance(value, dict) and value and value.keys() <= {"system", "user"}:
        value = [{role: value[role]} for role in ("system", "user") if role in value]
    if not isinstance(value, list) or not value:
        mend = "Write a list of messages, each with `role` and `content`"
        if isinstance(value, dict) and value:
            mend += f", or pick a key: {path}#{'.'.join(map(str, [*keys, next(iter(value))]))}"
        line = line_of(document, *keys) or 1
        raise InputError("This is not a prompt.", file=path, line=line, mend=f"{mend}.")
    if len(value) > limits.MESSAGES:
        problem = f"It has over {limits.MESSAGES:,} messages."
        raise InputError(problem, file=path, line=1, mend="Shorten it.")
    passages = []
    for at, entry in enumerate(value):
        try:
            message = read_message(entry)
        except ValueError as error:
            raise InputError(str(error), file=path, line=line_of(document, *keys, at)) from None
        passages.append((message.role, passage(message.content, at, "content", message.role)))
    return passages


def _pick(document: Any, path: str, key: str | None) -> tuple[Any, list[str | int]]:
    """A key is taken whole where it can be, and otherwise step by step at its dots."""
    value, keys, rest = document, list[str | int](), key
    while rest:
        step: str | int
        step, _, after = (
            (rest, "", "") if isinstance(value, dict) and rest in value else rest.partition(".")
        )
        if (
            isinstance(value, list)
            and step.isdecimal()
            and len(step) < 9
            and int(step) < len(value)
        ):
            step = int(step)
        elif not isinstance(value, dict) or step not in value:
            mend = suggest(step, value if isinstance(value, dict) else ())
            line = line_of(document, *keys) or 1
            raise InputError(f"It has no key {quoted(step)}.", file=path, line=line, mend=mend)
        value, rest = value[step], after
        keys.append(step)
    return value, keys
