import json

import pytest

from gate.records.answer import Answer, ToolCall
from tests.support.judge import claims
from tests.support.model_server import Raw

CONTEXT = "Meals are repaid up to $120 a day.\nReceipts are needed. 住宿每晚最多八百元。"


@pytest.mark.parametrize(
    ("quote", "supported"),
    [
        ("meals are repaid  up to $120", True),
        ("Meals are repaid ... Receipts are needed", True),
        ("每晚最多八百元", True),
        ("Where is my order", True),
        ("Trains are second class", True),
        ('"status": "已批准"', True),
        ("Meals are repaid up to $12", False),
        ("Meals are repaid ... without limit", False),
        ("You get it all", False),
        ("...", False),
        ("", False),
    ],
)
def test_a_claim_stands_only_on_a_quote_that_is_there(judged, server, quote, supported):
    server.reply = lambda call: claims(("A claim.", quote))
    call = ToolCall(name="look", result=json.dumps({"status": "已批准"}))
    answer = Answer(text="You get it all.", context="Trains are second class.", tool_calls=(call,))
    result = judged.check("supported_claims", answer, context=CONTEXT)
    [claim] = result.claims
    assert (result.passed, claim.supported, bool(claim.quote)) == (supported,) * 3


def test_a_share_of_unsupported_claims_can_be_allowed(judged, server):
    server.reply = lambda call: claims(("Receipts.", "Receipts are needed"), ("Wine is free.", ""))
    strict = judged.check("supported_claims", "…", context=CONTEXT)
    assert strict.evidence == '1 of 2 claims unsupported: "Wine is free."'
    assert not strict.passed
    assert judged.check({"supported_claims": {"min": 0.5}}, "…", context=CONTEXT).passed


@pytest.mark.parametrize("checks", ["contains: never there", "supported_claims", "contains: Wine"])
def test_at_risk_s_every_answer_has_its_claims_counted_once(judged, server, checks):
    server.reply = lambda call: claims(("Wine is free.", ""))
    score = judged.score(judged.case(checks), "Wine is free.", risk="S")
    assert [claim.supported for result in score.checks for claim in result.claims] == [False]
    assert (score.passed, len(server.calls)) == (False, 1)


def test_similarity_is_the_cosine_to_the_nearest_text(judged, server):
    vectors = {"cat": [3, 4], "kitten": [4, 3], "car": [-4, 3], "void": [0, 0]}
    server.reply = lambda call: Raw(
        200,
        {"data": [{"index": i, "embedding": vectors[t]} for i, t in enumerate(call.body["input"])]},
    )
    near = judged.check({"similar": ["car", "kitten"]}, "cat")
    assert (near.passed, near.evidence) == (True, "the similarity is 0.960")
    assert not judged.check({"similar": "kitten", "threshold": 0.97}, "cat").passed
    assert not judged.check("similar", "cat", expected="car").passed
    assert "cannot be compared" in judged.check({"not_similar": "void"}, "cat").message
