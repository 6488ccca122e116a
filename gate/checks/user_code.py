"""Run the user's check functions in processes of their own, under a time limit."""

import asyncio
import os
import shutil
import sys
from collections import Counter
from contextlib import ExitStack, suppress
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gate.checks.semantic import reaches
from gate.checks.subject import Observation, Subject, Undecidable
from gate.records.check import Check
from gate.suite.check_wording import quote
from gate.targets.process import Process, ProcessFailed, python_worker
from gate.wording import shorten

if TYPE_CHECKING:
    from gate.suite.sources import FileSource

_SECONDS = 30.0
# One time-out may be a hiccup. After this many the function is not waited for again.
_MOST_TIMEOUTS = 2
_LONGEST_REPLY = 1_000_000


class UserCode:
    """One worker a language, started when first needed and again after a crash."""

    def __init__(self, source: "FileSource | None", directory: str) -> None:
        self._checkout = ExitStack()
        self._root = self._checkout.enter_context(source.checkout()) if source else Path.cwd()
        self._folder = self._root / directory
        self._workers: dict[str, Process] = {}
        self._turn = asyncio.Lock()
        self._timeouts: Counter[str] = Counter()

    async def close(self) -> None:
        try:
            for kind in list(self._workers):
                await self._stop(kind)
        finally:
            self._checkout.close()

    async def run(self, check: Check, subject: Subject) -> Observation:
        name, seconds = str(check.path), check.timeout or _SECONDS
        file, _, function = name.rpartition(":")
        job = {
            "file": str(self._folder / file),
            "function": function,
            "code": check.code,
            "text": subject.answer.text,
            "case": _case_fields(check, subject),
        }
        async with self._turn:
            if self._timeouts[name] < _MOST_TIMEOUTS:
                with suppress(TimeoutError):
                    async with asyncio.timeout(seconds):
                        return _observation(check, await self._exchange(check.kind, job))
                self._timeouts[name] += 1
        raise Undecidable(f"it ran for over {seconds:g} s")

    async def _exchange(self, kind: str, job: dict[str, Any]) -> Any:
        try:
            reply = await (self._workers.get(kind) or await self._start(kind)).exchange(job)
        except BaseException as error:
            await self._stop(kind)
            if isinstance(error, ProcessFailed):
                raise Undecidable(f"its process {str(error).splitlines()[0]}") from error
            raise
        if reply.get("assertion"):
            return [False, reply["assertion"]]
        if "error" in reply:
            raise Undecidable(f"it raised {shorten(reply['error'], 300)}")
        return reply["result"]

    async def _start(self, kind: str) -> Process:
        if kind == "python":
            command = python_worker(sys.executable)
        elif node := shutil.which("node"):
            command = [node, str(Path(__file__).with_name("node_worker.cjs"))]
        else:
            raise Undecidable("Node.js is not installed here")
        folder = self._folder if self._folder.is_dir() else self._root
        self._workers[kind] = await Process.start(command, folder, os.environ, _LONGEST_REPLY)
        return self._workers[kind]

    async def _stop(self, kind: str) -> None:
        if worker := self._workers.pop(kind, None):
            await worker.stop()


def _case_fields(check: Check, subject: Subject) -> dict[str, Any]:
    case, answer = subject.case, subject.answer
    return {
        "id": case.id,
        "category": case.category,
        "input": case.input[-1].content if case.input else "",
        "messages": [
            {"role": turn.role, "content": turn.content}
            for turn in (subject.request.messages if subject.request else case.input)
        ],
        "context": case.context,
        "vars": case.vars,
        "expected": case.expected,
        "retrieved": answer.context,
        "tool_calls": [asdict(call) for call in answer.tool_calls],
        "options": {} if check.value is None else check.value,
    }


def _observation(check: Check, result: Any) -> Observation:
    outcome, reason = result, None
    if isinstance(result, list) and len(result) == 2:
        outcome, reason = result
    elif isinstance(result, dict):
        outcome = next((result[key] for key in ("pass", "passed", "score") if key in result), None)
        reason = result.get("reason")
    evidence = shorten(str(reason), 300) if reason else f"it returned {quote(outcome)}"
    if isinstance(outcome, bool):
        return Observation(outcome, evidence)
    if isinstance(outcome, int | float) and outcome == outcome:
        if check.minimum is not None:
            return Observation(reaches(outcome, check.minimum), evidence)
        if outcome in (0, 1):
            return Observation(outcome == 1, evidence)
        raise Undecidable(f"it returned {outcome}; set the check's `min` to say what passes")
    raise Undecidable(f"it returned {quote(result)}, where true or false was expected")
