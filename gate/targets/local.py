"""The `local` provider: concurrent calls are gathered into batches for one worker thread."""

import asyncio
import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from importlib.util import find_spec
from typing import TYPE_CHECKING, TypeVar

from gate.records.answer import Answer, Fault, Message, Request
from gate.records.target import ModelSpec

if TYPE_CHECKING:
    from gate.targets.local_runtime import Runtime

LARGEST_BATCH = 32
PARAMETERS = ("max_tokens", "temperature", "top_p", "top_k", "repetition_penalty", "stop")

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Job:
    model: ModelSpec
    messages: tuple[Message, ...]
    outcome: asyncio.Future[Answer | Fault]

    def shares_prompt_with(self, other: "Job") -> bool:
        return self.model == other.model and self.messages[:-1] == other.messages[:-1]


class LocalModels:
    def __init__(self) -> None:
        self._waiting: list[Job] = []
        self._worker: asyncio.Task[None] | None = None
        self._thread = ThreadPoolExecutor(max_workers=1, thread_name_prefix="local-model")
        self._closing = threading.Event()
        self._runtime: Runtime | None = None

    async def complete(self, model: ModelSpec, request: Request) -> Answer | Fault:
        if refusal := _refusal(model, request):
            return Fault(kind="rejected", message=refusal, final=True)
        job = Job(model, request.messages, asyncio.get_running_loop().create_future())
        self._waiting.append(job)
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._drain())
        return await job.outcome

    async def embed(self, model: ModelSpec, texts: Sequence[str]) -> list[list[float]] | Fault:
        return await self._in_thread(lambda runtime: runtime.embed(model, texts))

    async def aclose(self) -> None:
        self._closing.set()
        if self._worker:
            await self._worker
        self._thread.shutdown(wait=False, cancel_futures=True)

    async def _drain(self) -> None:
        while self._waiting:
            # Callers that were just answered send their next request within this pause.
            await asyncio.sleep(0.01)
            if batch := self._take_batch():
                await self._answer(batch)

    def _take_batch(self) -> list[Job]:
        """The oldest job, and others whose prompt lets them reuse its computation."""
        batch: list[Job] = []
        rest: list[Job] = []
        for job in self._waiting:
            if not job.outcome.cancelled():
                fits = not batch or (
                    len(batch) < LARGEST_BATCH and job.shares_prompt_with(batch[0])
                )
                (batch if fits else rest).append(job)
        self._waiting = rest
        return batch

    async def _answer(self, batch: list[Job]) -> None:
        chats = [job.messages for job in batch]
        outcomes = await self._in_thread(lambda runtime: runtime.complete(batch[0].model, chats))
        for index, job in enumerate(batch):
            if not job.outcome.cancelled():
                job.outcome.set_result(outcomes if isinstance(outcomes, Fault) else outcomes[index])

    async def _in_thread(self, work: Callable[["Runtime"], T | Fault]) -> T | Fault:
        return await asyncio.get_running_loop().run_in_executor(self._thread, self._run, work)

    def _run(self, work: Callable[["Runtime"], T | Fault]) -> T | Fault:
        if self._closing.is_set():
            return Fault(kind="stopped", message="The run was stopped.", final=True)
        if not (find_spec("torch") and find_spec("transformers")):
            message = (
                "The provider `local` needs PyTorch and transformers. Install the gate with its "
                "`local` extra. The Action's image has neither: there, serve the model and name "
                "it with `provider: openai` and a `base_url`."
            )
            return Fault(kind="rejected", message=message, final=True)
        # PyTorch's idle threads spin by default, which doubles the work on a shared machine.
        os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
        try:
            from gate.targets.local_runtime import Runtime

            self._runtime = self._runtime or Runtime(self._closing)
            return work(self._runtime)
        except Exception as error:  # Model code raises anything, and every job needs an outcome.
            return Fault(kind="provider", message=f"The local model failed: {error}")


def _refusal(model: ModelSpec, request: Request) -> str | None:
    if request.tools:
        return (
            "The provider `local` cannot call tools. Serve the model, with llama-server for "
            "instance, and name it with `provider: openai` and a `base_url`."
        )
    if unknown := sorted(set(model.params) - set(PARAMETERS)):
        return f"The provider `local` takes {', '.join(PARAMETERS)}; not {', '.join(unknown)}."
    return None
