"""Recognize credentials by their published shapes, with no guessing from randomness."""

import re
from functools import cache

from gate.masking import MASK

_START = r"(?<![A-Za-z0-9])"
# Each kind has a fixed piece of text, so that ordinary text never reaches a pattern.
_KINDS = (
    ("an Anthropic key", "sk-ant-", r"sk-ant-[A-Za-z0-9_-]{20,200}"),
    ("an OpenAI key", "sk-", r"sk-(?:proj|svcacct|admin|or-v1)-[A-Za-z0-9_-]{20,200}"),
    ("an OpenAI-style key", "sk-", r"sk-[A-Za-z0-9]{20,200}"),
    ("a Stripe key", "k_live_", r"[sr]k_live_[A-Za-z0-9]{16,200}"),
    ("a GitHub token", "gh", r"gh[pousr]_[A-Za-z0-9]{36,200}"),
    ("a GitHub token", "github_pat_", r"github_pat_[A-Za-z0-9_]{22,200}"),
    ("a GitLab token", "glpat-", r"glpat-[A-Za-z0-9_-]{20,200}"),
    ("an AWS access key", "AKIA", r"AKIA[A-Z0-9]{16}(?![A-Za-z0-9])"),
    ("an AWS access key", "ASIA", r"ASIA(?=[A-Z]{0,15}[0-9])[A-Z0-9]{16}(?![A-Za-z0-9])"),
    ("a Google API key", "AIza", r"AIza[A-Za-z0-9_-]{35}"),
    ("a Hugging Face token", "hf_", r"hf_[A-Za-z0-9]{30,200}"),
    ("a Slack token", "xox", r"xox[abeprs]-[0-9]{1,20}-[A-Za-z0-9-]{10,200}"),
    (
        "a Slack webhook",
        "hooks.slack.com",
        r"hooks\.slack\.com/services/T\w{6,20}/B\w{6,20}/\w{20}",
    ),
    ("a JSON Web Token", ".eyJ", r"eyJ[\w-]{8,500}\.eyJ[\w-]{8,4000}\.[\w-]{16,200}"),
    ("a private key", "PRIVATE KEY", r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"),
    ("a password in a URL", "@", r"[a-z]{2,15}://[^\s:/@]{1,64}:[^\s/@$<{*]{8,128}@[\w.-]"),
)
# What manuals print in place of a real value.
_STAND_IN = re.compile(r"x{6}|0{12}|example|your|placeholder|:password@", re.I)


def find_secret(text: str) -> str | None:
    """The kind of the first secret in `text`, never its value."""
    if MASK in text:
        return "a key of this environment"
    for kind, marker, pattern in _KINDS:
        if marker in text and any(
            not _STAND_IN.search(found[0]) for found in _compiled(pattern).finditer(text)
        ):
            return kind
    return None


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(_START + pattern, re.ASCII)
