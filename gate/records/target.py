"""What produces answers: a model, the user's program, and the tools they may call."""

from typing import Literal

from pydantic import Field, JsonValue

from gate.records.base import Record

DEFAULT_TIMEOUT = 120


class Price(Record):
    """US dollars per million tokens."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)


class ModelSpec(Record):
    provider: Literal["openai", "anthropic", "local"]
    name: str
    base_url: str | None = None
    api_key_env: str | None = None
    params: dict[str, JsonValue] = Field(default_factory=dict)
    price: Price | None = None
    timeout: float = Field(default=DEFAULT_TIMEOUT, gt=0)


class ProgramSpec(Record):
    """The user's own system. Exactly one of `command`, `python` and `url` is set."""

    command: tuple[str, ...] | None = None
    python: str | None = None
    url: str | None = None
    # Where the base's deployment answers; `url` is the change's.
    baseline_url: str | None = None
    api_key_env: str | None = None
    timeout: float = Field(default=DEFAULT_TIMEOUT, gt=0)


class McpServerSpec(Record):
    """Exactly one of `command` and `url` is set."""

    command: tuple[str, ...] | None = None
    url: str | None = None
    api_key_env: str | None = None
    timeout: float = Field(default=60, gt=0)


class ToolSpec(Record):
    name: str
    description: str = ""
    parameters: dict[str, JsonValue] = Field(
        default={"type": "object", "properties": {}}, description="A JSON Schema."
    )
