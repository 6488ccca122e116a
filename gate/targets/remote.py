"""A model behind an HTTP API."""

import json
from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

from gate.masking import Masker
from gate.records.answer import Fault, Request
from gate.records.target import ModelSpec
from gate.targets import anthropic_api, openai_api
from gate.targets.endpoints import Endpoint
from gate.targets.failures import blame_prompt, explain_reply, explain_silence
from gate.targets.http import Http, NoReply, Reply
from gate.targets.lane import Failure, Lane
from gate.targets.throttle import Throttle
from gate.targets.wire import Completion, Json, as_object, own_params, read_json

T = TypeVar("T")

MOST_REPLY_BYTES = 2_000_000
_MOST_BYTES_PER_VECTOR = 500_000


class RemoteModel:
    def __init__(
        self, model: ModelSpec, endpoint: Endpoint, http: Http, throttle: Throttle, masker: Masker
    ) -> None:
        self._model, self._endpoint, self._http, self._masker = model, endpoint, http, masker
        self._api = anthropic_api if model.provider == "anthropic" else openai_api
        self._name = f"{model.name} at {endpoint.host}"
        self._url = endpoint.url(self._api.PATH)
        self._headers = self._api.headers(endpoint)
        self._fields = self._api.fixed_fields(model, endpoint)
        self._lane = Lane(throttle, timeout=model.timeout)

    async def complete(self, request: Request) -> Completion | Fault:
        body = self._api.write_request(self._fields, request)
        about = request.messages[-1].content if request.messages else ""
        return await self._post(self._url, body, self._read_completion, about, MOST_REPLY_BYTES)

    async def embed(self, texts: Sequence[str]) -> tuple[list[list[float]], int] | Fault:
        """The vectors, and the tokens that they took."""
        if self._api is not openai_api:
            message = "Anthropic has no embeddings API: use provider `openai` or `local`."
            return Fault(kind="rejected", message=message, final=True)

        def read(reply: Reply) -> tuple[list[list[float]], int] | None:
            return openai_api.read_embeddings(as_object(read_json(reply.body)), len(texts))

        body = {**own_params(self._model.params), "model": self._model.name, "input": list(texts)}
        url = self._endpoint.url("/embeddings")
        return await self._post(url, body, read, tuple(texts), _MOST_BYTES_PER_VECTOR * len(texts))

    def _read_completion(self, reply: Reply) -> Completion | None:
        document = as_object(read_json(reply.body)) if reply.status == 200 else {}
        completion: Completion | None = self._api.read_completion(document)
        if completion is None or document.get("error"):
            return blame_prompt(reply, self._masker)
        completion.seconds = reply.seconds
        return completion

    async def _post(
        self, url: str, body: Json, read: Callable[[Reply], T | None], about: Hashable, most: int
    ) -> T | Fault:
        content = json.dumps(body).encode()

        async def attempt() -> T | Failure:
            reply = await self._http.send(
                url, self._headers, content, seconds=self._model.timeout, most_bytes=most
            )
            if isinstance(reply, NoReply):
                return explain_silence(reply, self._name)
            return read(reply) or explain_reply(reply, self._name, self._endpoint, self._masker)

        return await self._lane.run(attempt, about)
