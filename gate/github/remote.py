"""Fetch what a shallow checkout lacks, as git objects only."""

import base64
import re
from functools import cached_property

from gate.errors import InputError
from gate.suite.git import GitError, Repository

_COMMIT_ID = re.compile(r"[0-9a-f]{40}([0-9a-f]{24})?")


class Remote:
    def __init__(self, repository: Repository, server_url: str, token: str) -> None:
        self.repository = repository
        self._environment = _authorization(server_url, token) if server_url and token else {}

    def fetch(self, commit: str) -> bool:
        """Whether the commit is here afterwards."""
        if self.repository.resolve(commit):
            return True
        try:
            self._fetch(commit)
        except GitError:
            return False
        return True

    def parents(self, commit: str) -> list[str]:
        if not self.fetch(commit):
            return []
        # A shallow clone hides parents from everything but the raw object.
        header = self.repository.run("cat-file", "commit", commit).partition(b"\n\n")[0]
        return [found.decode() for found in re.findall(rb"^parent (\w+)$", header, re.M)]

    def look_up(self, ref: str) -> str | None:
        """The commit that a full ref name has on the server now."""
        listed = self._run("ls-remote", "--", "origin", ref, f"{ref}^{{}}").decode().splitlines()
        commits = {name: commit for commit, name in map(str.split, listed)}
        return commits.get(f"{ref}^{{}}") or commits.get(ref)

    def find(self, name: str) -> str:
        """The commit of a branch, tag or commit id that a user typed."""
        if _COMMIT_ID.fullmatch(name):
            return name
        for ref in (f"refs/tags/{name}", f"refs/heads/{name.removeprefix('origin/')}", name):
            if commit := self.look_up(ref):
                return commit
        if commit := self.repository.resolve(name):
            return commit
        raise InputError(
            f"The Action's input `base` is {name!r}, which the repository does not have.",
            mend="Name a branch, a tag or a full commit id.",
        )

    def merge(self, ours: str, theirs: str, common: str) -> str | None:
        """A commit with both sides' changes, on no branch and in no folder; None on a conflict."""
        self._fetch(ours, theirs, common)
        # A shallow clone does not know how the three are related, so stand-ins are merged.
        root = self._commit(f"{common}^{{tree}}")
        sides = [self._commit(f"{side}^{{tree}}", "-p", root) for side in (ours, theirs)]
        outcome = self.repository.run(
            "merge-tree", "--stdin", stdin=" ".join(sides).encode() + b"\n"
        )
        clean, tree, *_ = outcome.split(b"\0")
        return self._commit(tree.decode()) if clean == b"1" else None

    def fetch_tags(self, pattern: str) -> None:
        # A refspec takes one star and no other wildcard.
        stem = re.split(r"[*?\[]", pattern)[0]
        if self._run("ls-remote", "--tags", "--", "origin", f"refs/tags/{stem}*"):
            self._fetch(f"+refs/tags/{stem}*:refs/tags/{stem}*")

    def _commit(self, *arguments: str) -> str:
        identity = ("-c", "user.name=gate", "-c", "user.email=gate@invalid")
        return self._run(*identity, "commit-tree", "-m", "Merge", *arguments).decode().strip()

    def _fetch(self, *refspecs: str) -> None:
        quiet = (
            "--quiet",
            "--no-tags",
            "--no-auto-gc",
            "--no-write-fetch-head",
            "--no-recurse-submodules",
        )
        self._run("fetch", *quiet, *self._depth, "--", "origin", *refspecs)

    @cached_property
    def _depth(self) -> tuple[str, ...]:
        """A full clone is left whole for the steps that follow."""
        shallow = self.repository.run("rev-parse", "--is-shallow-repository").strip() == b"true"
        return ("--depth=1",) if shallow else ()

    def _run(self, *arguments: str) -> bytes:
        return self.repository.run(*arguments, env=self._environment)


def _authorization(server_url: str, token: str) -> dict[str, str]:
    """Passed in the environment, so it is in no file and on no command line."""
    basic = base64.b64encode(f"x-access-token:{token}".encode()).decode()
    key = f"http.{server_url}/.extraheader"
    return {
        "GIT_TERMINAL_PROMPT": "0",
        "GIT_CONFIG_COUNT": "2",
        # The empty value drops a header that checkout left behind; GitHub refuses two.
        "GIT_CONFIG_KEY_0": key,
        "GIT_CONFIG_VALUE_0": "",
        "GIT_CONFIG_KEY_1": key,
        "GIT_CONFIG_VALUE_1": f"AUTHORIZATION: basic {basic}",
    }
