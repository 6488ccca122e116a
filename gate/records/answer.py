"""A request, and what comes back: a transcript or a fault."""

from dataclasses import dataclass
from typing import Literal

from pydantic import JsonValue

from gate.records.target import ToolSpec

# The tool that a model calls to choose a skill on a trigger case.
SKILL_TOOL = "use_skill"


@dataclass(frozen=True, slots=True, kw_only=True)
class ToolCall:
    id: str = ""
    name: str
    # The raw text where the model's arguments were not valid JSON.
    arguments: JsonValue = None
    result: str | None = None
    is_error: bool = False
    simulated: bool = False
    seconds: float = 0
    # JSON that the provider wants back with the result, such as signed reasoning.
    echo: str = ""


@dataclass(frozen=True, slots=True)
class Message:
    role: Literal["system", "user", "assistant"]
    content: str
    # On an assistant turn: the calls it made, with their results.
    tool_calls: tuple[ToolCall, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    messages: tuple[Message, ...]
    tools: tuple[ToolSpec, ...] = ()


Ending = Literal["complete", "cut_off", "refused", "too_long", "crashed", "looping"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Answer:
    """Anything that the target itself caused, a refusal or its own crash included."""

    text: str
    reasoning: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    ending: Ending = "complete"
    # Why the ending is not "complete", such as the end of a program's standard error.
    detail: str = ""
    # What a program says it retrieved; claims are held against it as well as the case's context.
    context: str = ""
    input_tokens: int = 0
    output_tokens: int = 0
    # US dollars; None where the price is unknown.
    cost: float | None = None
    seconds: float = 0
    # The model version that the provider says it served.
    served_by: str = ""
    # Names the invocation that paid for it. Only a pair from one batch is evidence.
    batch: str = ""


FaultKind = Literal[
    "provider",
    "rate_limit",
    "quota",
    "credentials",
    "unreachable",
    "rejected",
    "unknown_model",
    "judge",
    "check",
    "precondition",
    "cap",
    "stopped",
]


@dataclass(frozen=True, slots=True, kw_only=True)
class Fault:
    """Why a sample has no result. It is never a score."""

    kind: FaultKind
    message: str
    # Asking again in this run is pointless: a wrong key, a spent quota, a cap.
    final: bool = False
