"""The `monitor:` block of gate.yml. Scores run from 0 to 1 here too: 0.10 is ten points."""

from typing import Literal, Self

from pydantic import Field, JsonValue, model_validator

from gate.records.base import Record
from gate.records.policy import Share
from gate.records.target import ModelSpec


class BaselineRules(Record):
    fix_at: int = Field(default=20, ge=5, description="Scores collected before it is announced.")
    sharpen_to: int = Field(default=200, le=1000, description="The most scores it takes in.")

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.sharpen_to < self.fix_at:
            raise ValueError("`sharpen_to` must be at least `fix_at`")
        return self


class DriftRules(Record):
    window: int = Field(default=30, le=200, description="How many of the latest scores count.")
    min_scores: int = Field(default=5, ge=2)
    warning: Share = 0.10
    critical: Share = 0.20
    instability: float = Field(default=2, gt=1, description="Times the baseline's deviation.")
    watch_criteria: bool = True
    noise_budget: float = Field(
        default=0.05, gt=0, le=1, description="The share of steady months that may see an alert."
    )

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.window < self.min_scores:
            raise ValueError("`window` must be at least `min_scores`")
        if self.critical < self.warning:
            raise ValueError("`critical` must be at least `warning`")
        return self


class Watch(Record):
    """How a suite is watched: set under `monitor:` for all, or under `monitor.suites` for one."""

    sample_rate: Share = 0.05
    daily_judgements: int = Field(default=20, ge=0)
    silence_days: float = Field(
        default=3, ge=0, description="A run fails once the logs were silent this long. 0: never."
    )
    criteria: JsonValue = Field(
        default=None, description="As in a case. Unset: the suite's, or else the standard five."
    )
    checks: JsonValue = Field(default=None, description="As in a case. Unset: the suite's.")
    baseline: BaselineRules = Field(default_factory=BaselineRules)
    drift: DriftRules = Field(default_factory=DriftRules)
    suggest: bool = Field(default=True, description="Propose and test a prompt patch on drift.")
    suggester: ModelSpec | None = Field(default=None, description="Unset: the suite's judge.")
    example_score: Share = 0.85
    few_shot_score: Share = 0.80


class GitHubAlerts(Record):
    repository: str | None = Field(
        default=None, pattern=r"^[\w.-]+/[\w.-]+$", description="Unset: GITHUB_REPOSITORY."
    )
    token_env: str = "GITHUB_TOKEN"
    labels: tuple[str, ...] = ()


class WebhookAlerts(Record):
    url_env: str = Field(default="GATE_WEBHOOK_URL", description="The URL is a secret.")


class EmailAlerts(Record):
    host: str
    port: int = Field(default=587, ge=1, le=65_535)
    security: Literal["starttls", "tls", "none"] = "starttls"
    sender: str
    to: str | tuple[str, ...]
    username: str | None = None
    password_env: str = "GATE_SMTP_PASSWORD"


class AlertRules(Record):
    github: GitHubAlerts | None = None
    webhook: WebhookAlerts | None = None
    email: EmailAlerts | None = None
    cooldown_hours: float = Field(default=6, ge=0, le=24 * 365)
    include_text: bool = Field(default=False, description="Quote production text in alerts.")
    link: str | None = Field(default=None, description="Where the dashboard is published.")


class MonitorConfig(Watch):
    logs: str | tuple[str, ...] = Field(default=(), description="Files, folders or globs.")
    store: str = Field(default=".gate/monitor.db", description="A SQLite file.")
    store_env: str = Field(
        default="GATE_MONITOR_STORE", description="Where set, its PostgreSQL URL is the store."
    )
    dashboard: str = ".gate/dashboard.html"
    dashboard_patches: bool = Field(
        default=False, description="Show suggested patches, which may repeat production text."
    )
    alerts: AlertRules = Field(default_factory=AlertRules)
    suites: dict[str, Watch] = Field(default_factory=dict)

    def watch(self, suite: str) -> Watch:
        shared = self.model_dump(include=set(Watch.model_fields), exclude_unset=True)
        own = self.suites.get(suite, Watch()).model_dump(exclude_unset=True)
        for block in ("baseline", "drift"):
            own[block] = shared.get(block, {}) | own.get(block, {})
        return Watch.model_validate(shared | own)
