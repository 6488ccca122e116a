"""Ask the user's code on this machine: a command, or a Python function."""

import asyncio
import json
import os
import time
from collections.abc import Sequence

from gate.records.answer import Answer, Fault
from gate.targets.checkout import Checkout
from gate.targets.process import Process, ProcessFailed, python_worker
from gate.targets.program_reply import MOST_REPLY_BYTES, crash, read_output, read_value
from gate.targets.wire import Json


class _Runner:
    def __init__(self, command: Sequence[str], checkout: Checkout, timeout: float) -> None:
        self._command, self._checkout, self._timeout = command, checkout, timeout
        self._idle: list[Process] = []

    async def ask(self, case: Json) -> Answer | Fault:
        started, process = time.monotonic(), None
        try:
            async with asyncio.timeout(self._timeout):
                process = self._idle.pop() if self._idle else await self._start()
                return await self._ask(process, case)
        except TimeoutError:
            return crash(f"it gave no answer within {self._timeout:g} seconds", self._timeout)
        except ProcessFailed as failure:
            return crash(f"it {failure}", time.monotonic() - started)
        finally:
            if process and process not in self._idle:
                await process.stop()

    async def aclose(self) -> None:
        await asyncio.gather(*(process.stop() for process in self._idle))

    async def _start(self) -> Process:
        place = self._checkout
        return await Process.start(self._command, place.folder, place.environ, MOST_REPLY_BYTES)

    async def _ask(self, process: Process, case: Json) -> Answer | Fault:
        raise NotImplementedError


class CommandRunner(_Runner):
    """One process for each answer."""

    async def _ask(self, process: Process, case: Json) -> Answer | Fault:
        started = time.monotonic()
        output = await process.run(json.dumps(case).encode() + b"\n")
        return read_output(output, time.monotonic() - started)


class FunctionRunner(_Runner):
    """Workers are kept, so that the application is imported once by each."""

    def __init__(self, function: str, checkout: Checkout, timeout: float) -> None:
        super().__init__(python_worker(checkout.python), checkout, timeout)
        file, _, name = function.rpartition(":")
        foreign = checkout.root != checkout.workspace and f"{checkout.workspace}{os.sep}"
        self._job = {"file": file, "function": name, "foreign": foreign}

    async def _ask(self, process: Process, case: Json) -> Answer | Fault:
        started = time.monotonic()
        reply = await process.exchange(self._job | {"text": case["input"], "case": case})
        self._idle.append(process)
        if "foreign" in reply:
            file = os.path.relpath(reply["foreign"], self._checkout.workspace)
            message = (
                f"The program imported {file} from the working tree instead of its own side's "
                "checkout. Add that package's folder to PYTHONPATH."
            )
            return Fault(kind="rejected", message=message, final=True)
        if "error" in reply:
            return crash(f"it raised {reply['error']}", time.monotonic() - started)
        return read_value(reply["result"], reply["seconds"])
