"""Fill a prompt's text with a case's values. The values are data and are never rendered."""

import itertools
import posixpath
import re
import string
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from gate.errors import InputError
from gate.suite import limits, paths
from gate.suite.documents import read_text
from gate.suite.file_source import FileSource
from gate.suite.problems import nearest, quoted

_JINJA_SYNTAX = re.compile(r"\{[{%#]")
_BARE_NAME = re.compile(r"\{\{ *(?!(?:[Tt]rue|[Ff]alse|[Nn]one|not|self)\b)([A-Za-z_]\w*) *\}\}")
_SHORT_FORMAT = re.compile(r"(?:[^{}\d]|\d{1,3}(?!\d))*")
_TOO_LONG = f"It renders to over {limits.RENDERED_CHARACTERS:,} characters."
_RUNAWAY = {
    "too_long": _TOO_LONG,
    "too_slow": f"Rendering it takes over {limits.TEMPLATE_SECONDS} seconds.",
    "MemoryError": f"Rendering it needs over {limits.TEMPLATE_MEMORY_BYTES // limits.MEGABYTE} MB.",
    "RecursionError": "It includes or calls itself without end, or is nested too deeply.",
}
_serial = itertools.count()


@dataclass(frozen=True)
class Passage:
    """A text, and where it starts."""

    text: str
    file: str
    line: int = 1


class Template(Protocol):
    @property
    def names(self) -> set[str]:
        """The variables that it uses."""

    def render(self, values: Mapping[str, Any], *, lenient: bool) -> str:
        """With `lenient`, a name that has no value is left empty."""


class Includes:
    """The files that a prompt includes. Each is looked for beside the file that names it, then
    beside the prompt, then beside the config file."""

    def __init__(self, source: FileSource, folders: tuple[str, ...]) -> None:
        self._source, self._folders = source, folders
        self.texts: dict[str, str] = {}
        # Some include is chosen by a variable, so only rendering the cases finds them all.
        self.depend_on_case = False
        # Names the prompt to the worker, where all of its messages share one allowance of time.
        self.key = next(_serial)

    def find(self, name: str, parent: str) -> str:
        folders = (posixpath.dirname(parent), *self._folders)
        first = paths.join(folders[0], name)
        for folder in folders:
            path = posixpath.normpath(posixpath.join(folder, name))
            if not path.startswith("..") and self._source.exists(path):
                return path
        return first

    def load(self, path: str) -> str | None:
        if path not in self.texts and self._source.exists(path):
            if len(self.texts) >= limits.INCLUDES:
                problem = f"The prompt includes over {limits.INCLUDES} files."
                raise InputError(problem, file=path, mend="Join some of them.")
            self.texts[path] = read_text(self._source.read(path, limits.PROMPT_BYTES), path)
            if sum(map(len, self.texts.values())) > limits.PROMPT_BYTES * 4:
                raise InputError(
                    "The prompt's includes are too large.", file=path, mend="Cut them."
                )
        return self.texts.get(path)


def compile_template(passage: Passage, style: str, includes: Includes) -> Template:
    # One closing line break is the editor's, as Jinja2 also holds.
    text = passage.text.removesuffix("\n")
    if style == "format":
        return _Substitution(passage, _format_pieces(text, passage))
    if style == "none":
        return _Substitution(passage, [(text, None, "")])
    parts = _BARE_NAME.split(text)
    literals, names = parts[::2], parts[1::2]
    if any(_JINJA_SYNTAX.search(part) for part in literals) or "{{{" in text:
        return _Jinja(passage, includes)
    # Most prompts need no more than this, and start faster without Jinja2.
    pieces = itertools.zip_longest(literals, names)
    return _Substitution(passage, [(literal, name, "") for literal, name in pieces])


def _format_pieces(text: str, passage: Passage) -> list[tuple[str, str | None, str]]:
    pieces, line = [], passage.line
    mend = "Write a variable as {name}, and a literal brace twice: {{ or }}."
    try:
        for literal, name, spec, conversion in string.Formatter().parse(text):
            line += literal.count("\n")
            if name is not None and not (
                name.isidentifier() and _SHORT_FORMAT.fullmatch(spec or "")
            ):
                raise ValueError(f"{quoted('{' + name + '}')} is not a plain variable")
            shape = f"!{conversion}:{spec}" if conversion else f":{spec}" if spec else ""
            pieces.append((literal, name, shape))
    except ValueError as error:
        raise InputError(f"{error}.", file=passage.file, line=line, mend=mend) from None
    return pieces


