"""A history that an earlier release wrote. The files in stored/ are never made anew."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

STORED = sorted((Path(__file__).parent / "stored").glob("format-*.sql"))


def as_it_was(production):
    """The config and the log that the histories were made from."""
    criteria = [{"name": "exact", "rubric": "It gives the figure."}]
    production.configure(criteria=criteria, checks=[{"not_contains": "{order}"}], suggest=True)
    production.log([80] * 10, prompt_version="old")
    production.log([90] * 10 + list(range(41, 51)))


@pytest.mark.parametrize("dump", STORED, ids=lambda path: path.stem)
def test_an_earlier_history_opens_and_carries_on(production, dump):
    as_it_was(production)
    (folder := production.repo.path / ".gate").mkdir()
    with closing(sqlite3.connect(folder / "monitor.db")) as database:
        database.executescript(dump.read_text("utf-8"))

    output = production.monitor()
    assert "Read 0 executions" in output and "acknowledged by Ada" in output
    # The webhook was down at the time.
    assert production.alerts == ["🔴 support: the score is 44.5 points under its baseline"]
    assert "+10 points against version old" in production.monitor("status")
    assert "+Be exact." in production.monitor("suggestion")
    assert json.loads(production.monitor("examples", "--limit", 1))["id"] == "e20"
    assert "Private question 21" in production.gate("add", "e21").output

    lines = production.log_file.read_text().splitlines(keepends=True)
    production.log_file.write_text("".join(reversed(lines)))
    production.log([90] * 10)
    # Only the new lines are judged, and they are held to the stored baseline.
    assert "alert 1 is closed: the scores have recovered" in production.monitor()
    assert len(production.judged) == 10
