"""Hand jobs to the process that renders Jinja2 templates. It is given none of our keys."""

import atexit
import json
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from gate.errors import GateError
from gate.suite.git import stop_process
from gate.suite.values import WrittenFloat

_PROGRAM = "import sys; sys.path[:] = sys.argv[1:]; import gate.suite.jinja_worker as w; w.main()"


class _Sandbox:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        atexit.register(self._stop)

    def run(
        self, job: Mapping[str, Any], answer: Callable[[dict[str, Any]], Any]
    ) -> dict[str, Any]:
        """`answer` replies when the worker asks to find or load a file."""
        with self._lock:
            try:
                reply = self._exchange(job)
                while "load" in reply or "find" in reply:
                    reply = self._exchange(answer(reply))
            except BaseException:
                self._stop()
                raise
            if reply.get("error") in ("too_slow", "MemoryError"):
                self._stop()
            return reply

    def _exchange(self, message: Any) -> dict[str, Any]:
        process = self._process or self._start()
        assert process.stdin and process.stdout
        with suppress(BrokenPipeError):
            process.stdin.write(_encode(message).encode() + b"\n")
            process.stdin.flush()
        if line := process.stdout.readline():
            reply: dict[str, Any] = json.loads(line)
            return reply
        return {"error": "too_slow" if process.wait() == -signal.SIGPROF else "MemoryError"}

    def _start(self) -> subprocess.Popen[bytes]:

        self._process = subprocess.Popen(
            [sys.executable, "-I", "-c", _PROGRAM, *filter(None, sys.path)],
            env={name: os.environ[name] for name in ("LD_LIBRARY_PATH",) if name in os.environ},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        if not (self._process.stdout and self._process.stdout.readline()):
            raise GateError("The process that renders templates did not start. Reinstall the gate.")
        return self._process

    def _stop(self) -> None:
        if self._process:
            stop_process(self._process)
        self._process = None


def _encode(value: Any) -> str:
    """JSON in which a number keeps the digits that it was written with."""
    if isinstance(value, dict):
        return "{" + ",".join(f"{json.dumps(k)}:{_encode(v)}" for k, v in value.items()) + "}"
    if isinstance(value, (list, tuple)):
        return "[" + ",".join(map(_encode, value)) + "]"
    if isinstance(value, WrittenFloat) and not value.text.lstrip("-").startswith("."):
        return value.text
    return json.dumps(value)


run_job = _Sandbox().run
