"""The rules that a suite is judged by."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from gate.records.base import Record
from gate.records.check import Check
from gate.records.target import ModelSpec


def _no_flag_or_percentage(value: object) -> object:
    if isinstance(value, bool) or (isinstance(value, str) and value.endswith("%")):
        raise ValueError("Write it from 0 to 1: 0.05 is five points.")
    return value


Share = Annotated[float, Field(ge=0, le=1), BeforeValidator(_no_flag_or_percentage)]
Risk = Literal["S", "A", "B"]
Mode = Literal["quick", "standard", "full"]
FULL_RUNS: dict[Mode, int] = {"quick": 2, "standard": 3, "full": 5}


class Thresholds(Record):
    overall: Share = 0.02
    category: Share = 0.05
    categories: dict[str, Share] = Field(default_factory=dict)
    evidence: Literal["within_cases", "across_cases"] = "within_cases"

    def of(self, category: str) -> float:
        return self.categories.get(category, self.category)


class Policy(Record):
    thresholds: Thresholds = Field(default_factory=Thresholds)
    risk: Risk | None = None
    floor: Share | None = None
    red_lines: tuple[Check, ...] = ()
    judge: ModelSpec | None = None
    embedder: ModelSpec | None = None


class Caps(Record):
    """The most that one run may spend."""

    calls: int | None = Field(default=None, ge=0)
    cost: float | None = Field(default=None, ge=0, description="US dollars.")
    seconds: float | None = Field(default=None, gt=0)
