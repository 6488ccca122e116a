"""Requests to GitHub's REST API, with bounded retries that never create anything twice."""

from collections.abc import Callable, Iterator, Mapping
from time import monotonic, sleep, time
from typing import TYPE_CHECKING, Any, TypeVar

from gate.errors import GateError

if TYPE_CHECKING:
    from github import Github

T = TypeVar("T")

PAGE_SIZE = 100
ATTEMPTS = 4
FIRST_BACKOFF = 0.25
# Seconds that one run waits for GitHub in all; after that each request gets one attempt.
PATIENCE = 130.0
_SECONDARY_LIMIT_WAIT = 60.0


class GitHubError(GateError):
    """`wait` is set where trying again later may help."""

    def __init__(self, message: str, *, status: int | None = None, wait: float | None = None):
        super().__init__(message)
        self.status, self.wait = status, wait


def connect(environ: Mapping[str, str], token: str) -> "Github":
    """A client for github.com, or for the Enterprise Server in GITHUB_API_URL. It never retries."""
    from github import Auth, Consts, Github

    return Github(
        auth=Auth.Token(token) if token else None,
        base_url=(environ.get("GITHUB_API_URL") or Consts.DEFAULT_BASE_URL).rstrip("/"),
        # PyGithub's own retry resends a POST after a 502, which posts a comment twice.
        retry=None,
        lazy=True,
        per_page=PAGE_SIZE,
        seconds_between_requests=None,
        seconds_between_writes=None,
    )


class Rest:
    def __init__(self, client: "Github") -> None:
        self._requester = client.requester
        self.patience = PATIENCE

    def get(self, path: str, **query: object) -> Any:
        return self._persist(lambda: self._send("GET", path, query=query)[1])

    def pages(self, path: str, *, key: str | None = None, **query: object) -> Iterator[Any]:
        """The items of every page; `key` names the list where a page is an object."""
        number = 0

        def read() -> tuple[Mapping[str, str], Any]:
            return self._send("GET", path, query={**query, "per_page": PAGE_SIZE, "page": number})

        while True:
            number += 1
            headers, page = self._persist(read)
            yield from page[key] if key else page
            if 'rel="next"' not in headers.get("link", ""):
                return

    def graphql(self, query: str, **variables: object) -> Any:
        body = {"query": query, "variables": variables}
        return self._persist(lambda: self._send("POST", self._requester.graphql_url, body=body)[1])

    def patch(self, path: str, body: Mapping[str, object]) -> Any:
        return self._persist(lambda: self._send("PATCH", path, body=body)[1])

    def create(self, path: str, body: Mapping[str, object], find: Callable[[], Any]) -> Any:
        """A POST that failed may have taken effect, so `find` looks for it before another."""
        unsure = False

        def attempt() -> Any:
            nonlocal unsure
            if unsure and (found := find()):
                return found
            try:
                return self._send("POST", path, body=body)[1]
            except GitHubError as error:
                unsure = unsure or error.status is None or error.status >= 500
                raise

        return self._persist(attempt)

    def _persist(self, attempt: Callable[[], T]) -> T:
        for earlier in range(ATTEMPTS - 1):
            started = monotonic()
            try:
                return attempt()
            except GitHubError as error:
                if error.wait is None:
                    raise
                self.patience -= monotonic() - started
                wait = max(error.wait, FIRST_BACKOFF * 3**earlier)
                if wait > self.patience:
                    raise
                self.patience -= wait
                sleep(wait)
        return attempt()

    def _send(
        self,
        verb: str,
        path: str,
        *,
        query: dict[str, object] | None = None,
        body: Mapping[str, object] | None = None,
    ) -> tuple[Mapping[str, str], Any]:
        from github import GithubException

        try:
            return self._requester.requestJsonAndCheck(verb, path, query or None, input=body)
        except GithubException as error:
            said = str(error.data.get("message", "")) if isinstance(error.data, dict) else ""
            raise GitHubError(
                f"GitHub answered {error.status} to {verb} {path}. {said[:200]}".strip(),
                status=error.status,
                wait=_wait(error.status, error.headers or {}, said),
            ) from error
        except (OSError, ValueError) as error:
            raise GitHubError(
                f"GitHub did not answer {verb} {path} ({type(error).__name__}).", wait=0
            ) from error


def _wait(status: int, headers: Mapping[str, str], message: str) -> float | None:
    if status not in (403, 429):
        return 0 if status >= 500 else None
    if headers.get("retry-after", "").isdecimal():
        return float(headers["retry-after"])
    reset = headers.get("x-ratelimit-reset", "")
    if headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
        return int(reset) - time()
    return _SECONDARY_LIMIT_WAIT if status == 429 or "rate limit" in message.lower() else None
