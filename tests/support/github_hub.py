"""A repository on the GitHub stand-in: what people do to it, and the jobs that this starts.

with Hub(tmp_path) as hub:
    hub.push("main", {"gate.yml": ..., "prompt.md": ...})
    hub.push("topic", {"prompt.md": ...})
    number = hub.open_pull("topic")
    job = hub.pull_request(number).run()
"""

import copy
import itertools

from tests.support.github_runner import Job
from tests.support.github_server import BOT, READ_ONLY_TOKEN, REPOSITORY, TOKEN, GitHubServer
from tests.support.repo import Repo

NO_COMMIT = "0" * 40


class Hub(GitHubServer):
    def __init__(self, folder, prefix=""):
        super().__init__(Repo(folder / "origin"), prefix)
        self.origin.git("config", "maintenance.auto", "false")
        self.folder = folder
        # The workflow's secrets, which a fork's and Dependabot's own runs do not get.
        self.secrets = {}
        self._runs = itertools.count(1)

    def tip(self, branch):
        return self.origin.git("rev-parse", branch)

    def push(self, branch, files=None, start="main"):
        """Commit to a branch, which is made from `start` if it is new."""
        branches = self.origin.git("branch", "--format=%(refname:short)").split()
        if branches:
            arguments = [branch] if branch in branches else ["-b", branch, start]
            self.origin.git("checkout", "-q", *arguments)
        commit = self.origin.commit(files, f"Change {next(self._runs)}")
        for pull in self.pulls.values():
            if pull["state"] == "open" and branch in (pull["head"]["ref"], pull["base"]["ref"]):
                self._refresh(pull)
        return commit

    def open_pull(self, branch, base="main", author="author", fork=False):
        number = len(self.pulls) + 1
        owner = author if fork else REPOSITORY.split("/")[0]
        self.pulls[number] = {
            "number": number,
            "state": "open",
            "mergeable": True,
            "user": {"login": author},
            # As on GitHub, this commit stays behind when the base branch moves on.
            "base": {"ref": base, "sha": self.tip(base), "repo": {"full_name": REPOSITORY}},
            "head": {
                "ref": branch,
                "label": f"{owner}:{branch}",
                "repo": {"full_name": f"{owner}/demo"},
            },
        }
        self._refresh(self.pulls[number])
        return number

    def retarget(self, number, base):
        self.pulls[number]["base"].update(ref=base, sha=self.tip(base))
        self._refresh(self.pulls[number])

    def merge(self, number):
        pull = self.pulls[number]
        pull["state"] = "closed"
        self.origin.git("branch", "-f", pull["base"]["ref"], self._test_merge(pull))
        pull["merge_commit_sha"] = self.tip(pull["base"]["ref"])

    def head(self, number):
        return self.pulls[number]["head"]["sha"]

    def bot_comments(self, number):
        return [c["body"] for c in self.list_comments({}, number) if c["user"]["login"] == BOT]

    def _test_merge(self, pull):
        self.origin.git("checkout", "-q", "--detach", pull["base"]["ref"])
        self.origin.git("merge", "-q", "--no-ff", "-m", "Test merge", pull["head"]["ref"])
        return self.tip("HEAD")

    def _refresh(self, pull):
        pull["head"]["sha"] = self.tip(pull["head"]["ref"])
        pull["merge_commit_sha"] = self._test_merge(pull)
        self.origin.git("update-ref", f"refs/pull/{pull['number']}/merge", "HEAD")

    def job(self, event, payload, commit=None, ref="refs/heads/main", *, outsider=False, **inputs):
        """A job that is set up but not yet run. Inputs are spelt with underscores."""
        run_id = next(self._runs)
        variables = {
            "GITHUB_API_URL": self.url,
            "GITHUB_SERVER_URL": self.site,
            "GITHUB_REPOSITORY": REPOSITORY,
            "GITHUB_RUN_ID": str(run_id),
            "GITHUB_REF": ref,
            **({} if outsider else self.secrets),
        }
        inputs = {"github_token": READ_ONLY_TOKEN if outsider else TOKEN, **inputs}
        repository = {"full_name": REPOSITORY, "default_branch": "main"}
        return Job(
            self.folder / f"job-{run_id}",
            self.origin,
            event,
            {"repository": repository, **copy.deepcopy(payload)},
            commit or self.tip("main"),
            variables,
            {name.replace("_", "-"): value for name, value in inputs.items()},
        )

    def pull_request(self, number, action="synchronize", before=None, **inputs):
        pull = self.pulls[number]
        from_fork = pull["head"]["repo"]["full_name"] != REPOSITORY
        payload = {"action": action, "number": number, "pull_request": pull}
        return self.job(
            "pull_request",
            payload | ({"before": before} if before else {}),
            pull["merge_commit_sha"],
            f"refs/pull/{number}/merge",
            outsider=from_fork or pull["user"]["login"] == "dependabot[bot]",
            **inputs,
        )

    def issue_comment(self, comment, action="created", **inputs):
        issue = {"number": comment["issue"], "pull_request": {"url": "unused"}}
        payload = {"action": action, "issue": issue, "comment": comment}
        return self.job("issue_comment", payload, **inputs)

    def workflow_run(self, number, **inputs):
        head = self.pulls[number]["head"]
        run = {
            "event": "pull_request",
            "head_sha": head["sha"],
            "head_branch": head["ref"],
            "head_repository": head["repo"],
            "pull_requests": [],
        }
        return self.job("workflow_run", {"action": "completed", "workflow_run": run}, **inputs)

    def merge_group(self, number, **inputs):
        pull = self.pulls[number]
        branch, base = pull["base"]["ref"], self.tip(pull["base"]["ref"])
        tree = f"{self._test_merge(pull)}^{{tree}}"
        commit = self.origin.git("commit-tree", tree, "-p", base, "-m", f"Queued {self.now()}")
        ref = f"refs/heads/gh-readonly-queue/{branch}/pr-{number}-{base}"
        self.origin.git("update-ref", ref, commit)
        group = {
            "head_sha": commit,
            "head_ref": ref,
            "base_sha": base,
            "base_ref": f"refs/heads/{branch}",
        }
        payload = {"action": "checks_requested", "merge_group": group}
        return self.job("merge_group", payload, commit, ref, **inputs)

    def push_event(self, branch, before=NO_COMMIT, **inputs):
        ref, after = f"refs/heads/{branch}", self.tip(branch)
        payload = {"ref": ref, "before": before, "after": after, "created": before == NO_COMMIT}
        return self.job("push", payload, after, ref, **inputs)
