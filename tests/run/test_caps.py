import threading

import pytest

from tests.support import routing

# The server reports 10 and 5 tokens, so a call costs a cent.
A_CENT_A_CALL = {"input": 500, "output": 1000}


def start(repo, server, prompt=routing.HARMLESS, caps=None, **model):
    config = routing.config(server, {"caps": caps or {}}, model=server.model(**model))
    routing.start(repo, server, {"gate.yml": config})
    repo.write({"prompt.md": prompt})


def is_capped(done):
    return done.returncode == 3 and routing.kinds(done.result) == {"cap"}


def test_the_cap_on_calls_holds_and_the_next_run_goes_on(repo, server):
    start(repo, server, caps={"calls": 25})

    assert is_capped(routing.run(repo))
    assert len(server.calls) == 25

    resumed = routing.run(repo, "--max-calls", 500).result
    assert resumed["verdict"] == "pass"
    assert sum(spend["cached"] for spend in resumed["spend"].values()) == 25


def test_the_cap_on_money_holds_with_many_calls_in_flight(repo, server):
    start(repo, server, price=A_CENT_A_CALL)

    done = routing.run(repo, "--max-cost", 0.105, "--concurrency", 32)

    assert is_capped(done)
    assert sum(spend["cost"] for spend in done.result["spend"].values()) == pytest.approx(0.1)
    assert len(server.calls) == 10


def test_a_cap_on_money_needs_a_price(repo, server):
    start(repo, server)

    done = routing.run(repo, "--max-cost", 5)

    assert is_capped(done)
    assert "price of test-model is unknown" in done.result["reason"]
    assert server.calls == []


def test_the_cap_on_time_cancels_calls_in_flight(repo, server):
    start(repo, server)
    over = threading.Event()
    server.reply = lambda call: over.wait() and "late"

    done = routing.run(repo, "--max-seconds", 0.5)
    over.set()

    assert is_capped(done)


@pytest.mark.parametrize("calls", [36, 40, 48])
def test_a_cap_during_confirming_never_passes_a_broken_prompt(repo, server, calls):
    start(repo, server, routing.BROKEN)

    assert routing.run(repo, "--max-calls", calls).result["verdict"] != "pass"
    assert len(server.calls) <= calls
