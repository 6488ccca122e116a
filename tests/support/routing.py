"""A ticket-routing suite, and a model that routes only the topics its prompt lists."""

import json

TOPICS = ("refunds", "delivery", "account")
PROMPT = "You route tickets.\n" + "".join(f"- Route {topic} tickets.\n" for topic in TOPICS)
BROKEN = PROMPT.replace("- Route refunds tickets.\n", "")
HARMLESS = PROMPT + "Be brief.\n"


def cases(each=4):
    return [
        {"id": f"{topic}-{n}", "input": f"{topic} {n}", "category": topic, "expected": topic}
        for topic in TOPICS
        for n in range(each)
    ]


def route(call):
    topic = call.user.split()[0]
    return topic if f"Route {topic}" in call.system else "other"


def config(server, top=None, **suite):
    settings = {"prompt": "prompt.md", "dataset": "cases.jsonl", "model": server.model()}
    return {"suites": {"tickets": settings | suite}, **(top or {})}


def start(repo, server, files=None, branch="change"):
    """Commits the suite on main, and leaves the repository on a new branch."""
    server.reply = route
    suite = {"gate.yml": config(server), "prompt.md": PROMPT, "cases.jsonl": cases()}
    repo.commit(suite | (files or {}))
    repo.git("checkout", "-q", "-b", branch)


def run(repo, *arguments, command="run", env=None):
    """The finished process, with the JSON that it wrote as `result`."""
    path = repo.path.parent / "result.json"
    path.unlink(missing_ok=True)
    done = repo.gate(command, "--json", path, *arguments, env=env)
    assert "Traceback" not in done.stderr
    done.result = json.loads(path.read_text()) if path.exists() else None
    return done


def kinds(result, *levels):
    deciding = levels or ("fail", "inconclusive", "conditional")
    return {finding["kind"] for finding in result["findings"] if finding["level"] in deciding}
