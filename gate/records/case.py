"""One thing that must keep working."""

from pydantic import Field, JsonValue

from gate.records.answer import Message
from gate.records.base import Record
from gate.records.check import Check, Criterion

DEFAULT_CATEGORY = "uncategorized"
DEFAULT_MIN_SCORE = 0.7


class ToolReply(Record):
    """What a simulated tool returns when its arguments include `when`."""

    tool: str
    result: JsonValue
    when: dict[str, JsonValue] = Field(default_factory=dict)


class Case(Record):
    id: str
    input: tuple[Message, ...]
    category: str = DEFAULT_CATEGORY
    context: str | None = None
    vars: dict[str, JsonValue] = Field(default_factory=dict)
    # The reference for the judge and the report. Where it must equal the answer, `checks` says so.
    expected: str | None = None
    checks: tuple[Check, ...] = ()
    criteria: tuple[Criterion, ...] = ()
    min_score: float = DEFAULT_MIN_SCORE
    critical: bool = False
    tool_replies: tuple[ToolReply, ...] = ()
    # Set only on a skill's trigger cases.
    should_trigger: bool | None = None
    covers: tuple[str, ...] = ()
    difficulty: str | None = None
    tags: tuple[str, ...] = ()
    notes: str | None = None
    rating: float | None = None
    feedback: str | None = None
    file: str | None = None
    line: int | None = None
    # Only the change has it, and it must not dilute or offset a drop in the base's cases.
    added: bool = False
    # Only the base has it: the change deletes or edits it.
    dropped: bool = False
