import random
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from gate.run.cache import LIFETIME_SECONDS
from tests.support import routing
from tests.support.calling import ask, ask_all, in_turn
from tests.support.model_server import ModelServer, Raw


@pytest.fixture
def file(tmp_path):
    return tmp_path / "cache" / "answers.sqlite"


def execute(file, statement):
    with closing(sqlite3.connect(file)) as database, database:
        database.execute(statement)


def test_a_request_is_paid_once_for_each_repeat(server, file):
    server.reply = in_turn("one", "two", "three")

    at_once = ask_all(server.model(), ["Hello"] * 5, cache_file=file)
    later = [ask(server.model(), label=name, cache_file=file) for name in ("second", "first")]

    assert [answer.text for answer in (*at_once, *later)] == ["one"] * 5 + ["two", "one"]
    assert later[1] == at_once[0]


def test_whatever_can_change_an_answer_is_in_the_key(server, file):
    with ModelServer() as other:
        models = [server.model(), server.model("another"), other.model()]
        models += [server.model(params={"temperature": 0}), server.model(provider="anthropic")]
        for model in (*models, server.model(timeout=9, price={"input": 1, "output": 1})):
            ask(model, cache_file=file)
        for url in (server.url, other.url):
            model = {"provider": "openai", "name": "placed-by-the-environment"}
            ask(model, environ={"OPENAI_BASE_URL": url}, cache_file=file)

        assert (len(server.calls), len(other.calls)) == (5, 2)


def test_a_fault_is_not_stored(server, file):
    server.reply = in_turn(Raw(401), "Yes")

    assert ask(server.model(), cache_file=file).kind == "credentials"
    assert ask(server.model(), cache_file=file).text == "Yes"


def test_no_key_is_stored(server, file):
    server.reply = lambda call: f"You sent {call.headers['authorization']}"
    environ = {"SHOP": "key-0123456789"}

    answer = ask(server.model(api_key_env="SHOP"), environ=environ, cache_file=file)

    assert answer.text == "You sent Bearer [masked secret]"
    assert b"0123456789" not in file.read_bytes()


@pytest.mark.parametrize(
    "damage",
    [
        lambda file: file.write_bytes(b"not a database" * 100),
        lambda file: file.write_bytes(file.read_bytes()[:5000]),
        lambda file: file.write_bytes(file.read_bytes().replace(b'"old"', b'"odd"')),
        lambda file: execute(file, "UPDATE entries_v1 SET value = NULL"),
        lambda file: execute(file, "ALTER TABLE entries_v1 DROP COLUMN checksum"),
        lambda file: execute(
            file, f"UPDATE entries_v1 SET drawn_at = {time.time() - LIFETIME_SECONDS - 9:.0f}"
        ),
    ],
)
def test_a_damaged_or_old_entry_is_a_miss_and_is_replaced(server, file, damage):
    server.reply = in_turn("old", "new", "paid twice")
    ask(server.model(), cache_file=file)
    damage(file)

    assert [ask(server.model(), cache_file=file).text for _ in range(2)] == ["new", "new"]


def test_random_damage_never_changes_an_answer(server, file):
    server.reply = lambda call: f"Answer {call.user}"
    ask_all(server.model(), range(10), cache_file=file)
    whole, dice = file.read_bytes(), random.Random(1)
    used = [place for place, byte in enumerate(whole) if byte]
    for _ in range(25):
        damaged = bytearray(whole)
        for place in dice.sample(used, 8):
            damaged[place] = dice.randrange(256)
        file.write_bytes(damaged)

        answers = ask_all(server.model(), range(10), cache_file=file)

        assert [answer.text for answer in answers] == [f"Answer {n}" for n in range(10)]


def test_two_runs_at_once_share_one_cache(repo, server):
    routing.start(repo, server, {"cases.jsonl": routing.cases(40)})
    repo.write({"prompt.md": routing.HARMLESS})

    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(repo.gate, ["run"] * 2))
    server.calls.clear()
    runs.append(repo.gate("run"))

    assert [done.returncode for done in runs] == [0, 0, 0]
    assert server.calls == []


def test_a_noisy_comparison_cannot_be_rolled_again(repo, server):
    routing.start(repo, server)
    dice = random.Random(3)
    server.reply = lambda call: routing.route(call) if dice.random() < 0.7 else "other"
    repo.write({"prompt.md": routing.HARMLESS})

    first = routing.run(repo).result
    server.calls.clear()
    second = routing.run(repo).result

    assert server.calls == []
    assert (second["verdict"], second["suites"]) == (first["verdict"], first["suites"])