class _Substitution:
    def __init__(self, passage: Passage, pieces: list[tuple[str, str | None, str]]) -> None:
        self._passage, self._pieces = passage, pieces
        self.names = {name for _, name, _ in pieces if name}

    def render(self, values: Mapping[str, Any], *, lenient: bool) -> str:
        if not self.names and len(self._pieces) == 1:
            return self._pieces[0][0]
        parts: list[str] = []
        length = 0
        for at, (literal, name, shape) in enumerate(self._pieces):
            filled = ""
            if name and name in values:
                filled = self._shaped(values[name], shape, at) if shape else str(values[name])
            elif name and not lenient:
                raise self._error(at, *_undefined(name, values))
            length += len(literal) + len(filled)
            if length > limits.RENDERED_CHARACTERS:
                raise self._error(at, _TOO_LONG, "Shorten the prompt or the case.")
            parts += (literal, filled)
        return "".join(parts)

    def _shaped(self, value: Any, shape: str, at: int) -> str:
        try:
            return f"{{0{shape}}}".format(value)
        except (ValueError, TypeError, OverflowError) as error:
            raise self._error(at, f"{error}.", "Mend the format or the value.") from None

    def _error(self, at: int, problem: str, mend: str) -> InputError:
        above = sum(literal.count("\n") for literal, _, _ in self._pieces[: at + 1])
        return InputError(
            problem, file=self._passage.file, line=self._passage.line + above, mend=mend
        )


def _undefined(name: str, values: Mapping[str, Any]) -> tuple[str, str]:
    mend = "Give it a value in `vars`, of the case or of the suite."
    if name == "input":
        mend = "Give the case an `input`."
    elif match := nearest(name, values, 0.75):
        mend = f"Did you mean `{match}`? If not, give it a value in `vars`."
    return f"The variable {quoted(name)} has no value.", mend


class _Jinja:
    def __init__(self, passage: Passage, includes: Includes) -> None:
        self._passage, self._includes = passage, includes
        # The worker's name for the passage itself, which need not be a whole file.
        self._root = f"<passage {next(_serial)}>"
        self.names: set[str] = set()
        self._loaded = {self._root}
        self._inspected: set[str] = set()
        self._runaway: InputError | None = None
        self._last: tuple[object, str] = (None, "")
        self._inspect_loaded()

    def _inspect_loaded(self) -> None:
        while pending := sorted(self._loaded - self._inspected):
            self._inspected.add(pending[0])
            found = self._run({"name": pending[0]}, {})
            self.names.update(found["names"])
            for name in found["includes"]:
                if name is None:
                    self._includes.depend_on_case = True
                else:
                    self._answer({"load": self._answer({"find": name, "from": pending[0]})})

    def render(self, values: Mapping[str, Any], *, lenient: bool) -> str:
        everything = self._includes.depend_on_case
        used = {name: value for name, value in values.items() if everything or name in self.names}
        # A system prompt is often the same for every case.
        question = (lenient, repr(used), [str(value) for value in used.values()])
        if self._last[0] != question:
            job = {"name": self._root, "values": used, "lenient": lenient}
            self._last = (question, self._run(job, values)["text"])
            self._inspect_loaded()
        return self._last[1]

    def _answer(self, question: dict[str, Any]) -> str | None:
        if "find" in question:
            parent = self._passage.file if question["from"] == self._root else question["from"]
            try:
                return self._includes.find(question["find"], parent)
            except InputError as error:
                problem = f"It cannot include {quoted(question['find'])}. {error.problem}"
                included = Passage(self._includes.texts.get(parent, ""), parent)
                passage = self._passage if question["from"] == self._root else included
                above = passage.text.count("\n", 0, max(0, passage.text.find(question["find"])))
                line = passage.line + above
                raise InputError(problem, file=parent, line=line, mend=error.mend) from None
        if (name := question["load"]) == self._root:
            return self._passage.text
        if (text := self._includes.load(name)) is not None:
            self._loaded.add(name)
        return text

    def _run(self, job: dict[str, Any], values: Mapping[str, Any]) -> dict[str, Any]:
        from gate.suite.jinja_sandbox import run_job

        if self._runaway:
            raise self._runaway
        reply = run_job({"prompt": self._includes.key, **job}, self._answer)
        if "error" not in reply:
            return reply
        file, line = reply.get("name") or job["name"], reply.get("line") or 1
        if file == self._root:
            file, line = self._passage.file, self._passage.line + line - 1
        problem, mend = _explain(reply["error"], reply.get("message", ""), values)
        error = InputError(problem, file=file, line=line, mend=mend)
        if reply["error"] in ("too_slow", "MemoryError"):
            # Each further try would cost the whole limit again.
            self._runaway = error
        raise error


def _explain(kind: str, message: str, values: Mapping[str, Any]) -> tuple[str, str]:
    if kind in _RUNAWAY:
        return _RUNAWAY[kind], "Look for a loop or a repetition that runs away."
    if kind == "syntax":
        mend = "Put literal {{, {% or {# inside {% raw %}…{% endraw %}, or set `template: none`."
        return f"Not a valid template: {message.rstrip('.')}.", mend
    if kind in ("TemplateNotFound", "TemplatesNotFound"):
        return f"The included file {quoted(message, 200)} does not exist.", "Mend its path."
    if undefined := re.fullmatch(r"'(\w+)' is undefined", message):
        return _undefined(undefined[1], values)
    if kind == "SecurityError":
        return f"Templates may not do this: {message.rstrip('.')}.", "Use plain values and filters."
    return f"It cannot be rendered: {message.rstrip('.')}.", "Mend the template or the case's vars."
