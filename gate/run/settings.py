"""How a run may call models."""

from dataclasses import dataclass, field
from pathlib import Path

from gate.records.policy import Caps


@dataclass(frozen=True)
class CallSettings:
    # None keeps answers in memory only.
    cache_file: Path | None = None
    # None finds each endpoint's limit.
    concurrency: int | None = None
    caps: Caps = field(default_factory=Caps)
