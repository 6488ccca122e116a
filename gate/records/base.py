"""The base of all records.

Records made once per sample are slotted dataclasses instead, which pydantic validates when a
result is loaded: a large run holds hundreds of thousands of them.
"""

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    # Building validators on first use keeps start-up short.
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, allow_inf_nan=False)
