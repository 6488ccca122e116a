"""Which failures are repeated, for how long, and how many calls are in flight."""

import threading
import time

import pytest

from gate.records.answer import Answer
from gate.targets import lane
from tests.support.calling import ask, ask_all, in_turn
from tests.support.model_server import Raw

LIMITED = Raw(429, {"error": {"type": "rate_limit_error", "message": "Slow down."}})


@pytest.mark.parametrize(
    "failure",
    [
        Raw(408),
        Raw(409),
        LIMITED,
        Raw(502, "<html>Bad gateway</html>"),
        Raw(529, {"error": {"type": "overloaded_error"}}),
        Raw(400, headers={"x-should-retry": "true"}),
        Raw(200, {"choices": []}),
    ],
)
def test_a_passing_failure_is_repeated(server, failure):
    server.reply = in_turn(failure, "Yes")

    assert ask(server.model()).text == "Yes"


@pytest.mark.parametrize(
    ("failure", "kind"),
    [
        (Raw(429, {"error": {"type": "insufficient_quota"}}), "quota"),
        (Raw(429, {"error": {"details": {"error_code": "enforced_spend_limit_reached"}}}), "quota"),
        (Raw(400, {"error": {"message": "Your credit balance is too low"}}), "quota"),
        (Raw(200, {"error": {"code": 402, "message": "No credit"}}), "quota"),
        (Raw(401), "credentials"),
        (Raw(400, [{"error": {"message": "API key not valid."}}]), "credentials"),
        (Raw(404, {"error": {"code": "model_not_found"}}), "unknown_model"),
        (Raw(404, "Not found"), "unreachable"),
        (Raw(307, headers={"Location": "/elsewhere"}), "unreachable"),
        (Raw(400, {"error": {"message": "Unsupported value: temperature"}}), "rejected"),
        (Raw(500, headers={"x-should-retry": "false"}), "provider"),
        (Raw(429, headers={"Retry-After": "3600"}), "rate_limit"),
    ],
)
def test_a_lasting_failure_is_not(server, failure, kind):
    server.reply = lambda call: failure

    assert ask(server.model()).kind == kind
    assert len(server.calls) == 1


def test_the_wait_that_the_server_asks_for_is_kept(server):
    arrivals, reply = [], in_turn(Raw(429, headers={"retry-after-ms": "400"}), "Yes")
    server.reply = lambda call: arrivals.append(time.monotonic()) or reply(call)

    assert ask(server.model()).text == "Yes"
    assert arrivals[1] - arrivals[0] >= 0.4


@pytest.mark.parametrize("failure", [LIMITED, Raw(503), Raw(None)])
def test_an_endpoint_that_never_recovers_is_given_up_for_all(server, short_waits, failure):
    server.reply = lambda call: failure

    outcomes = ask_all(server.model(), range(5000))

    assert not any(isinstance(outcome, Answer) for outcome in outcomes)
    assert len(server.calls) < 5000


def test_one_input_that_always_fails_does_not_stop_the_others(server, monkeypatch):
    monkeypatch.setattr(lane, "LONGEST_PAUSE", 0.01)
    server.reply = lambda call: Raw(500) if call.user == "3" else "Yes"

    outcomes = ask_all(server.model(), range(30))

    assert [at for at, each in enumerate(outcomes) if not isinstance(each, Answer)] == [3]
    assert sum(call.user == "3" for call in server.calls) == lane.ATTEMPTS


class Crowd:
    """A provider that takes a moment to answer, and refuses calls beyond its limit."""

    def __init__(self, limit):
        self.limit, self.inside, self.most, self.refused = limit, 0, 0, 0
        self.lock = threading.Lock()

    def __call__(self, call):
        with self.lock:
            if self.inside >= self.limit:
                self.refused += 1
                return LIMITED
            self.inside += 1
            self.most = max(self.most, self.inside)
        time.sleep(0.05)
        with self.lock:
            self.inside -= 1
        return "Yes"


def test_concurrency_finds_the_providers_limit(server):
    server.reply = crowd = Crowd(limit=12)

    outcomes = ask_all(server.model(), range(300))

    assert all(isinstance(outcome, Answer) for outcome in outcomes)
    assert crowd.most > 8
    assert crowd.refused < 60


def test_a_given_concurrency_is_never_passed(server):
    server.reply = crowd = Crowd(limit=3)

    ask_all(server.model(), range(20), concurrency=3)

    assert (len(server.calls), crowd.refused) == (20, 0)
