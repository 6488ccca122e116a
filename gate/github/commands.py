"""The `/gate` commands that people post as comments."""

import re
from dataclasses import dataclass

from gate.github.payloads import Comment

_COMMAND = re.compile(r" {0,3}/gate(?:[ \t]+(\S+))?(?:[ \t]+(\S+))?(?:\s+(.*))?", re.I)
_FENCE = re.compile(r" {0,3}(```|~~~)")
LONGEST_REASON = 500


@dataclass(frozen=True, slots=True)
class Command:
    comment: Comment
    verb: str
    # A fingerprint for `accept`, a commit for `evaluate`.
    subject: str
    reason: str


def read_command(comment: Comment) -> Command | None:
    """The first line that is a command. One that is quoted or shown as code is only talk."""
    if comment.user is None or comment.user.type == "Bot":
        return None
    lines = comment.body.splitlines()
    fenced = hidden = False
    for number, line in enumerate(lines):
        fenced ^= bool(_FENCE.match(line))
        if not fenced and not hidden and (found := _COMMAND.fullmatch(line)):
            verb, subject, rest = found.groups("")
            reason = " ".join(" ".join([rest, *lines[number + 1 :]]).split())
            return Command(comment, verb.lower(), subject.lower(), reason[:LONGEST_REASON])
        if "<!--" in line or "-->" in line:
            hidden = line.rfind("<!--") > line.rfind("-->")
    return None
