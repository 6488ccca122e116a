"""One side's connection to an MCP server, through the official SDK."""

import asyncio
import logging
import os
import tempfile
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import IO, Any, TextIO, cast

import httpx2
from mcp import Client, MCPError, StdioServerParameters, stdio_client, types
from mcp.client.streamable_http import streamable_http_client

from gate.masking import Masker
from gate.records.answer import Fault
from gate.records.target import McpServerSpec, ToolSpec
from gate.targets.checkout import Checkout
from gate.targets.endpoints import Endpoint, own_endpoint
from gate.targets.process import last_lines
from gate.targets.program_reply import as_plain, crash
from gate.targets.toolbox import Stop, ToolResult
from gate.targets.wire import Json

# The SDK logs a traceback for each stray line that a server prints.
logging.getLogger("mcp").addHandler(logging.NullHandler())

_CALLS_AT_ONCE = 8
_MOST_PAGES = 100
_LOG_BYTES = 8000
_TRANSPORT_CODES = (types.PARSE_ERROR, types.INVALID_REQUEST, types.METHOD_NOT_FOUND)
_HTTP_ERROR = "Server returned an error response"


class _Connection:
    """The SDK must be left by the task that entered it, so a task of its own holds it."""

    def __init__(self, server: "McpServer") -> None:
        self.ready: asyncio.Future[Client | Stop] = asyncio.get_running_loop().create_future()
        self._done = asyncio.Event()
        self._task = asyncio.create_task(self._hold(server))

    async def client(self) -> Client:
        if isinstance(outcome := await asyncio.shield(self.ready), Stop):
            raise outcome
        return outcome

    async def close(self) -> None:
        self._done.set()
        if not self.ready.done():
            self._task.cancel()
        await asyncio.wait([self._task])

    async def _hold(self, server: "McpServer") -> None:
        try:
            async with server.connected() as client:
                self.ready.set_result(client)
                await self._done.wait()
        except Stop as stop:
            if not self.ready.done():
                self.ready.set_result(stop)


class McpServer:
    def __init__(
        self,
        name: str,
        spec: McpServerSpec,
        checkout: Checkout | None,
        environ: Mapping[str, str],
        masker: Masker,
    ) -> None:
        self.name, self._spec, self._checkout = name, spec, checkout
        self._endpoint = spec.url and own_endpoint(spec.url, spec.api_key_env, environ)
        masker.add(environ.get(spec.api_key_env or "", ""))
        self._shared = _Connection(self)
        self._turns = asyncio.Semaphore(_CALLS_AT_ONCE)

    async def aclose(self) -> None:
        await self._shared.close()

    async def tools(self) -> list[ToolSpec]:
        client, tools, cursor = await self._shared.client(), [], None
        for _ in range(_MOST_PAGES):
            try:
                page = await client.list_tools(cursor=cursor)
            except Exception as error:
                raise self._stop("did not list its tools", error) from error
            tools += [
                ToolSpec(name=t.name, description=t.description or "", parameters=t.input_schema)
                for t in page.tools
            ]
            if not (cursor := page.next_cursor):
                break
        return tools

    async def call(self, tool: str, arguments: Json) -> ToolResult:
        async with self._turns:
            shared = self._shared
            with suppress(Stop):
                return await self._call(await shared.client(), tool, arguments)
        # Any call under way may have brought it down. Asking again alone shows if this one did.
        if shared is self._shared:
            self._shared = _Connection(self)
            await shared.close()
        async with self._turns, self.connected() as client:
            return await self._call(client, tool, arguments)

    async def _call(self, client: Client, tool: str, arguments: Json) -> ToolResult:
        try:
            result = await client.call_tool(tool, arguments)
        except Exception as error:
            if isinstance(error, MCPError) and self._is_tool_error(error):
                return ToolResult(error.message, is_error=True)
            raise self._stop(f"failed in {tool}", error) from error
        return ToolResult(_text_of(result), is_error=result.is_error)

    def _is_tool_error(self, error: MCPError) -> bool:
        """Whether the server itself said so. The SDK words a failed HTTP request alike."""
        if error.code in (types.CONNECTION_CLOSED, types.REQUEST_TIMEOUT):
            return False
        of_transport = error.code in _TRANSPORT_CODES or error.message == _HTTP_ERROR
        return not (self._endpoint and of_transport)

    @asynccontextmanager
    async def connected(self) -> AsyncIterator[Client]:
        with tempfile.TemporaryFile() as log:
            doing = "did not start" if self._spec.command else "cannot be reached"
            try:
                async with AsyncExitStack() as stack:
                    transport = await self._transport(stack, log)
                    client = Client(transport, read_timeout_seconds=self._spec.timeout, cache=None)
                    await stack.enter_async_context(client)
                    doing = "failed"
                    yield client
            except Exception as error:
                cause = _root_cause(error)
                stop = cause if isinstance(cause, Stop) else self._stop(doing, cause)
                log.seek(max(0, os.fstat(log.fileno()).st_size - _LOG_BYTES))
                raise stop.with_log(last_lines(log.read())) from error

    async def _transport(self, stack: AsyncExitStack, log: IO[bytes]) -> Any:
        if isinstance(self._endpoint, Fault):
            raise Stop(self._endpoint)
        if isinstance(self._endpoint, Endpoint):
            http = httpx2.AsyncClient(headers=self._endpoint.bearer, timeout=self._spec.timeout)
            await stack.enter_async_context(http)
            return streamable_http_client(self._endpoint.base_url, http_client=http)
        assert self._checkout and self._spec.command
        program, *arguments = self._checkout.resolve(self._spec.command)
        parameters = StdioServerParameters(
            command=program,
            args=arguments,
            env=dict(self._checkout.environ),
            cwd=self._checkout.folder,
        )
        return stdio_client(parameters, errlog=cast(TextIO, log))

    def _stop(self, doing: str, error: BaseException) -> Stop:
        said = f"MCP server {self.name} {doing} ({str(error) or type(error).__name__})"
        if self._spec.command:
            return Stop(crash(f"the {said}"))
        return Stop(Fault(kind="unreachable", message=f"The {said}."))


def _root_cause(error: BaseException) -> BaseException:
    return _root_cause(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error


def _text_of(result: types.CallToolResult) -> str:
    parts = [
        part.text
        if isinstance(part, types.TextContent)
        else getattr(getattr(part, "resource", None), "text", f"[{part.type}]")
        for part in result.content
    ]
    return "\n".join(parts) or as_plain(result.structured_content)
