"""What gate.yml may hold."""

import shlex
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from gate.records.base import Record
from gate.records.monitor import MonitorConfig
from gate.records.policy import Caps, Risk, Share, Thresholds
from gate.records.target import McpServerSpec, ModelSpec, ProgramSpec, ToolSpec
from gate.suite import limits, paths
from gate.suite.values import as_text

DEFAULT_CONFIG = "gate.yml"


def _as_texts(value: Any) -> Any:
    if isinstance(value, dict):
        return value
    items = value if isinstance(value, (list, tuple)) else [value]
    return [as_text(item) if isinstance(item, (int, float)) else item for item in items]


Texts = Annotated[
    tuple[Annotated[str, Field(min_length=1)], ...],
    BeforeValidator(_as_texts, json_schema_input_type=str | list[str]),
]


class PromptRules(Record):
    must_contain: Texts = Field(default=(), description="Phrases that the prompt must hold.")
    must_not_contain: Texts = Field(default=(), description="Phrases that it must not hold.")


class SuiteConfig(Record):
    prompt: str | None = Field(default=None, description="A file, `file#key`, or a SKILL.md.")
    template: Literal["jinja2", "format", "none"] = Field(
        default="jinja2",
        description="`format` is the {name} style; `none` sends the text as it is.",
    )
    dataset: Texts = Field(min_length=1, description="A file, a glob or a list of them.")
    model: ModelSpec | None = Field(default=None, description="The model that answers.")
    target: ProgramSpec | None = Field(default=None, description="Your program, in place of it.")
    watch: Texts | None = Field(
        default=None, description="Globs of the files that affect your program. Unset: all."
    )
    tools: tuple[ToolSpec, ...] | str = Field(
        default=(), description="Tools offered to the model, or a file that lists them."
    )
    mcp_servers: dict[str, McpServerSpec] = Field(default_factory=dict)
    vars: dict[str, Any] = Field(default_factory=dict, description="Defaults for cases' vars.")
    checks: Any = Field(default=None, description="Checks that are added to every case.")
    criteria: Any = Field(default=None, description="For every case that has none of its own.")
    red_lines: Any = Field(default=None, description="Checks that every answer must pass.")
    judge: ModelSpec | None = Field(default=None, description="The model that scores criteria.")
    embedder: ModelSpec | None = Field(default=None, description="The model for `similar`.")
    thresholds: Thresholds = Field(default_factory=Thresholds, description="0.05 is five points.")
    risk: Risk | None = Field(default=None, description="Sets floors and stricter red lines.")
    floor: Share | None = Field(default=None, description="The lowest acceptable mean score.")
    lint: PromptRules = Field(default_factory=PromptRules)

    @field_validator("target", mode="before")
    @classmethod
    def _target_command(cls, value: Any) -> Any:
        return _with_split_command(value)

    @field_validator("mcp_servers", mode="before")
    @classmethod
    def _server_commands(cls, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        return {name: _with_split_command(server) for name, server in value.items()}

    @field_validator("tools", mode="before", json_schema_input_type=list[dict[str, Any]] | str)
    @classmethod
    def _plain_tools(cls, value: Any) -> Any:
        return [plain_tool(entry) for entry in value] if isinstance(value, list) else value

    @field_validator("risk", mode="before")
    @classmethod
    def _capital_risk(cls, value: Any) -> Any:
        return value.upper() if isinstance(value, str) else value

    @model_validator(mode="after")
    def _one_way_to_answer(self) -> Self:
        if (self.model is None) == (self.target is None):
            raise ValueError(
                "A suite needs either `model` or `target`, and not both. "
                "Write, for example, `model: {provider: openai, name: gpt-5-mini}`."
            )
        if self.model and not self.prompt:
            raise ValueError("A suite with a `model` needs a `prompt`. Name the prompt's file.")
        if self.target and (self.tools or self.mcp_servers):
            raise ValueError("A `target` calls its own tools. Remove `tools` and `mcp_servers`.")
        return self

    @property
    def runs_code(self) -> bool:
        """Whether files other than the prompt's decide the answers."""
        return bool(self.target or self.watch or any(s.command for s in self.mcp_servers.values()))


def plain_tool(entry: Any) -> Any:
    """A definition in the shape of OpenAI, Anthropic or MCP, in ours."""
    if isinstance(entry, dict):
        entry = entry.get("function", entry)
    if not isinstance(entry, dict):
        return entry
    return {
        "parameters" if key in ("input_schema", "inputSchema") else key: value
        for key, value in entry.items()
        if key not in ("type", "strict")
    }


def _with_split_command(spec: Any) -> Any:
    if not isinstance(spec, dict) or spec.get("command") is None:
        return spec
    command = spec["command"]
    try:
        words = shlex.split(command) if isinstance(command, str) else command
    except ValueError:
        raise ValueError("A quote in the command is not closed. Close it.") from None
    if isinstance(command, str) and {"|", "&&", "||", ";", ">", "<"} & set(words):
        raise ValueError('A command is not run by a shell. Write it as [sh, -c, "…"].')
    if isinstance(words, list):
        words = [as_text(word) if isinstance(word, (int, float)) else word for word in words]
    return {**spec, "command": words}


class SignOff(Record):
    require_other_person: bool = Field(default=False, description="The author's does not count.")


class Config(Record):
    suites: dict[str, SuiteConfig] = Field(min_length=1, max_length=limits.SUITES)
    release_branches: Texts = Field(default=("release/**",), description="Globs of branch names.")
    enforce: bool = Field(default=True, description="false: report only.")
    anchor: str | None = Field(default=None, description="A glob of release tags, such as v*.")
    caps: Caps = Field(default_factory=Caps)
    sign_off: SignOff = Field(default_factory=SignOff)
    blame_calls: int = Field(default=400, ge=0, description="The most calls that blame may make.")
    monitor: MonitorConfig = Field(default_factory=MonitorConfig)

    def is_release(self, branch: str) -> bool:
        name = branch.removeprefix("refs/heads/")
        return any(paths.matches(pattern, name) for pattern in self.release_branches)
