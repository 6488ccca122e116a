"""Read gate.yml, and point at the line of whatever is wrong in it."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from gate.errors import InputError
from gate.records.target import McpServerSpec, ModelSpec, ProgramSpec
from gate.suite import limits
from gate.suite.config import Config, SuiteConfig
from gate.suite.documents import read_text
from gate.suite.file_source import FileSource
from gate.suite.problems import ManyProblems, Problems, nearest, quoted, suggest
from gate.suite.values import line_of
from gate.suite.yaml_reader import read_yaml

Keys = tuple[str | int, ...]
_VARIABLE_NAME = re.compile(r"[A-Z_][A-Z0-9_]*|[a-z_]+")
_NUMERIC_PARAMETER = re.compile(r"temperature|top_[pk]|seed|max_\w*tokens|\w+_penalty")
_FREE_FORM = ("params", "vars", "checks", "criteria", "red_lines")
_WANTED = {
    "model_type": "a mapping of keys to values",
    "dict_type": "a mapping of keys to values",
    "tuple_type": "a list",
    "string_type": "text",
    "bool_parsing": "true or false",
    "bool_type": "true or false",
}


@dataclass(frozen=True)
class ConfigFile:
    path: str
    document: Any
    config: Config

    @property
    def directory(self) -> str:
        return posixpath.dirname(self.path)

    def line(self, *keys: str | int) -> int:
        return line_of(self.document, *keys) or 1

    def error(self, keys: Keys, problem: str, mend: str = "") -> InputError:
        return InputError(problem, file=self.path, line=self.line(*keys), mend=mend)


def read_config(source: FileSource, path: str) -> ConfigFile:
    document = read_yaml(read_text(source.read(path, limits.CONFIG_BYTES), path), path)
    if not isinstance(document, dict):
        mend = "Start it with `suites:`; `gate init` writes an example."
        raise InputError("It holds no settings.", file=path, line=1, mend=mend)
    # As in Compose files, `x-` keys are a place to define YAML anchors.
    settings = {key: value for key, value in document.items() if not key.startswith("x-")}
    problems = Problems()
    try:
        file = ConfigFile(path, document, Config.model_validate(_without_blanks(settings)))
    except ValidationError as error:
        raise ManyProblems(explain(error, Config, document, path)) from None
    for name, suite in file.config.suites.items():
        for keys, problem, mend in _suite_mistakes(suite):
            problems.add(file.error(("suites", name, *keys), problem, mend))
    problems.raise_any()
    return file


def _without_blanks(settings: dict[str, Any]) -> dict[str, Any]:
    """A key whose entries are all commented out is a key that is not set."""
    return {
        key: _without_blanks(value) if isinstance(value, dict) and key not in _FREE_FORM else value
        for key, value in settings.items()
        if value is not None
    }


def explain(
    error: ValidationError, model: type[BaseModel], document: Any, file: str
) -> list[InputError]:
    """pydantic's complaints in the user's terms, each once and in the order of the file."""
    details = [d for d in error.errors(include_url=False) if not _is_other_branch(d)]
    meant = {
        (*d["loc"][:-1], nearest(str(d["loc"][-1]), _keys_at(model, d["loc"][:-1])))
        for d in details
        if d["type"] == "extra_forbidden"
    }
    # A list whose only entry is wrong is not also empty.
    meant |= {d["loc"][:-1] for d in details}
    explained = []
    for detail in details:
        if detail["type"] not in ("missing", "too_short") or detail["loc"] not in meant:
            problem, mend = _describe(detail, model)
            line = line_of(document, *detail["loc"]) or 1
            explained.append(InputError(problem, file=file, line=line, mend=mend))
    return sorted(explained, key=lambda each: each.line or 0)


def _is_other_branch(detail: ErrorDetails) -> bool:
    """A key that takes a list or a file's name need not hear that its list is no text."""
    return detail["loc"][-1:] == ("str",) and isinstance(detail["input"], list)


