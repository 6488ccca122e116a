"""Alerts as GitHub issues, against the stand-in for its API."""

import cmarkgfm
import pytest

from gate.github import client
from tests.support import github_server
from tests.support.github_server import READ_ONLY_TOKEN, REPOSITORY, TOKEN, Fault, GitHubServer

ROUTES = [
    ("GET", "/issues", "issues", "list_issues"),
    ("POST", "/issues", "issues", "create_issue"),
    ("PATCH", "/issues/{issue_number}", "issues", "update_issue"),
    ("GET", "/issues/{issue_number}/comments", "issues", "list_comments"),
    ("POST", "/issues/{issue_number}/comments", "issues", "create_comment"),
]


class Tracker(GitHubServer):
    def __init__(self, origin):
        super().__init__(origin)
        self.issues = [{"number": 1, "body": None, "state": "open"}]
        self.tokens[TOKEN]["issues"], self.tokens[READ_ONLY_TOKEN]["issues"] = "write", "read"

    def list_issues(self, query):
        return [i for i in self.issues[::-1] if query.get("state", "open") in ("all", i["state"])]

    def create_issue(self, body):
        self.issues.append({"number": len(self.issues) + 1, "state": "open", **body})
        return self.issues[-1]

    def update_issue(self, body, number):
        self.issues[int(number) - 1] |= body
        return self.issues[int(number) - 1]


@pytest.fixture
def github(production, monkeypatch):
    monkeypatch.setattr(github_server, "ROUTES", ROUTES)
    monkeypatch.setattr(client, "FIRST_BACKOFF", 0)
    with Tracker(production.repo) as tracker:
        production.configure(alerts={"github": {"labels": ["drift"]}})
        production.env |= {
            "GITHUB_API_URL": tracker.url,
            "GITHUB_SERVER_URL": "https://github.example",
            "GITHUB_REPOSITORY": REPOSITORY,
            "GITHUB_RUN_ID": "42",
            "GITHUB_TOKEN": TOKEN,
        }
        yield tracker


def test_one_issue_follows_an_alert_from_warning_to_recovery(production, github):
    production.drift(78)
    production.monitor(expect=1)
    (issue,) = github.issues[1:]
    assert issue["title"] == "🟠 support: the score is 12 points under its baseline"
    assert issue["labels"] == ["drift"] and "Private" not in issue["body"]
    html = cmarkgfm.github_flavored_markdown_to_html(issue["body"])
    assert "<strong>Baseline:</strong> 90.0" in html
    assert f'href="https://github.example/{REPOSITORY}/actions/runs/42"' in html
    production.log([50] * 10)
    production.monitor(expect=1)
    production.log([90] * 10)
    production.monitor()
    assert (len(github.issues), issue["title"][0], issue["state"]) == (2, "🔴", "closed")
    assert [comment["issue"] for comment in github.comments] == [2, 2]


def test_a_lost_reply_opens_no_second_issue_and_a_weak_token_drops_nothing(production, github):
    production.drift()
    production.env["GITHUB_TOKEN"] = READ_ONLY_TOKEN
    assert "`issues: write`" in production.monitor(expect=3)
    production.env["GITHUB_TOKEN"] = TOKEN
    github.faults += [Fault("POST", "/issues", applied=True), Fault("PATCH", "/issues", times=4)]
    production.monitor(expect=1)
    assert (len(github.issues), github.comments) == (2, [])
    production.log([90] * 10)
    production.monitor(expect=3)
    production.monitor()
    assert (github.issues[1]["state"], len(github.comments)) == ("closed", 1)


def test_quoted_text_and_version_names_stay_text(production, github):
    production.configure(alerts={"github": {}, "include_text": True})
    production.drift("50 ```\n![](https://evil.example/x.png)", prompt_version="[a](b) <img src=x>")
    production.monitor(expect=1)
    html = cmarkgfm.github_flavored_markdown_to_html(github.issues[1]["body"])
    assert "evil.example" in html and "<img" not in html and html.count("<a ") == 1
