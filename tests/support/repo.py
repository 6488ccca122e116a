"""A real git repository in a scratch folder, and the real `gate` command run inside it."""

import json
import os
import subprocess
import sys

import yaml

KEPT_VARIABLES = ("PATH", "HOME", "LANG", "TMPDIR")


def clean_environment(**more):
    """Nothing of the developer's keys, proxies, git config or CI reaches a test."""
    kept = {name: os.environ[name] for name in KEPT_VARIABLES if name in os.environ}
    return kept | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"} | more


class Repo:
    def __init__(self, path):
        self.path = path
        path.mkdir(parents=True, exist_ok=True)
        self.git("init", "-q", "-b", "main")

    def git(self, *arguments):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        return subprocess.run(
            ["git", *identity, *arguments],
            cwd=self.path,
            env=clean_environment(),
            check=True,
            capture_output=True,
            text=True,
        ).stdout.strip()

    def write(self, files):
        """Text and bytes as they are, None deletes, data goes in the format of its suffix."""
        for name, content in files.items():
            path = self.path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                path.unlink()
            elif isinstance(content, bytes):
                path.write_bytes(content)
            elif isinstance(content, str):
                path.write_text(content)
            elif name.endswith(".jsonl"):
                path.write_text("".join(json.dumps(row) + "\n" for row in content))
            elif name.endswith(".json"):
                path.write_text(json.dumps(content, indent=2))
            else:
                path.write_text(yaml.safe_dump(content, sort_keys=False, allow_unicode=True))

    def commit(self, files=None, message="Change"):
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def gate(self, *arguments, env=None, timeout=120):
        return subprocess.run(
            [sys.executable, "-I", "-m", "gate", *map(str, arguments)],
            cwd=self.path,
            env=clean_environment(**(env or {})),
            capture_output=True,
            text=True,
            timeout=timeout,
        )
