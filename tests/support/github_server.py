"""A loopback stand-in for GitHub's REST API, over a real git repository.

It enforces token permissions, size limits and paging, and injects faults on request.
"""

import itertools
import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

from tests.support.github_openapi import violations

REPOSITORY = "octo/demo"
BOT = "github-actions[bot]"
TOKEN = "ghs_write0123456789abcdef"
READ_ONLY_TOKEN = "ghs_read0123456789abcdef"
LONGEST_TEXT = 65_535
MOST_ANNOTATIONS = 50
PASSING = ("success", "neutral", "skipped")

# Method, path below the repository, the permission that it needs, and the handler.
ROUTES = [
    ("GET", "/pulls", "pull-requests", "list_pulls"),
    ("GET", "/pulls/{pull_number}", "pull-requests", "get_pull"),
    ("GET", "/commits/{commit_sha}/pulls", "pull-requests", "pulls_of_commit"),
    ("GET", "/compare/{basehead}", "contents", "compare"),
    ("GET", "/collaborators/{username}/permission", "metadata", "permission"),
    ("GET", "/issues/{issue_number}/comments", "pull-requests", "list_comments"),
    ("POST", "/issues/{issue_number}/comments", "pull-requests", "create_comment"),
    ("PATCH", "/issues/comments/{comment_id}", "pull-requests", "update_comment"),
    ("GET", "/commits/{ref}/check-runs", "checks", "list_checks"),
    ("GET", "/check-runs/{check_run_id}", "checks", "get_check"),
    ("POST", "/check-runs", "checks", "create_check"),
    ("PATCH", "/check-runs/{check_run_id}", "checks", "update_check"),
]


class Refusal(Exception):
    def __init__(self, status, message, headers=None):
        self.status, self.message, self.headers = status, message, headers or {}


