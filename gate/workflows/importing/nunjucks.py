"""promptfoo's Nunjucks templates, in terms of our Jinja2."""

import json
import re
from collections.abc import Mapping
from typing import Any

from gate.errors import InputError
from gate.suite.check_values import read_structure
from gate.suite.templates import Includes, Passage, Template, compile_template
from gate.workflows.importing.draft import Draft
from gate.workflows.importing.origin import NotCarried

_TAG = re.compile(r"\{\{.{0,2000}?\}\}|\{%.{0,2000}?%\}", re.S)
_STRING = r"""("[^"]*"|'[^']*')"""
_SPELLINGS = (
    (r"===", "=="),
    (r"!==", "!="),
    (r"\belseif\b", "elif"),
    (r"\bnull\b", "none"),
    # Our templates lack these two filters, so the case carries their result as a variable.
    (r"\(\s*(\w+)\s*\|\s*load\s*\)|(?<![.\w])(\w+)\s*\|\s*load\b", r"\1\2_loaded"),
    (r"(?<![.\w])(\w+)\s*\|\s*dump(?:\((\d)\))?", r"\1_as_json\2"),
    (r"(?<![.\w])([\w.]+)\.length\b", r"(\1['length']|default(\1|length))"),
)
_DUMPED = re.compile(r"(\w+)_as_json(\d?)")


def reads_environment(text: str) -> bool:
    return any(re.search(r"(?<![.\w])env\s*[.\[]", tag) for tag in _TAG.findall(text))


def as_jinja(text: str) -> str:
    if reads_environment(text):
        raise NotCarried("it reads `env`, which templates here cannot")
    # promptfoo takes the whole text literally when a tag in it is left open.
    for opening, closing in (("{{", "}}"), ("{%", "%}"), ("{#", "#}")):
        if text.rfind(opening) > text.rfind(closing) and "endraw" not in text:
            return f"{{% raw %}}{text}{{% endraw %}}"
    return _TAG.sub(_respell, text)


def _respell(tag: re.Match[str]) -> str:
    pieces = re.split(_STRING, tag[0])
    for at in range(0, len(pieces), 2):
        for pattern, replacement in _SPELLINGS:
            pieces[at] = re.sub(pattern, replacement, pieces[at])
    return "".join(pieces)


def as_js_text(value: Any) -> str:
    """What JavaScript prints for a value."""
    if isinstance(value, list):
        return ",".join(map(as_js_text, value))
    if isinstance(value, dict):
        return "[object Object]"
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else json.dumps(value) if isinstance(value, bool) else str(value)


def values_for(text: str, names: set[str], variables: Mapping[str, Any]) -> dict[str, Any]:
    """The variables, changed so that Jinja2 prints what Nunjucks would. `names` are the text's."""
    values = dict(variables)
    for name in sorted(names):
        dumped = _DUMPED.fullmatch(name)
        if dumped and dumped[1] in variables:
            indent = int(dumped[2]) if dumped[2] else None
            separators = (",", ": " if indent else ":")
            value = variables[dumped[1]]
            values[name] = json.dumps(
                value, ensure_ascii=False, indent=indent, separators=separators
            )
        elif name.endswith("_loaded") and name.removesuffix("_loaded") in variables:
            values[name] = _loaded(variables[name.removesuffix("_loaded")])
        elif variables.get(name) is None:
            values[name] = ""
        elif type(values[name]) not in (str, int) and _is_only_printed(name, text):
            values[name] = as_js_text(values[name])
    return values


def _loaded(text: Any) -> Any:
    try:
        return read_structure(str(text), "variable.json")
    except ValueError as error:
        raise NotCarried("a variable that the template loads is not JSON") from error


def _is_only_printed(name: str, text: str) -> bool:
    uses = [tag for tag in _TAG.findall(text) if re.search(rf"\b{name}\b", tag)]
    return all(tag.strip("{}- ") == name for tag in uses)


class Renderer:
    """Fills the templates that promptfoo allows in values, in our own sandbox."""

    def __init__(self, draft: Draft) -> None:
        self._includes = Includes(draft, ("",))
        self._compiled: dict[str, tuple[str, Template]] = {}

    def render(self, text: str, variables: Mapping[str, Any]) -> str:
        if not re.search(r"\{[{%#]", text):
            return text
        try:
            if text not in self._compiled:
                source = as_jinja(text)
                # The added line break is the one that templates drop.
                passage = Passage(source + "\n", "value")
                self._compiled[text] = source, compile_template(passage, "jinja2", self._includes)
            source, template = self._compiled[text]
            return template.render(values_for(source, template.names, variables), lenient=True)
        except InputError as error:
            raise NotCarried(f"its template does not work here. {error.problem}") from error
