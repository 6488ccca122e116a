"""Run the user's check functions in processes of their own, under a time limit."""

import asyncio
import json
import os
import shutil
import signal
import sys
from collections import Counter
from contextlib import ExitStack, suppress
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gate.checks.semantic import reaches
from gate.checks.subject import Observation, Subject, Undecidable
from gate.records.check import Check
from gate.suite.check_wording import quote, shorten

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
        self._workers: dict[str, asyncio.subprocess.Process] = {}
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
            "answer": subject.answer.text,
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
            worker = self._workers.get(kind) or await self._start(kind)
            assert worker.stdin and worker.stdout
            worker.stdin.write(json.dumps(job).encode() + b"\n")
            await worker.stdin.drain()
            reply = json.loads(await worker.stdout.readline())
        except BaseException as error:
            await self._stop(kind)
            if isinstance(error, OSError | ValueError):
                raise Undecidable("its process ended, or returned over 1 MB") from error
            raise
        if "error" in reply:
            raise Undecidable(f"it raised {reply['error']}")
        return reply["result"]

    async def _start(self, kind: str) -> asyncio.subprocess.Process:
        here = Path(__file__).parent
        if kind == "python":
            # -B leaves no __pycache__ in the user's tree; -P keeps our modules out of its imports.
            command = [sys.executable, "-B", "-P", str(here / "python_worker.py")]
        elif node := shutil.which("node"):
            command = [node, str(here / "node_worker.cjs")]
        else:
            raise Undecidable("Node.js is not installed here")
        self._workers[kind] = await asyncio.create_subprocess_exec(
            *command,
            cwd=self._folder if self._folder.is_dir() else self._root,
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.DEVNULL,
            start_new_session=True,
            limit=_LONGEST_REPLY,
        )
        return self._workers[kind]

    async def _stop(self, kind: str) -> None:
        if worker := self._workers.pop(kind, None):
            with suppress(ProcessLookupError):
                os.killpg(worker.pid, signal.SIGKILL)
            await worker.communicate()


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
