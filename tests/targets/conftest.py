import pytest

from gate.targets import lane


@pytest.fixture
def short_waits(monkeypatch):
    """The same retries and breaker on a faster clock."""
    for name in ("FIRST_PAUSE", "LONGEST_PAUSE", "OUTAGE_SECONDS", "RATE_LIMIT_SECONDS"):
        monkeypatch.setattr(lane, name, getattr(lane, name) / 100)