@dataclass
class Fault:
    """Answers matching requests with `status`; None drops the connection."""

    method: str
    pattern: str
    status: int | None = 502
    times: int = 1
    # The request takes effect all the same, as when a proxy gives up on a slow reply.
    applied: bool = False
    headers: dict = field(default_factory=dict)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def serve(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        token = self.headers.get("Authorization", "").split(" ")[-1]
        try:
            with self.server.lock:
                reply, headers = self.server.answer(
                    self.command, self.path, token, json.loads(sent) if sent else None
                )
            status = 201 if self.command == "POST" else 200
        except Refusal as refusal:
            status, reply, headers = refusal.status, {"message": refusal.message}, refusal.headers
        if status is None:
            self.close_connection = True
            return
        data = json.dumps(reply).encode()
        self.send_response(status)
        usual = {"Content-Type": "application/json", "Content-Length": len(data)}
        for name, value in (usual | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST = do_PATCH = do_PUT = do_DELETE = serve

    def log_message(self, *_):
        pass


class GitHubServer(ThreadingHTTPServer):
    """`origin` is the Repo that it hosts. `prefix` is /api/v3 for an Enterprise Server."""

    def __init__(self, origin, prefix=""):
        super().__init__(("127.0.0.1", 0), Handler)
        self.origin, self.prefix = origin, prefix
        self.site = f"http://127.0.0.1:{self.server_port}"
        self.lock = threading.RLock()
        self.pulls, self.comments, self.checks = {}, [], []
        self.roles = {"maintainer": "write", "author": "write", "owner": "admin"}
        scopes = ("metadata", "contents", "checks", "pull-requests")
        self.tokens = {
            TOKEN: dict.fromkeys(scopes, "write"),
            READ_ONLY_TOKEN: dict.fromkeys(scopes, "read"),
        }
        self.faults, self.requests, self.violations = [], [], []
        self._ids = itertools.count(1000)

    @property
    def url(self):
        return self.site + self.prefix

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
        assert not self.violations

    def now(self):
        tick = next(self._ids)
        return f"2027-01-01T{tick // 3600:02}:{tick // 60 % 60:02}:{tick % 60:02}Z"

    def latest_check(self, commit, name):
        """The one that a ruleset looks at."""
        found = [c for c in self.checks if (c["head_sha"], c["name"]) == (commit, name)]
        return found[-1] if found else None

    def allows_merge(self, commit, name):
        return (self.latest_check(commit, name) or {}).get("conclusion") in PASSING

    def post(self, number, login, body):
        comment_id, now = next(self._ids), self.now()
        comment = {
            "id": comment_id,
            "node_id": f"IC_{comment_id}",
            "edited_at": None,
            "issue": number,
            "body": body,
            "user": {"login": login, "type": "Bot" if login.endswith("[bot]") else "User"},
            "created_at": now,
            "updated_at": now,
            "html_url": f"{self.site}/{REPOSITORY}/pull/{number}#issuecomment-{comment_id}",
        }
        self.comments.append(comment)
        return comment

    def answer(self, method, target, token, body):
        url = urlsplit(target)
        path, query = url.path.removeprefix(self.prefix), dict(parse_qsl(url.query))
        self.requests.append((method, path))
        if token not in self.tokens:
            raise Refusal(401, "Bad credentials")
        if url.path == self.prefix.removesuffix("/v3") + "/graphql":
            comment = _one(self.comments, "id", body["variables"]["id"].removeprefix("IC_"))
            return {"data": {"node": {"lastEditedAt": comment["edited_at"]}}}, {}
        if not url.path.startswith(self.prefix):
            raise Refusal(404, "Not Found")
        for fault in self.faults:
            if fault.times and fault.method in (method, "*") and re.search(fault.pattern, path):
                fault.times -= 1
                if fault.applied:
                    self.route(method, path, query, token, body)
                raise Refusal(fault.status, "Injected fault", fault.headers)
        return self.route(method, path, query, token, body)

    def route(self, method, path, query, token, body):
        if path == "/user":
            raise Refusal(403, "Resource not accessible by integration")
        for verb, template, scope, handler in ROUTES:
            pattern = re.sub(r"\{\w+\}", "([^/]+)", template.replace("{basehead}", "(.+)"))
            match = re.fullmatch(f"/repos/{REPOSITORY}{pattern}", path)
            if verb == method and match:
                problems = violations(method, "/repos/{owner}/{repo}" + template, query, body)
                if problems:
                    self.violations += problems
                    raise Refusal(422, "Invalid request")
                if self.tokens[token].get(scope) not in ("write", "read" if verb == "GET" else ""):
                    raise Refusal(403, "Resource not accessible by integration")
                given = query if body is None else body
                reply = getattr(self, handler)(given, *map(unquote, match.groups()))
                return self.page(reply, path, query) if isinstance(reply, list) else (reply, {})
        self.violations.append(f"{method} {path} is not served")
        raise Refusal(404, "Not Found")

    def page(self, items, path, query):
        size, number = min(int(query.get("per_page", 30)), 100), int(query.get("page", 1))
        shown = items[(number - 1) * size : number * size]
        following = f'<{self.url}{path}?per_page={size}&page={number + 1}>; rel="next"'
        headers = {"Link": following} if number * size < len(items) else {}
        if path.endswith("/check-runs"):
            return {"total_count": len(items), "check_runs": shown}, headers
        return shown, headers

    def list_pulls(self, query):
        return [
            pull
            for pull in self.pulls.values()
            if pull["state"] == query["state"] and pull["head"]["label"] == query["head"]
        ]

    def get_pull(self, _, number):
        return _one(self.pulls.values(), "number", number)

    def pulls_of_commit(self, _, commit):
        return [
            p for p in self.pulls.values() if commit in (p["head"]["sha"], p["merge_commit_sha"])
        ]

    def compare(self, _, span):
        return {"merge_base_commit": {"sha": self.origin.git("merge-base", *span.split("..."))}}

    def permission(self, _, login):
        return {"permission": self.roles.get(login, "read")}

    def list_comments(self, _, number):
        return [comment for comment in self.comments if comment["issue"] == int(number)]

    def create_comment(self, body, number):
        self.hold_to_limit(body["body"])
        return self.post(int(number), BOT, body["body"])

    def update_comment(self, body, comment_id):
        self.hold_to_limit(body["body"])
        comment = _one(self.comments, "id", comment_id)
        now = self.now()
        comment.update(body=body["body"], updated_at=now, edited_at=now)
        return comment

    def list_checks(self, query, commit):
        name = query["check_name"]
        found = [c for c in reversed(self.checks) if (c["head_sha"], c["name"]) == (commit, name)]
        return found if query.get("filter") == "all" else found[:1]

    def get_check(self, _, check_id):
        return _one(self.checks, "id", check_id)

    def create_check(self, body):
        check_id = next(self._ids)
        check = {
            "id": check_id,
            "status": "queued",
            "conclusion": None,
            "app": {"id": 15368, "slug": "github-actions"},
            "html_url": f"{self.site}/{REPOSITORY}/runs/{check_id}",
            "output": {"title": None, "summary": None, "text": None},
            "annotations": [],
        }
        self.checks.append(self.apply(check, body))
        return check

    def update_check(self, body, check_id):
        return self.apply(_one(self.checks, "id", check_id), body)

    def apply(self, check, body):
        output = dict(body.get("output", {}))
        annotations = output.pop("annotations", [])
        self.hold_to_limit(output.get("summary", ""), output.get("text", ""))
        if len(annotations) > MOST_ANNOTATIONS or (output and {"title", "summary"} - set(output)):
            self.violations.append("a check's output is incomplete or has too many annotations")
            raise Refusal(422, "Validation Failed")
        check.update(body, output=check["output"] | output)
        check["annotations"] += annotations
        if check["conclusion"]:
            check["status"] = "completed"
        return check

    def hold_to_limit(self, *texts):
        if any(len(text.encode()) > LONGEST_TEXT for text in texts):
            self.violations.append("a text is over GitHub's size limit")
            raise Refusal(422, "Validation Failed")


def _one(items, key, value):
    for item in items:
        if item[key] == int(value):
            return item
    raise Refusal(404, "Not Found")
