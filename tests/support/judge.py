"""Replies for a stand-in judge behind the `server` fixture."""

import json
import re


def is_grading(call):
    return call.system.startswith("You grade")


def is_listing_claims(call):
    return call.system.startswith("You check the factual claims")


def judged_answer(call):
    return re.search(r"<answer-(\w{12})>\n(.*)\n</answer-\1>", call.user, re.S)[2]


def rubrics(call):
    listing = call.user.rpartition("\nCriteria:\n")[2]
    return dict(re.findall(r"^- (\w+): (.*)", listing, re.M))


def grades(call, score, reason="As graded."):
    """`score` is one number for all criteria, or a mapping from their keys."""
    scores = score if isinstance(score, dict) else dict.fromkeys(rubrics(call), score)
    return json.dumps({key: {"reason": reason, "score": value} for key, value in scores.items()})


def claims(*found):
    """Each is (claim, quote); a claim with no quote is unsupported."""
    listed = [{"claim": claim, "quote": quote, "supported": bool(quote)} for claim, quote in found]
    return json.dumps({"claims": listed})
