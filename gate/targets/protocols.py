"""What targets and judges are handed, and what a target offers."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Protocol

from gate.masking import Masker
from gate.records.answer import Answer, Fault, Request
from gate.records.case import Case
from gate.records.target import ModelSpec

Produce = Callable[[], Awaitable[Answer | Fault]]


class Caller(Protocol):
    """The one way to a model, with its cache, retries and caps.

    `label` tells the repeats of one request apart: the same request and label is paid for once.
    `account` names who is charged in the report.
    """

    masker: Masker

    async def call(
        self,
        model: ModelSpec,
        request: Request,
        *,
        label: str,
        account: str,
        usable: Callable[[Answer], bool] | None = None,
    ) -> Answer | Fault:
        """An answer that `usable` refuses is returned, but not cached."""

    async def remember(
        self, program: str, key: str, produce: Produce, *, account: str
    ) -> Answer | Fault:
        """Cache and count a program's answer. The two digests cover all that can change it."""

    async def remember_transcript(
        self, program: str, key: str, produce: Produce, *, account: str
    ) -> Answer | Fault:
        """Cache an answer put together from `call`s, which have been counted already."""

    def identify(self, model: ModelSpec) -> str:
        """A digest of all about a model that can change its answers, its endpoint included."""

    async def embed(
        self, model: ModelSpec, texts: Sequence[str], *, account: str
    ) -> list[list[float]] | Fault: ...


class Target(Protocol):
    async def answer(self, case: Case, request: Request, *, label: str) -> Answer | Fault: ...
