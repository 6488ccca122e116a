"""The models of one run, each connected when it is first asked."""

from collections.abc import Mapping, Sequence
from contextlib import AsyncExitStack
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from gate.digest import digest
from gate.masking import Masker
from gate.records.answer import Answer, Fault, Request
from gate.records.target import ModelSpec
from gate.run.prices import price_of
from gate.targets.endpoints import base_url_of, find_endpoint
from gate.targets.throttle import Throttle
from gate.targets.wire import split_reasoning

if TYPE_CHECKING:
    from gate.targets.http import Http
    from gate.targets.local import LocalModels
    from gate.targets.remote import RemoteModel


class Models:
    def __init__(self, environ: Mapping[str, str], masker: Masker, concurrency: int | None) -> None:
        self._environ, self._masker = environ, masker
        self._fixed_throttle = Throttle(concurrency) if concurrency else None
        self._throttles: dict[tuple[str, str], Throttle] = {}
        self._remotes: dict[tuple[object, ...], RemoteModel | Fault] = {}
        # Holding the spec keeps its id from being reused.
        self._identities: dict[int, tuple[ModelSpec, str]] = {}
        self._closing = AsyncExitStack()

    def identify(self, model: ModelSpec) -> str:
        if id(model) not in self._identities:
            url = (base_url_of(model, self._environ) or "").rstrip("/")
            identity = digest(model.provider, model.name, url, model.params)
            self._identities[id(model)] = model, identity
        return self._identities[id(model)][1]

    async def complete(self, model: ModelSpec, request: Request) -> Answer | Fault:
        if model.provider == "local":
            answer = await self._local.complete(model, request)
            if isinstance(answer, Fault):
                return answer
            text, reasoning = split_reasoning(answer.text)
            return replace(answer, text=text, reasoning=reasoning)
        remote = self._remote(model)
        turn = remote if isinstance(remote, Fault) else await remote.complete(request)
        if isinstance(turn, Fault):
            return turn
        cost = price_of(
            model,
            turn.input_tokens,
            turn.output_tokens,
            cache_read_tokens=turn.cache_read_tokens,
            cache_write_tokens=turn.cache_write_tokens,
        )
        # A server that reports no usage has not answered for free.
        unmetered = turn.text and not (turn.input_tokens or turn.output_tokens)
        return Answer(
            text=turn.text,
            reasoning=turn.reasoning,
            tool_calls=turn.tool_calls,
            ending=turn.ending,
            detail=turn.detail,
            input_tokens=turn.input_tokens,
            output_tokens=turn.output_tokens,
            cost=None if unmetered and price_of(model, 1, 1) else cost,
            # Unrounded: equal answers are taken for one call that both sides shared.
            seconds=turn.seconds,
            served_by=turn.served_by,
        )

    async def embed(
        self, model: ModelSpec, texts: Sequence[str]
    ) -> tuple[list[list[float]], int] | Fault:
        """The vectors, and the tokens that they took."""
        if model.provider == "local":
            vectors = await self._local.embed(model, texts)
            return vectors if isinstance(vectors, Fault) else (vectors, 0)
        remote = self._remote(model)
        return remote if isinstance(remote, Fault) else await remote.embed(texts)

    async def aclose(self) -> None:
        await self._closing.aclose()

    def _remote(self, model: ModelSpec) -> "RemoteModel | Fault":
        key = self.identify(model), model.api_key_env, model.timeout
        if key not in self._remotes:
            self._remotes[key] = self._connect(model)
        return self._remotes[key]

    def _connect(self, model: ModelSpec) -> "RemoteModel | Fault":
        from gate.targets.remote import RemoteModel

        endpoint = find_endpoint(model, self._environ)
        if isinstance(endpoint, Fault):
            return endpoint
        self._masker.add(endpoint.key)
        throttle = self._fixed_throttle or self._throttles.setdefault(
            (endpoint.host, model.name), Throttle()
        )
        return RemoteModel(model, endpoint, self._http, throttle, self._masker)

    @cached_property
    def _http(self) -> "Http":
        from gate.targets.http import Http

        http = Http(self._environ)
        self._closing.push_async_callback(http.aclose)
        return http

    @cached_property
    def _local(self) -> "LocalModels":
        from gate.targets.local import LocalModels

        local = LocalModels()
        self._closing.push_async_callback(local.aclose)
        return local
