"""A process of the user's, with bounded output, that leaves no child behind."""

import asyncio
import json
import os
import signal
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self, cast

_ERROR_BYTES = 4000
# How long the pipes may stay open after the process has ended: a daemon may have inherited them.
_LINGER_SECONDS = 1


class ProcessFailed(Exception):
    """Its text ends a sentence that starts with "it"."""


def python_worker(python: str) -> list[str]:
    # Run as a plain script, it would find our modules ahead of the user's.
    script = str(Path(__file__).with_name("python_worker.py"))
    start = f"import runpy, sys; del sys.path[0]; runpy.run_path({script!r}, run_name='__main__')"
    return [python, "-B", "-c", start]


def last_lines(log: bytes) -> str:
    """The end of a log. It starts at a whole word, since half a key could not be masked."""
    tail = log[-_ERROR_BYTES:].split(None, 1)[1:] if len(log) > _ERROR_BYTES else [log]
    return b"".join(tail).decode(errors="replace").strip()


class Process(asyncio.SubprocessProtocol):
    def __init__(self, most_bytes: int) -> None:
        self._most_bytes = most_bytes
        self._output, self._errors = bytearray(), b""
        self._news, self._ended = asyncio.Event(), asyncio.Event()

    @classmethod
    async def start(
        cls, command: Sequence[str], folder: Path, environ: Mapping[str, str], most_bytes: int
    ) -> Self:
        try:
            _, process = await asyncio.get_running_loop().subprocess_exec(
                lambda: cls(most_bytes), *command, cwd=folder, env=environ, start_new_session=True
            )
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", error)
            raise ProcessFailed(f"could not be started ({command[0]}: {reason})") from error
        return process

    async def run(self, given: bytes) -> bytes:
        """All that it writes, given this as its whole input."""
        self._input.write(given)
        self._input.close()
        while not self._ended.is_set():
            await self._more()
        if self._transport.get_returncode():
            raise self._failure()
        return bytes(self._output)

    async def exchange(self, job: object) -> Any:
        """One line of JSON in, and one out."""
        self._input.write(json.dumps(job).encode() + b"\n")
        while not self._output.endswith(b"\n"):
            if self._ended.is_set():
                raise self._failure()
            await self._more()
        line, self._output = self._output, bytearray()
        try:
            return json.loads(line)
        except ValueError:
            raise ProcessFailed("wrote into the gate's own pipe") from None

    async def stop(self) -> None:
        if self._transport.get_returncode() is None:
            _kill_descendants(self._transport.get_pid())
            self._kill_group()
        await self._ended.wait()

    async def _more(self) -> None:
        await self._news.wait()
        self._news.clear()
        if len(self._output) > self._most_bytes:
            raise ProcessFailed(f"returned over {self._most_bytes / 1e6:g} MB")

    def _failure(self) -> ProcessFailed:
        code = self._transport.get_returncode() or 0
        how = f"was killed by signal {-code}" if code < 0 else f"ended with exit code {code}"
        return ProcessFailed(f"{how}\n{last_lines(self._errors)}".strip())

    def _kill_group(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._transport.get_pid(), signal.SIGKILL)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.SubprocessTransport, transport)
        self._input = cast(asyncio.WriteTransport, self._transport.get_pipe_transport(0))

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if fd == 2:
            self._errors = (self._errors + data)[-2 * _ERROR_BYTES :]
        elif len(self._output) <= self._most_bytes:
            self._output += data
            self._news.set()

    def process_exited(self) -> None:
        self._kill_group()
        asyncio.get_running_loop().call_later(_LINGER_SECONDS, self._transport.close)

    def connection_lost(self, exc: Exception | None) -> None:
        self._transport.close()
        self._ended.set()
        self._news.set()


def _kill_descendants(pid: int) -> None:
    """Those that have left its process group, too."""
    import psutil

    with suppress(psutil.Error):
        for child in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.Error):
                child.kill()
