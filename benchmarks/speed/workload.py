"""A repository with one suite of any size."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path

from benchmarks.speed.server import HARMFUL_LINE, Server
from tests.support.repo import Repo

MODEL = "gpt-4o-mini"
WANTED = "refund"
TOPICS = 5
REPORTS = ["--json", "r.json", "--markdown", "r.md", "--html", "r.html", "--junit", "r.xml"]
PROMPT = "You are a shop's support assistant.\n\nAnswer briefly.\n\nBe polite.\n"
HARMLESS = PROMPT.replace("briefly", "in two sentences")
HARMFUL = f"{HARMLESS}\n{HARMFUL_LINE}\n"


def questions(count: int) -> Iterator[str]:
    for number in range(count):
        yield f"A question about topic {number % TOPICS}: what became of my order {number}?"


def suite(server: Server) -> dict[str, object]:
    model = {"provider": "openai", "name": MODEL, "base_url": server.url}
    return {"prompt": "prompt.md", "dataset": "cases.csv", "model": model}


def promptfoo_config(cases: int, server: Server) -> dict[str, object]:
    chat = [{"role": "system", "content": PROMPT}, {"role": "user", "content": "{{question}}"}]
    settings = {"apiBaseUrl": server.url, "apiKey": "unused"}
    return {
        "prompts": [json.dumps(chat)],
        "providers": [{"id": f"openai:chat:{MODEL}", "config": settings}],
        "defaultTest": {"assert": [{"type": "contains", "value": WANTED}]},
        "tests": [{"vars": {"question": question}} for question in questions(cases)],
    }


def suite_files(cases: int, server: Server) -> dict[str, object]:
    rows = (
        f"case-{number},topic {number % TOPICS},{question},{WANTED}\n"
        for number, question in enumerate(questions(cases))
    )
    return {
        "gate.yml": {"suites": {"support": suite(server)}},
        "prompt.md": PROMPT,
        "cases.csv": "id,category,input,must_contain\n" + "".join(rows),
    }


def changed_repository(folder: Path, cases: int, server: Server, prompt: str = HARMLESS) -> Repo:
    """A new repository, so with an empty cache, whose working tree holds `prompt`."""
    shutil.rmtree(folder, ignore_errors=True)
    repo = Repo(folder)
    repo.commit(suite_files(cases, server))
    repo.write({"prompt.md": prompt})
    return repo
