"""Which part of a change did the harm."""

from typing import Literal

from gate.records.base import Record


class Edit(Record):
    """One part of a change: some lines of a file, the model, or one of its parameters."""

    # Such as "prompts/support.md:12" or "params.temperature".
    label: str
    file: str
    # Lines of the candidate's file; for a deletion, the line that now stands there.
    first_line: int
    last_line: int
    removed: tuple[str, ...] = ()
    added: tuple[str, ...] = ()


class Cause(Record):
    """Edits that harm; more than one where they only harm together."""

    edits: tuple[Edit, ...]
    case_ids: tuple[str, ...]


class Blame(Record):
    outcome: Literal["found", "cannot_tell"]
    # One plain sentence, such as: Reverting these lines brings refunds from 55% back to 90%.
    message: str
    causes: tuple[Cause, ...] = ()
    # A unified diff that reverts the causes, for `git apply`.
    patch: str = ""
    parts: int
    calls: int
