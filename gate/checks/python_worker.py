"""Runs the user's check functions, one JSON line in and one out. Started as a script."""

import inspect
import json
import os
import sys
import traceback
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any


@cache
def _load(file: str, code: str) -> ModuleType:
    sys.path[:0] = [str(Path(file).parent), str(Path.cwd())]
    module = ModuleType(f"gate_check_{len(sys.modules)}")
    module.__file__ = file
    sys.modules[module.__name__] = module
    exec(compile(code, file, "exec"), module.__dict__)
    return module


def _call(job: dict[str, Any]) -> object:
    function = getattr(_load(job["file"], job["code"]), job["function"])
    wants_case = len(inspect.signature(function).parameters) > 1
    try:
        result = function(job["answer"], job["case"]) if wants_case else function(job["answer"])
        if inspect.iscoroutine(result):
            import asyncio

            result = asyncio.run(result)
    except AssertionError as failure:
        return [False, str(failure) or traceback.extract_tb(failure.__traceback__)[-1].line]
    return result


def _plain(value: Any) -> object:
    if isinstance(value, Mapping):
        return dict(value)
    # NumPy's booleans and numbers.
    return value.item() if hasattr(value, "item") else {"type": type(value).__name__}


def _serve() -> None:
    jobs, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # Whatever the user's code prints or reads must not touch the two pipes.
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    for line in jobs:
        job = json.loads(line)
        try:
            reply = json.dumps({"result": _call(job)}, default=_plain)
        except (Exception, SystemExit) as error:
            frames = traceback.extract_tb(error.__traceback__)
            lines = [frame.lineno for frame in frames if frame.filename == job["file"]]
            place = f" (line {lines[-1]})" if lines else ""
            reply = json.dumps({"error": f"{type(error).__name__}: {error}"[:300] + place})
        replies.write(reply.encode() + b"\n")
        replies.flush()


if __name__ == "__main__":
    _serve()