def _describe(detail: ErrorDetails, model: type[BaseModel]) -> tuple[str, str]:
    kind, keys, given = detail["type"], detail["loc"], detail["input"]
    names = [key for key in keys if isinstance(key, str) and "[" not in key and key != "str"]
    name, context = quoted(names[-1] if names else "entry"), detail.get("ctx", {})
    if kind == "extra_forbidden":
        return f"Unknown key {name}.", _mend_key(str(keys[-1]), _keys_at(model, keys[:-1]))
    if kind == "missing":
        return f"{quoted('.'.join(names[:-1]) or 'The file')} has no {name}.", "Add it."
    if kind == "value_error":
        return f"{name}: {str(context['error']).rstrip('.')}.", ""
    if kind == "literal_error":
        choices = re.findall(r"'([^']*)'", context["expected"])
        mend = suggest(str(given), choices)
        if names[-1:] == ["provider"] and not nearest(str(given), choices, 0.8):
            mend = f"Use one of: {', '.join(choices)}. With `base_url`, `openai` serves others too."
        return f"{name} cannot be {quoted(given)}.", mend
    if kind in ("too_short", "string_too_short"):
        return f"{name} is empty.", "Fill it in."
    if kind == "too_long":
        return f"{name} has over {context['max_length']} entries.", "Split the file."
    if context.get("le") == 1:
        return f"{name} cannot be {quoted(given)}.", "Write it from 0 to 1: 0.05 is five points."
    wanted = _WANTED.get(kind) or detail["msg"].removeprefix("Input should be ").split(",")[0]
    fields = _keys_at(model, keys) if kind == "model_type" else []
    hint = f" Its keys are {', '.join(fields)}." if fields else ""
    return f"{name} has the wrong kind of value.", f"It must be {wanted}.{hint}"


def _mend_key(key: str, known: list[str]) -> str:
    if key in ("api_key", "key", "token") and "api_key_env" in known:
        return "Keep the key in an environment variable, and name that with `api_key_env`."
    if "params" in known and not nearest(key, known, 0.7):
        return f"A parameter of the model goes under `params`. {suggest(key, known)}"
    for model, where in ((SuiteConfig, "inside a suite"), (Config, "at the top level")):
        if key in model.model_fields and not nearest(key, known, 0.85):
            return f"It belongs {where}: check its indentation."
    return suggest(key, known)


def _keys_at(model: type[BaseModel], keys: Keys) -> list[str]:
    for key in keys:
        field = model.model_fields.get(str(key))
        model = next(_models_in(field.annotation), model) if field else model
    return list(model.model_fields)


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type(BaseModel)) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)


def _suite_mistakes(suite: SuiteConfig) -> Iterator[tuple[Keys, str, str]]:
    specs: dict[Keys, ModelSpec | ProgramSpec | McpServerSpec | None] = {
        (key,): getattr(suite, key) for key in ("model", "judge", "embedder", "target")
    }
    specs |= {("mcp_servers", name): server for name, server in suite.mcp_servers.items()}
    for keys, spec in specs.items():
        if spec is not None:
            for key, problem, mend in _endpoint_mistakes(spec):
                yield (*keys, key), problem, mend
    if suite.risk == "S" and not suite.judge:
        yield ("risk",), "At risk S a judge looks for unsupported claims.", "Add a `judge`."
    if suite.watch is not None and not (suite.target or suite.mcp_servers):
        yield ("watch",), "`watch` needs a `target` or `mcp_servers`.", "Remove it."
    if suite.watch == ():
        yield ("watch",), "`watch` is empty.", "Remove it to watch all files."
    for name in ("input", "context"):
        if name in suite.vars:
            yield ("vars", name), f"`{name}` comes from each case.", "Rename this variable."


def _endpoint_mistakes(
    spec: ModelSpec | ProgramSpec | McpServerSpec,
) -> Iterator[tuple[str, str, str]]:
    if spec.api_key_env and not _VARIABLE_NAME.fullmatch(spec.api_key_env):
        mend = "Write the name, such as OPENAI_API_KEY, and never the key itself."
        yield "api_key_env", "`api_key_env` is not the name of an environment variable.", mend
    for key in ("base_url", "url", "baseline_url"):
        url = getattr(spec, key, None)
        if url is not None and not re.match(r"https?://[^\s/]|\$", url):
            yield key, f"`{key}` is not a URL.", "Start it with http:// or https://."
    if isinstance(spec, ModelSpec):
        for name, value in spec.params.items():
            if isinstance(value, str) and _NUMERIC_PARAMETER.fullmatch(name):
                yield "params", f"`{name}` is text.", "Write a plain number, with no quotes."
        return
    ways = [key for key in ("command", "python", "url") if key in type(spec).model_fields]
    if sum(bool(getattr(spec, key)) for key in ways) != 1:
        yield "", f"Exactly one of {', '.join(ways)} must be set.", "Keep one."
    if isinstance(spec, ProgramSpec):
        if bool(spec.url) != bool(spec.baseline_url) or (spec.url or 1) == spec.baseline_url:
            mend = "Set `url` to the change's deployment and `baseline_url` to the base's."
            yield "url", "An HTTP target needs one URL for each side.", mend
        if spec.python and not re.fullmatch(r"[^:]+:[\w.]+", spec.python):
            yield "python", "`python` names no function.", "Write it like app/bot.py:answer."
