"""Branch protection on an emulator that we did not write obeys the gate's check."""

import socket
import subprocess
import time

import httpx
import pytest
import yaml

from testbed.places import TOOLS
from tests.support.github_hub import Hub
from tests.support.github_project import BROKEN, CHECK, HARMLESS, RELEASE_CHECK, propose, seed

TOKEN = "emulator-token"
SEED = {
    "tokens": {TOKEN: {"login": "octo", "scopes": ["repo"]}},
    "github": {
        "users": [{"login": "octo"}],
        "repos": [{"owner": "octo", "name": "demo", "auto_init": True}],
    },
}


@pytest.fixture
def emulator(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    (tmp_path / "seed.yaml").write_text(yaml.safe_dump(SEED))
    program = [TOOLS / "conda/bin/node", TOOLS / "node_modules/emulate/dist/index.js", "start"]
    options = f"--service github --port {port} --seed seed.yaml --base-url {url}".split()
    headers = {"Authorization": f"Bearer {TOKEN}"}
    with (
        subprocess.Popen([*program, *options], cwd=tmp_path) as process,
        httpx.Client(base_url=f"{url}/repos/octo/demo", headers=headers, trust_env=False) as client,
    ):
        try:
            wait_for(client)
            yield client
        finally:
            process.terminate()


def wait_for(client):
    for _ in range(300):
        try:
            return client.get("/branches")
        except httpx.ConnectError:
            time.sleep(0.1)
    pytest.fail("The emulator did not start.")


class Mirror:
    """The emulator serves no git, so each commit is made on it again, with the same id."""

    def __init__(self, hub, emulator):
        self.hub, self.emulator = hub, emulator

    def send(self, method, path, **body):
        return self.emulator.request(method, path, json=body).raise_for_status().json()

    def branch(self, name):
        git = self.hub.origin.git
        for commit in git("rev-list", "--reverse", name).split():
            files = [
                {
                    "path": path,
                    "type": "blob",
                    "mode": "100644",
                    "content": git("show", f"{commit}:{path}") + "\n",
                }
                for path in git("ls-tree", "-r", "--name-only", commit).split()
            ]
            tree = self.send("POST", "/git/trees", tree=files)["sha"]
            details = git("show", "-s", "--format=%s%n%aI%n%cI%n%P", commit).splitlines()
            message, authored, committed, *parents = details
            person = {"name": "Test", "email": "test@example.com"}
            made = self.send(
                "POST",
                "/git/commits",
                tree=tree,
                message=message + "\n",
                parents=parents,
                author=person | {"date": authored},
                committer=person | {"date": committed},
            )
            assert made["sha"] == commit
        if self.emulator.get(f"/branches/{name}").is_success:
            self.send("PATCH", f"/git/refs/heads/{name}", sha=commit, force=True)
        else:
            self.send("POST", "/git/refs", ref=f"refs/heads/{name}", sha=commit)

    def protected_pull(self, base, check):
        self.branch(base)
        required = {"strict": False, "contexts": [check]}
        self.send("PUT", f"/branches/{base}/protection", required_status_checks=required)
        self.open_pull(base)

    def open_pull(self, base):
        self.branch("topic-1")
        self.number = self.send("POST", "/pulls", title="Reword", head="topic-1", base=base)[
            "number"
        ]

    def run(self, job):
        site = str(self.emulator.base_url).removesuffix("/repos/octo/demo/")
        job.environment |= {"GITHUB_API_URL": site, "INPUT_GITHUB-TOKEN": TOKEN}
        job.finish(job.start())
        assert "::warning" not in job.log, job.log
        return job.exit_code

    def merges(self):
        reply = self.emulator.put(f"/pulls/{self.number}/merge", json={})
        assert reply.is_success or "Required status checks" in reply.text
        return reply.is_success

    def comments(self):
        return [
            each["body"] for each in self.emulator.get(f"/issues/{self.number}/comments").json()
        ]


@pytest.fixture
def hub(tmp_path, server):
    with Hub(tmp_path) as running:
        seed(running, server)
        yield running
        assert running.requests == []


def test_a_merge_is_blocked_until_the_prompt_is_mended(hub, emulator):
    mirror, number = Mirror(hub, emulator), propose(hub, {"prompt.md": BROKEN})
    mirror.protected_pull("main", CHECK)
    assert not mirror.merges()
    assert mirror.run(hub.pull_request(number, "opened")) == 1
    assert not mirror.merges()

    # The emulator's pull requests do not follow a push, so the mended branch gets a new one.
    mirror.send("PATCH", "/pulls/1", state="closed")
    hub.push("topic-1", {"prompt.md": HARMLESS})
    mirror.open_pull("main")
    assert not mirror.merges()
    assert mirror.run(hub.pull_request(hub.open_pull("topic-1"), "opened")) == 0
    (comment,) = mirror.comments()
    assert "PASS" in comment
    assert mirror.merges()


def test_a_release_is_blocked_until_it_is_signed_off(hub, emulator):
    mirror, number = Mirror(hub, emulator), propose(hub, {"prompt.md": BROKEN}, "release/1")
    mirror.protected_pull("release/1", RELEASE_CHECK)
    job = hub.pull_request(number, "opened")
    assert mirror.run(job) == 1
    assert not mirror.merges()

    line = f"/gate accept {job.outputs['fingerprint']} Refunds move to another prompt in May"
    comment = mirror.send("POST", "/issues/1/comments", body=line)
    assert mirror.run(hub.issue_comment(comment | {"issue": number})) == 0
    assert "signed off" in mirror.comments()[0]
    assert mirror.merges()
