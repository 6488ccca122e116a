"""Fetching over HTTP, as from GitHub."""

import base64
import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support.github_project import BROKEN, propose
from tests.support.github_server import TOKEN
from tests.support.repo import clean_environment

CREDENTIALS = "basic " + base64.b64encode(f"x-access-token:{TOKEN}".encode()).decode()


@pytest.fixture
def site(hub):
    """git's own HTTP backend, which wants the token in exactly one header."""

    class Backend(BaseHTTPRequestHandler):
        def do_GET(self):
            if self.headers.get_all("Authorization") != [CREDENTIALS]:
                self.send_error(400)
                return
            path, _, query = self.path.partition("?")
            request = {
                "GIT_PROJECT_ROOT": str(hub.folder),
                "GIT_HTTP_EXPORT_ALL": "1",
                "GIT_PROTOCOL": self.headers["Git-Protocol"],
                "CONTENT_TYPE": self.headers.get("Content-Type", ""),
                "REQUEST_METHOD": self.command,
                "PATH_INFO": path,
                "QUERY_STRING": query,
            }
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            reply = subprocess.check_output(
                ["git", "http-backend"], input=sent, env=clean_environment(**request)
            )
            self.wfile.write(b"HTTP/1.0 200 OK\r\n" + reply)

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Backend) as running:
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{running.server_port}"
        running.shutdown()


@pytest.mark.parametrize("persisted", [True, False])
def test_the_base_is_fetched_with_the_token(hub, site, persisted):
    job = hub.pull_request(propose(hub, {"prompt.md": BROKEN}))
    job.environment["GITHUB_SERVER_URL"] = site
    job.checkout.git("remote", "set-url", "origin", f"{site}/origin")
    if persisted:
        job.checkout.git("config", f"http.{site}/.extraheader", "AUTHORIZATION: basic left-behind")
    assert job.run().exit_code == 1, job.log
    assert CREDENTIALS not in (job.workspace / ".git/config").read_text()


def test_a_full_clone_stays_whole(hub):
    hub.push("main")
    number = propose(hub, {"prompt.md": BROKEN})
    job = hub.job("pull_request_target", {"pull_request": hub.pulls[number]})
    job.checkout.git("fetch", "-q", "--unshallow", "origin", "main")
    assert job.run().exit_code == 1
    assert job.checkout.git("rev-parse", "--is-shallow-repository") == "false"


@pytest.mark.skipif(os.geteuid() != 0, reason="Only root, as in the container, can give files away")
def test_what_root_made_goes_to_the_runners_user(hub):
    job = hub.pull_request(propose(hub, {"prompt.md": BROKEN}))
    os.chown(job.workspace, 1001, 1001)
    job.run()
    made = [
        *job.temp.rglob("*"),
        *job.workspace.glob("gate-report/*"),
        job.workspace / ".git/shallow",
    ]
    assert len(made) > 5
    assert {path.stat().st_uid for path in made} == {1001}
