"""The same behaviour on SQLite and on a real PostgreSQL server."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import create_engine

from gate.monitor.store import queue
from gate.monitor.store.schema import about, executions
from gate.monitor.times import DAY
from tests.support.postgres import PASSWORD


@pytest.fixture(params=["sqlite", "postgres"])
def execute(request, production):
    """Points the monitor at a store, and runs statements on it."""
    url = f"sqlite:///{production.repo.path}/.gate/monitor.db"
    if request.param == "postgres":
        url = production.env["GATE_MONITOR_STORE"] = request.getfixturevalue(
            "postgres"
        ).new_database()
    engine = create_engine(url.replace("postgresql:", "postgresql+psycopg:"))

    def run(statement):
        with engine.begin() as connection:
            connection.execute(statement)

    yield run
    engine.dispose()


def test_concurrent_workers_keep_the_cap_and_raise_one_alert(production, execute):
    production.configure(daily_judgements=15)
    production.log([90] * 49, every=DAY // 50)
    production.wait(hours=1)
    production.log([50] * 45, every=DAY // 50)
    production.wait(days=1)

    def work(_):
        return production.repo.gate("monitor", "--as-of", production.now, env=production.env)

    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(work, range(3)))
    assert [result.stderr for result in results] == [""] * 3
    assert len(production.judged) == len({call.user for call in production.judged}) == 30
    # A worker may see the drift while it is still a warning; no severity is told twice.
    assert [text[0] for text in production.alerts] in (["🔴"], ["🟠", "🔴"])
    assert sum("the baseline is" in text for text in production.posts) == 1
    assert "Alert 2" not in production.monitor(expect=1)


def test_a_dead_workers_share_is_taken_over_once_its_lease_ends(production, execute):
    production.log([90] * 3, id="odd \0'; --")
    production.monitor()
    ends = time.time() + 0.6
    execute(executions.update().values(stage="chosen", leased_until=ends))
    asked_at = []
    production.server.reply = lambda call: asked_at.append(time.time()) or production.reply(call)
    assert "scored 3" in production.monitor()
    assert min(asked_at) > ends


def test_every_command_works_and_a_newer_store_is_refused(production, execute):
    production.drift()
    production.monitor(expect=1)
    assert "acknowledged by Ada" in production.monitor("ack", 1, "--by", "Ada")
    assert len(production.monitor("examples").splitlines()) == 10
    assert "the baseline is 70.0" in production.monitor("recompute")
    assert production.gate("add", "e15").exit_code == 0
    execute(about.update().values(version=2))
    assert "has format 2, and this release reads up to 1" in production.monitor(expect=2)


def test_nothing_is_dropped_while_the_store_is_down(production, postgres, monkeypatch):
    monkeypatch.setattr(queue, "LEASE_SECONDS", 1)
    production.env["GATE_MONITOR_STORE"] = postgres.new_database()
    production.log([90] * 10)
    production.monitor()
    production.log([50] * 30)

    def fail_midway(call):
        if "Private question 20\n" in call.user:
            postgres.stop()
        return production.reply(call)

    production.server.reply = fail_midway
    try:
        outputs = [production.monitor(expect=3) for _ in range(2)]
    finally:
        production.server.reply = production.reply
        postgres.start()
    assert all("Nothing is lost" in output and PASSWORD not in output for output in outputs)
    production.wait(hours=1)
    production.monitor(expect=1)
    assert len({call.user for call in production.judged}) == 40
    assert len(production.alerts) == 1


@pytest.mark.parametrize(
    ("url", "code", "cause"),
    [
        ("postgres://gate:wrong-hunter@127.0.0.1:{port}/postgres", 3, "authentication failed"),
        ("postgresql://gate:a@hunter@127.0.0.1:{port}/postgres", 2, "%40"),
        ("mysql://gate:hunter@127.0.0.1:{port}/postgres", 2, "neither a file nor"),
        ("host=127.0.0.1 password=hunter", 2, "neither a file nor"),
        ("", 2, "GATE_MONITOR_STORE is empty"),
        ("prompt.md", 3, "not a database"),
    ],
)
def test_a_wrong_store_is_explained_without_its_password(production, postgres, url, code, cause):
    production.env["GATE_MONITOR_STORE"] = url.format(port=postgres.port)
    output = production.monitor(expect=code)
    assert cause in output and "hunter" not in output
