"""One HTTP exchange, bounded in time and size. It follows no redirect."""

import asyncio
import functools
import ssl
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal
from urllib.parse import urlsplit
from urllib.request import proxy_bypass_environment  # type: ignore[attr-defined]

import aiohttp
import httpx
from httpx_aiohttp import AiohttpTransport

from gate.targets.endpoints import is_loopback

CONNECT_SECONDS = 8
_HEADERS = {
    "content-type": "application/json",
    "accept": "application/json",
    # Uncompressed, a body is no larger than it looks.
    "accept-encoding": "identity",
    "user-agent": "prompt-quality-gate",
}
_TIMEOUTS = {"timeout": {"connect": CONNECT_SECONDS}}


@dataclass(frozen=True, slots=True)
class Reply:
    status: int
    headers: Mapping[str, str]
    body: bytes
    seconds: float


@dataclass(frozen=True, slots=True)
class NoReply:
    cause: Literal["unreachable", "dropped", "timeout", "too_big"]
    detail: str


class Http:
    def __init__(self, environ: Mapping[str, str]) -> None:
        self._environ = environ
        self._routes: dict[str, tuple[httpx.URL, AiohttpTransport]] = {}

    async def send(
        self,
        url: str,
        headers: Mapping[str, str],
        body: bytes | None,
        *,
        seconds: float,
        most_bytes: int,
    ) -> Reply | NoReply:
        """POST `body`, or GET where it is None. `seconds` bounds the whole exchange."""
        try:
            address, transport = self._routes.get(url) or self._route(url)
        except (OSError, ValueError, httpx.InvalidURL) as error:
            return NoReply("unreachable", f"the URL, proxy or CA setting is unusable ({error})")
        request = httpx.Request(
            "GET" if body is None else "POST",
            address,
            headers={**_HEADERS, **headers},
            content=body,
            extensions=_TIMEOUTS,
        )
        try:
            async with asyncio.timeout(seconds):
                return await _exchange(transport, request, most_bytes)
        except TimeoutError:
            return NoReply("timeout", f"no complete reply within {seconds:g} seconds")
        except (httpx.TransportError, aiohttp.ClientError, OSError, ValueError) as error:
            return _describe(error.__cause__ or error)

    async def aclose(self) -> None:
        for _, transport in self._routes.values():
            await transport.aclose()

    def _route(self, url: str) -> tuple[httpx.URL, AiohttpTransport]:
        proxy = self._proxy_for(url)
        secure = url.startswith("https") or (proxy or "").startswith("https")
        transport = AiohttpTransport(
            # Loading certificates takes as long as fifty calls, and plain HTTP needs none.
            verify=self._certificates if secure else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
            limits=httpx.Limits(max_connections=None),
            proxy=httpx.Proxy(proxy) if proxy else None,
        )
        self._routes[url] = httpx.URL(url), transport
        return self._routes[url]

    def _proxy_for(self, url: str) -> str | None:
        parts = urlsplit(url)
        exempt = {"no": self._setting("no_proxy")}
        host = parts.netloc.rpartition("@")[2]
        if is_loopback(parts.hostname or "") or proxy_bypass_environment(host, exempt):
            return None
        proxy = self._setting(f"{parts.scheme}_proxy") or self._setting("all_proxy")
        return (proxy if "://" in proxy else f"http://{proxy}") if proxy else None

    def _setting(self, name: str) -> str:
        return self._environ.get(name) or self._environ.get(name.upper(), "")

    @functools.cached_property
    def _certificates(self) -> ssl.SSLContext:
        file = self._environ.get("SSL_CERT_FILE") or self._environ.get("REQUESTS_CA_BUNDLE")
        folder = self._environ.get("SSL_CERT_DIR")
        if file or folder:
            return ssl.create_default_context(cafile=file or None, capath=folder or None)
        return httpx.create_ssl_context(trust_env=False)


async def _exchange(
    transport: AiohttpTransport, request: httpx.Request, most_bytes: int
) -> Reply | NoReply:
    started = time.monotonic()
    response = await transport.handle_async_request(request)
    assert isinstance(response.stream, httpx.AsyncByteStream)
    body = bytearray()
    try:
        async for chunk in response.stream:
            body += chunk
            if len(body) > most_bytes:
                return NoReply("too_big", f"the reply is over {most_bytes / 1e6:g} MB")
    finally:
        await response.stream.aclose()
    return Reply(response.status_code, response.headers, bytes(body), time.monotonic() - started)


def _describe(error: BaseException) -> NoReply:
    if isinstance(error, aiohttp.ConnectionTimeoutError):
        return NoReply("unreachable", f"no connection within {CONNECT_SECONDS} seconds")
    if isinstance(error, aiohttp.ClientHttpProxyError):
        return NoReply("unreachable", f"the proxy answered HTTP {error.status}")
    if isinstance(error, aiohttp.ClientConnectorError):
        refused = isinstance(error.os_error, ConnectionRefusedError)
        reason = "connection refused" if refused else str(error.os_error)
        by_proxy = isinstance(error, aiohttp.ClientProxyConnectionError)
        return NoReply("unreachable", f"{reason} (the proxy)" if by_proxy else reason)
    return NoReply("dropped", "the connection ended before a whole reply came")
