"""What `gate init` sets up on GitHub's side: secrets, rulesets and code owners."""

import json
import re
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

from gate.files import write_whole
from gate.suite.config import Config

UNPUBLISHED = "OWNER/prompt-quality-gate@COMMIT"
# The Actions app on github.com. Naming it keeps any other app's check from counting.
_ACTIONS_APP_ID = 15368
_ADMIN_ROLE = 5
# GitHub reads the first of these that exists.
_OWNERS_FILES = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS")


def installed_action() -> str:
    """The very commit that this copy was installed from, where that is on github.com."""
    origin = metadata.distribution("prompt-quality-gate").read_text("direct_url.json")
    source = json.loads(origin or "{}")
    found = re.search(r"[/@]github\.com/([\w.-]+/[\w.-]+?)(\.git)?/?$", source.get("url", ""))
    commit = source.get("vcs_info", {}).get("commit_id")
    return f"{found[1]}@{commit}" if found and commit else UNPUBLISHED


def key_variables(config: Config) -> list[str]:
    names: list[str | None] = []
    for suite in config.suites.values():
        for model in filter(None, (suite.model, suite.judge, suite.embedder)):
            at_vendor = model.provider != "local" and model.base_url is None
            names.append(model.api_key_env or at_vendor * f"{model.provider.upper()}_API_KEY")
        servers = (suite.target, *suite.mcp_servers.values())
        names += [server.api_key_env for server in servers if server]
    return sorted(set(filter(None, names)))


def ruleset_patterns(branches: Iterable[str]) -> list[str]:
    """In a ruleset a final `**` stops at a slash."""
    return [f"refs/heads/{branch}{'/*' * branch.endswith('**')}" for branch in branches]


def ruleset(check: str, include: list[str], exclude: list[str]) -> dict[str, object]:
    status_checks = {
        "strict_required_status_checks_policy": True,
        "do_not_enforce_on_create": True,
        "required_status_checks": [{"context": check, "integration_id": _ACTIONS_APP_ID}],
    }
    # CODEOWNERS guards the workflows only where a code owner's review is required.
    reviews = {
        "require_code_owner_review": True,
        "required_approving_review_count": 0,
        "dismiss_stale_reviews_on_push": True,
        "require_last_push_approval": False,
        "required_review_thread_resolution": False,
    }
    return {
        "name": check,
        "target": "branch",
        "enforcement": "active",
        # For emergencies, and for a sole code owner, who cannot review their own change.
        "bypass_actors": [
            {"actor_type": "RepositoryRole", "actor_id": _ADMIN_ROLE, "bypass_mode": "pull_request"}
        ],
        "conditions": {"ref_name": {"include": include, "exclude": exclude}},
        "rules": [
            {"type": "required_status_checks", "parameters": status_checks},
            {"type": "pull_request", "parameters": reviews},
        ],
    }


def code_owners(root: Path, owner: str | None, written: list[str]) -> str | None:
    """Add the entry, noting its file in `written`; returns what is left for the user to do."""
    path = next((name for name in _OWNERS_FILES if (root / name).exists()), _OWNERS_FILES[0])
    before = (root / path).read_bytes() if (root / path).exists() else b""
    if re.search(rb"^/?\.github/(\*\*)?[ \t]+\S", before, re.M):
        return None
    step = f"In {path}, name who must review changes to the workflows: /.github/ @your-team"
    if owner is None and before:
        return step
    patterns = ["/.github/", *([] if path.startswith(".github/") else [f"/{path}"])]
    entry = "# Any workflow can write the prompt gate's check, so changes here need a review.\n"
    entry += "".join(f"{p} {owner}\n" if owner else f"# {p} @your-team\n" for p in patterns)
    write_whole(root / path, before + b"\n" * bool(before) + entry.encode())
    written.append(f"{path} (added to)" if before else path)
    return None if owner else step
