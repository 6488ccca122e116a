"""Renders Jinja2 templates in a process of its own, which `jinja_sandbox` starts and talks to.

Jinja2's sandbox keeps a template from Python's internals, but not from using all the time and
memory there is. The kernel's limits do. Each message is one line of JSON.
"""

import json
import resource
import signal
import sys
import time
import traceback
from contextlib import suppress
from functools import lru_cache
from typing import Any

import jinja2
from jinja2 import meta
from jinja2.sandbox import ImmutableSandboxedEnvironment

from gate.suite import limits
from gate.suite.values import read_float

# A template that is slow for every case runs out of time too, though no single case does.
_SECONDS_EARNED_PER_RENDER = 0.02
_FILE_MARK = "template:"


def _ask(message: object) -> Any:
    sys.stdout.write(json.dumps(message) + "\n")
    sys.stdout.flush()
    if not (line := sys.stdin.readline()):
        sys.exit()
    return json.loads(line, parse_float=read_float)


def _load(name: str) -> tuple[str, str, None] | None:
    text = _ask({"load": name})
    return None if text is None else (text, _FILE_MARK + name, None)


class _Environment(ImmutableSandboxedEnvironment):
    seconds_left: float = limits.TEMPLATE_SECONDS

    def __init__(self, lenient: bool) -> None:
        super().__init__(
            loader=jinja2.FunctionLoader(_load),
            undefined=jinja2.ChainableUndefined if lenient else jinja2.StrictUndefined,
            extensions=["jinja2.ext.loopcontrols"],
            auto_reload=False,
            cache_size=-1,
        )
        # A case must be sent the same text each time.
        del self.filters["random"], self.globals["lipsum"]
        self._paths: dict[tuple[str, str], str] = {}

    def join_path(self, template: str, parent: str) -> str:
        if (template, parent) not in self._paths:
            self._paths[template, parent] = _ask({"find": str(template), "from": parent})
        return self._paths[template, parent]


@lru_cache(maxsize=64)
def _environment(prompt: int, lenient: bool) -> _Environment:
    return _Environment(lenient)


def _inspect(environment: _Environment, name: str) -> dict[str, Any]:
    text = _ask({"load": name})
    tree = environment.parse(text, name, _FILE_MARK + name)
    environment.compile(text, name, _FILE_MARK + name)
    return {
        "names": sorted(meta.find_undeclared_variables(tree)),
        "includes": list(meta.find_referenced_templates(tree)),
    }


def _render(environment: _Environment, name: str, values: dict[str, Any]) -> dict[str, Any]:
    pieces, length = [], 0
    for piece in environment.get_template(name).generate(values):
        length += len(piece)
        if length > limits.RENDERED_CHARACTERS:
            return {"error": "too_long"}
        pieces.append(piece)
    text = "".join(pieces)
    text.encode()  # An escape in the template may stand for half a character.
    return {"text": text}


def _failure(error: BaseException) -> dict[str, Any]:
    places = [
        (frame.f_code.co_filename.removeprefix(_FILE_MARK), line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_code.co_filename.startswith(_FILE_MARK)
    ]
    if isinstance(error, jinja2.TemplateSyntaxError):
        places.append((error.name or "", error.lineno))
    name, line = places[-1] if places else (None, None)
    message = getattr(error, "message", None) or str(error)
    kind = "syntax" if isinstance(error, jinja2.TemplateSyntaxError) else type(error).__name__
    return {"error": kind, "message": str(message)[:300], "name": name, "line": line}


def _serve(job: dict[str, Any]) -> dict[str, Any]:
    environment = _environment(job["prompt"], job.get("lenient", False))
    allowed = min(environment.seconds_left + _SECONDS_EARNED_PER_RENDER, limits.TEMPLATE_SECONDS)
    started = time.process_time()
    # Left to its default, this signal ends the process even inside one long operation.
    signal.setitimer(signal.ITIMER_PROF, allowed)
    try:
        if "values" in job:
            return _render(environment, job["name"], job["values"])
        return _inspect(environment, job["name"])
    except Exception as error:
        return _failure(error)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        environment.seconds_left = max(0, allowed - (time.process_time() - started))


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGPROF, signal.SIG_DFL)
    with suppress(ValueError, OSError):  # macOS refuses; the limit on time still holds.
        resource.setrlimit(resource.RLIMIT_DATA, (limits.TEMPLATE_MEMORY_BYTES,) * 2)
    reply: dict[str, Any] = {"ready": True}
    while True:
        reply = _serve(_ask(reply))
