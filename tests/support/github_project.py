"""A small gated project, and a model that knows a topic only if its prompt has a line on it."""

import re

CHECK = "Prompt gate"
RELEASE_CHECK = "Prompt gate (release)"
KEY = "sk-test-0123456789abcdefghij"

PROMPT = "Route the ticket.\nKnow refunds.\nBe brief.\nKnow delivery.\n"
HARMLESS = PROMPT.replace("Be brief.", "Be very brief.")
BROKEN = PROMPT.replace("Know refunds.", "Guess.")
CASES = [
    {"id": f"{topic}-{n}", "category": topic, "input": f"{topic} {n}", "expected": topic}
    for topic in ("refunds", "delivery")
    for n in range(3)
]


def route(call):
    topic = call.user.split()[0]
    return topic if f"Know {topic}." in call.system else "other"


def config(server, suite=None, **settings):
    model = server.model(api_key_env="MODEL_KEY")
    support = {"prompt": "prompt.md", "dataset": "cases.jsonl", "model": model, **(suite or {})}
    return {"suites": {"support": support}, "release_branches": ["release/**"], **settings}


def seed(hub, server):
    server.reply = route
    hub.secrets = {"MODEL_KEY": KEY}
    hub.push("main", {"gate.yml": config(server), "prompt.md": PROMPT, "cases.jsonl": CASES})


def propose(hub, files, base="main", **pull):
    """Open a pull request with these changes."""
    branch = f"topic-{len(hub.pulls) + 1}"
    if base != "main" and base not in hub.origin.git("branch"):
        hub.push(base)
    hub.push(branch, files, start=base)
    return hub.open_pull(branch, base, **pull)


def conclusion(hub, number, name=CHECK):
    return (hub.latest_check(hub.head(number), name) or {}).get("conclusion")


def report(hub, number):
    (body,) = [body for body in hub.bot_comments(number) if " reply " not in body.split("\n")[0]]
    return body


def replies(hub, number):
    return [body for body in hub.bot_comments(number) if " reply " in body.split("\n")[0]]


def line_to_paste(hub, number):
    line = re.search(r"^/gate .*$", report(hub, number), re.M)[0]
    return line.replace("<reason and fix date>", "Intended; cases follow by Friday")


def say(hub, number, body=None, by="maintainer", **inputs):
    """Post a comment, by default the report's own line, and run the job that it starts."""
    comment = hub.post(number, by, body or line_to_paste(hub, number))
    return hub.issue_comment(comment, **inputs).run()


def kinds(job):
    return {finding["kind"] for finding in job.result["findings"]}
