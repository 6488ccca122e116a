"""When people are told, and what."""

import json

from tests.support.model_server import Raw


def test_an_alert_has_its_severity_figures_and_link_and_no_production_text(production):
    production.configure(alerts={"webhook": {}, "link": "https://example.com/d?a=1&b=2"})
    production.drift("65 private answer")
    output = production.monitor(expect=1)
    assert production.alerts == ["🔴 support: the score is 25 points under its baseline"]
    (attachment,) = production.webhook.calls[-1].body["attachments"]
    assert attachment["color"] == "#d1242f"
    assert attachment["text"].splitlines()[:4] == [
        "Severity: critical (red)",
        "Rolling score: 65.0 over the last 10 scores",
        "Baseline: 90.0",
        "Drift: −25 points",
    ]
    assert attachment["text"].endswith("https://example.com/d?a=1&amp;b=2")
    dashboard = (production.repo.path / ".gate" / "dashboard.html").read_text()
    sent = json.dumps([call.body for call in production.webhook.calls])
    assert "private" not in (sent + output + dashboard).lower()


def test_text_that_was_opted_in_stays_text(production):
    production.configure(alerts={"webhook": {}, "include_text": True})
    production.drift("50 ``` <!channel> @everyone [x](https://evil.example)")
    production.monitor(expect=1)
    text = production.webhook.calls[-1].body["attachments"][0]["text"]
    assert "Private question" in text
    assert text.count("```") == 6
    assert not any(live in text for live in ("<!", "@everyone", "](", "https://evil"))


def test_the_cooldown_is_six_hours_and_a_rise_overrides_it(production):
    production.drift(78)
    production.monitor(expect=1)
    production.wait(hours=5)
    production.log([78])
    production.monitor(expect=1)
    assert [text[0] for text in production.alerts] == ["🟠"]
    production.wait(hours=1)
    production.monitor(expect=1)
    assert "still drifting" in production.alerts[1]
    production.log([50] * 10)
    production.monitor(expect=1)
    production.wait(hours=7)
    production.monitor(expect=1)
    assert [text[0] for text in production.alerts] == ["🟠", "🟠", "🔴"]


def test_an_acknowledgement_records_who_and_when_and_holds_until_it_gets_worse(production):
    production.drift(78)
    production.monitor(expect=1)
    assert "The open ones are: 1." in production.monitor("ack", 7, expect=2)
    production.monitor("ack", 1, "--by", "Ada", "--note", "asked the provider")
    production.wait(hours=9)
    production.log([78])
    output = " ".join(production.monitor().split())
    assert "acknowledged by Ada, 2026-03-01 00:20 UTC (asked the provider)" in output
    assert len(production.alerts) == 1
    production.log([50] * 10)
    production.monitor(expect=1)
    assert len(production.alerts) == 2


def test_recovery_closes_the_alert_and_flapping_stays_inside_the_cooldown(production):
    production.drift()
    production.monitor(expect=1)
    for level, code in ((90, 0), (50, 1), (90, 0)):
        production.log([level] * 10)
        production.monitor(expect=code)
    assert production.posts[2:] == ["support: alert 1 is closed: the scores have recovered"]
    production.wait(hours=7)
    production.log([50] * 10)
    assert "Alert 2" in production.monitor(expect=1)


def test_a_relapse_after_a_recovery_is_told_though_the_alert_was_acknowledged(production):
    production.drift()
    production.monitor(expect=1)
    production.monitor("ack", 1, "--by", "Ada")
    for level in (90, 50):
        production.log([level] * 10)
        production.monitor()
    production.wait(hours=6)
    production.monitor()
    assert "is closed" in production.posts[-2] and "still drifting" in production.posts[-1]


def test_a_drift_that_came_and_went_between_runs_is_still_told(production):
    production.drift()
    production.log([90] * 10)
    production.monitor()
    assert [text[0] for text in production.posts] == ["s", "🔴", "s"]


def test_an_alert_ends_when_its_prompt_version_is_replaced(production):
    production.drift(prompt_version=1)
    production.monitor(expect=1)
    production.wait(days=2)
    production.log([90], prompt_version=2)
    assert "no longer in use" in production.monitor()


def test_an_undelivered_alert_is_retried_and_the_url_stays_secret(production):
    production.drift()
    url = production.env.pop("GATE_WEBHOOK_URL")
    assert "GATE_WEBHOOK_URL is not set" in production.monitor(expect=3)
    for given, reply in ((url, Raw(500, url)), (url, Raw(None)), (url[7:], None)):
        production.env["GATE_WEBHOOK_URL"] = given
        production.webhook.reply = lambda call, reply=reply: reply
        output = production.monitor(expect=3)
        assert "Not delivered to webhook" in output and "s3cret" not in output
    production.env["GATE_WEBHOOK_URL"] = url
    production.webhook.reply = lambda call: "ok"
    production.webhook.calls.clear()
    for _ in range(2):
        production.monitor(expect=1)
    assert len(production.posts) == 2 and len(production.alerts) == 1
    assert b"s3cret" not in (production.repo.path / ".gate" / "monitor.db").read_bytes()
