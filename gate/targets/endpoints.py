"""Where a model is asked, and which key goes with the request."""

import ipaddress
from collections.abc import Mapping
from dataclasses import dataclass, field
from string import Template
from urllib.parse import urlsplit

from gate.records.answer import Fault
from gate.records.target import ModelSpec

_VENDOR_URLS = {"openai": "https://api.openai.com/v1", "anthropic": "https://api.anthropic.com/v1"}
_PRIVATE_SUFFIXES = (".internal", ".local", ".localhost", ".lan", ".svc")


@dataclass(frozen=True, slots=True)
class Endpoint:
    base_url: str
    key: str = field(repr=False)
    # What to tell the user when the endpoint refuses to let us in.
    key_advice: str

    @property
    def host(self) -> str:
        """Safe to show: no password, path or query."""
        return urlsplit(self.base_url).netloc.rpartition("@")[2]

    @property
    def bearer(self) -> dict[str, str]:
        return {"authorization": f"Bearer {self.key}"} if self.key else {}

    def url(self, path: str) -> str:
        parts = urlsplit(self.base_url)
        return parts._replace(path=parts.path.rstrip("/") + path).geturl()


def base_url_of(model: ModelSpec, environ: Mapping[str, str]) -> str | None:
    """None stands for the vendor's own API."""
    if model.base_url:
        return expand(model.base_url, environ)
    return environ.get(f"{model.provider.upper()}_BASE_URL", "").strip() or None


def expand(url: str, environ: Mapping[str, str]) -> str:
    """With `$NAME` and `${NAME}` filled in. Those that are unset or empty stay as they are."""
    if "$" not in url:
        return url
    return Template(url).safe_substitute({k: v.strip() for k, v in environ.items() if v.strip()})


def own_endpoint(
    url: str, key_variable: str | None, environ: Mapping[str, str]
) -> Endpoint | Fault:
    """That of the user's application or MCP server."""
    url = expand(url, environ)
    return url_problem(url) or with_key(url, key_variable, environ)


def find_endpoint(model: ModelSpec, environ: Mapping[str, str]) -> Endpoint | Fault:
    vendor_url = _VENDOR_URLS[model.provider]
    url = base_url_of(model, environ) or vendor_url
    if problem := url_problem(url):
        return problem
    parts = urlsplit(url)
    if model.provider == "anthropic" and not parts.path.rstrip("/").endswith("/v1"):
        url = parts._replace(path=parts.path.rstrip("/") + "/v1").geturl()
    vendor_key = f"{model.provider.upper()}_API_KEY"
    if model.api_key_env:
        return with_key(url, model.api_key_env, environ)
    if parts[:2] == urlsplit(vendor_url)[:2]:
        return with_key(url, vendor_key, environ)
    # The vendor's key may stay on this machine, or go where the same environment points it.
    own = model.base_url is None or is_loopback(parts.hostname or "")
    return with_key(url, vendor_key if own and environ.get(vendor_key) else None, environ)


def with_key(url: str, variable: str | None, environ: Mapping[str, str]) -> Endpoint | Fault:
    if variable is None:
        return Endpoint(url, "", "No key was sent: name its variable in `api_key_env`.")
    key = environ.get(variable, "").strip()
    if not key:
        problem = f"There is no API key: the variable {variable} is not set, or is empty."
    elif not (key.isascii() and key.isprintable()):
        problem = f"The API key in {variable} holds a line break or a character that no key has."
    else:
        return Endpoint(url, key, f"Check the key in {variable}.")
    return Fault(kind="credentials", message=problem, final=True)


def url_problem(url: str) -> Fault | None:
    if unset := Template(url.partition("?")[0]).get_identifiers():
        message = f"The endpoint's URL needs the variable {unset[0]}, which is not set."
        return Fault(kind="unreachable", message=message, final=True)
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return None
    except ValueError:
        pass
    message = "The endpoint's URL is not valid: write it as http(s)://host[:port]/path."
    return Fault(kind="unreachable", message=message, final=True)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def is_private_host(host: str) -> bool:
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith(_PRIVATE_SUFFIXES)
