"""Ask the user's application over HTTP."""

import json
from collections.abc import Mapping

from gate.masking import Masker
from gate.records.answer import Answer, Fault
from gate.records.target import ProgramSpec
from gate.targets.endpoints import Endpoint, expand, own_endpoint
from gate.targets.failures import explain_reply, explain_silence
from gate.targets.http import Http, NoReply
from gate.targets.lane import Failure, Lane
from gate.targets.process import last_lines
from gate.targets.program_reply import MOST_REPLY_BYTES, crash, read_output
from gate.targets.throttle import Throttle
from gate.targets.wire import Json

# The application's own doing. Other errors come from what stands before it, or from a setting.
_CRASHES = (400, 413, 422, 500)


class ServiceRunner:
    def __init__(self, spec: ProgramSpec, environ: Mapping[str, str], masker: Masker) -> None:
        self._timeout, self._masker = spec.timeout, masker
        self._endpoint = _endpoint_of(spec, environ)
        self._http, self._lane = Http(environ), Lane(Throttle(), timeout=spec.timeout)
        if isinstance(self._endpoint, Endpoint):
            masker.add(self._endpoint.key)

    async def ask(self, case: Json) -> Answer | Fault:
        if isinstance(endpoint := self._endpoint, Fault):
            return endpoint
        body = json.dumps(case).encode()
        return await self._lane.run(lambda: self._attempt(endpoint, body), case["id"])

    async def aclose(self) -> None:
        await self._http.aclose()

    async def _attempt(self, endpoint: Endpoint, body: bytes) -> Answer | Fault | Failure:
        name = f"The application at {endpoint.host}"
        reply = await self._http.send(
            endpoint.base_url,
            endpoint.bearer,
            body,
            seconds=self._timeout,
            most_bytes=MOST_REPLY_BYTES,
        )
        if isinstance(reply, NoReply):
            return explain_silence(reply, name)
        if 200 <= reply.status < 300:
            return read_output(reply.body, reply.seconds)
        if reply.status in _CRASHES:
            said = f"it answered HTTP {reply.status}\n{last_lines(reply.body)}"
            return crash(said.strip(), reply.seconds)
        return explain_reply(reply, name, endpoint, self._masker)


def _endpoint_of(spec: ProgramSpec, environ: Mapping[str, str]) -> Endpoint | Fault:
    url, other = spec.url or "", spec.baseline_url or ""
    if url != other and expand(url, environ) == expand(other, environ):
        message = "`url` and `baseline_url` lead to the same deployment, so nothing is compared."
        return Fault(kind="rejected", message=message, final=True)
    return own_endpoint(url, spec.api_key_env, environ)
