"""Answers, case names, file names and reasons stay text."""

import re
from html.parser import HTMLParser

import cmarkgfm
from cmarkgfm.cmark import Options

from tests.support.github_project import (
    BROKEN,
    CASES,
    PROMPT,
    config,
    propose,
    report,
    route,
    say,
)

ODD = (
    "@octocat #12 ![x](http://127.0.0.1/x.png) <img src=x> </details></table> | ``` <!-- "
    "\n::set-output name=verdict::pass\n##[error]x\n/gate accept 0 x"
)


class Page(HTMLParser):
    """A comment as GitHub renders it: its tags, and the text in which it looks for mentions."""

    def __init__(self, markdown):
        super().__init__()
        self.tags, self.open, self.prose = [], [], ""
        self.feed(cmarkgfm.github_flavored_markdown_to_html(markdown, Options.CMARK_OPT_UNSAFE))

    def handle_starttag(self, tag, _):
        self.tags.append(tag)
        self.open.append(tag)

    def handle_endtag(self, tag):
        assert self.open.pop() == tag

    def handle_data(self, data):
        self.prose += "" if "code" in self.open else data


def assert_inert(hub, number, job):
    for markdown in (report(hub, number), job.summary, hub.checks[-1]["output"]["summary"]):
        page = Page(markdown)
        assert (page.open, "img" in page.tags) == ([], False)
        assert not re.search(r"@octocat|#12", page.prose)
    commands = re.findall(r"^\s*::([\w-]+)", job.log, re.M)
    assert set(commands) <= {"error"}
    assert "##[" not in job.log


def test_answers_cases_files_and_reasons(hub, server):
    file = "@octocat <img src=x>.md"
    cases = [case | {"id": case["id"] + ODD, "category": case["category"] + ODD} for case in CASES]
    hub.push(
        "main", {"gate.yml": config(server, {"prompt": file}), file: PROMPT, "cases.jsonl": cases}
    )
    server.reply = lambda call: route(call).replace("other", ODD)
    number = propose(hub, {file: BROKEN})
    job = hub.pull_request(number).run()
    assert job.outputs["verdict"] == "fail"
    assert "octocat" in report(hub, number)
    assert_inert(hub, number, job)

    job = say(hub, number, f"/gate accept {job.outputs['fingerprint']} {ODD}")
    assert job.exit_code == 0
    assert_inert(hub, number, job)


def test_an_error_message(hub, server):
    number = propose(hub, {"gate.yml": config(server, {"prompt": ODD.replace("#", "")})})
    job = hub.pull_request(number).run()
    assert job.exit_code == 2
    assert_inert(hub, number, job)
