"""Calls the user's functions, one JSON line in and one out.

It is started as a script, perhaps by another Python than the gate's, so it imports nothing of ours.
"""

from __future__ import annotations

import dataclasses
import importlib
import inspect
import json
import os
import sys
import time
import traceback
from collections.abc import AsyncIterator, Mapping
from functools import cache, reduce
from pathlib import Path
from types import ModuleType
from typing import Any


@cache
def _load_text(file: str, code: str) -> ModuleType:
    sys.path[:0] = [str(Path(file).parent), str(Path.cwd())]
    module = ModuleType(f"gate_user_code_{len(sys.modules)}")
    module.__file__ = file
    sys.modules[module.__name__] = module
    exec(compile(code, file, "exec"), module.__dict__)
    return module


@cache
def _load(name: str) -> ModuleType:
    """A module by its dotted name, or by its file."""
    sys.path.insert(0, str(Path.cwd()))
    if not name.endswith(".py"):
        return importlib.import_module(name)
    file = top = Path(name).absolute()
    while (top.parent / "__init__.py").is_file():
        top = top.parent
    sys.path.insert(0, str(top.parent))
    if top == file:
        return _load_text(str(file), file.read_text("utf-8-sig"))
    return importlib.import_module(".".join(file.relative_to(top.parent).with_suffix("").parts))


@cache
def _event_loop() -> Any:
    """One for all calls, since async clients stay bound to the loop that they first ran in."""
    import asyncio

    return asyncio.new_event_loop()


def _wants_case(function: Any) -> bool:
    second = list(inspect.signature(function).parameters.values())[1:2]
    return any(
        each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD)
        and (each.default is each.empty or each.name == "case")
        for each in second
    )


async def _join(parts: AsyncIterator[object]) -> str:
    return "".join([str(part) async for part in parts])


def _call(job: dict[str, Any]) -> dict[str, Any]:
    module = _load_text(job["file"], job["code"]) if "code" in job else _load(job["file"])
    try:
        function: Any = reduce(getattr, job["function"].split("."), module)
    except AttributeError:
        raise NameError(f"{job['file']} has no {job['function']}") from None
    arguments = [job["text"], job["case"]] if _wants_case(function) else [job["text"]]
    started = time.monotonic()
    result = function(*arguments)
    if inspect.iscoroutine(result):
        result = _event_loop().run_until_complete(result)
    elif inspect.isasyncgen(result):
        result = _event_loop().run_until_complete(_join(result))
    elif inspect.isgenerator(result):
        result = "".join(map(str, result))
    return {"result": result, "seconds": time.monotonic() - started}


def _describe(error: BaseException, file: str) -> dict[str, Any]:
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename != __file__]
    if isinstance(error, AssertionError) and frames:
        assertion = str(error) or frames[-1].line
    else:
        assertion = None
    own = [frame.lineno for frame in frames if frame.filename.endswith(file)]
    place = f" (line {own[-1]})" if own else ""
    return {"error": f"{type(error).__name__}: {error}{place}", "assertion": assertion}


def _plain(value: Any) -> object:
    if isinstance(value, Mapping):
        return dict(value)
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json")
    # NumPy's booleans and numbers.
    if hasattr(value, "item"):
        return value.item()
    raise TypeError(f"it returned a {type(value).__name__}, which is neither text nor JSON")


@cache
def _foreign_module(foreign: str, module_count: int) -> str | None:
    """A module that was loaded from the other side's files. Looked for when there are new ones."""
    for module in list(sys.modules.values()):
        file = str(getattr(module, "__dict__", {}).get("__file__"))
        installed = "site-packages" in file or file.startswith((sys.base_prefix, str(Path.cwd())))
        if file.startswith(foreign) and file != __file__ and not installed:
            return file
    return None


def _serve() -> None:
    jobs, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # Whatever the user's code prints or reads must not touch the two pipes.
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    for line in jobs:
        job = json.loads(line)
        try:
            reply = json.dumps(_call(job), default=_plain)
        except (Exception, SystemExit) as error:
            reply = json.dumps(_describe(error, job["file"]))
        if job.get("foreign") and (file := _foreign_module(job["foreign"], len(sys.modules))):
            reply = json.dumps({"foreign": file})
        replies.write(reply.encode() + b"\n")
        replies.flush()


if __name__ == "__main__":
    _serve()
