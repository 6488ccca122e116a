"""The month's replay and the dashboard, in a real browser."""

import re
import subprocess
import sys
from pathlib import Path

from tests.support.repo import clean_environment

DEMO = Path(__file__).parents[2] / "demo" / "monitor.py"


def test_the_replay_yields_a_baseline_one_alert_a_tested_patch_and_the_dashboard(tmp_path, page):
    done = subprocess.run(
        [sys.executable, DEMO, tmp_path], env=clean_environment(), capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    received = done.stdout.partition("The webhook received:")[2]
    # The scripted judge's noise follows the wording of the judge's prompt.
    assert 85 < float(re.search(r"support: the baseline is ([\d.]+)", received)[1]) < 95
    assert (received.count("🔴 support"), received.count("🔴"), received.count("🟠")) == (1, 1, 0)
    assert "tested against the current prompt: better" in received

    page.goto((tmp_path / "dashboard.html").as_uri())
    assert page.inner_text("h1") == "Drift in support"
    trends = page.locator("#suites .trend").all_inner_texts()
    assert [trend[0] for trend in trends] == ["↓", "↑", "→"]
    assert page.locator("#suites .spark path").first.get_attribute("d").count("L") == 13
    for card, text in (
        ("improved", "summaries +"),
        ("held", "replies"),
        ("degraded", "support −"),
        ("mean-change", "−"),
        ("bake-offs", "support: patch 1, better"),
    ):
        assert text in page.inner_text(f"#{card}")
    support = page.locator("#suite-1")
    band, baseline, line, mark = (
        support.locator(f".chart .{name}").bounding_box()
        for name in ("band", "baseline", "rolling", "mark")
    )
    assert band["y"] < baseline["y"] < band["y"] + band["height"] < line["y"] + line["height"]
    assert 24 / 30 < (mark["x"] + mark["width"] / 2 - band["x"]) / band["width"] < 25 / 30
    assert [t[0] for t in support.locator(".criteria .trend").all_inner_texts()] == ["↓", "↓", "→"]
    assert "acknowledged by on-call" in support.locator(".alerts").inner_text()
    assert page.locator("#suite-3 .drift").count() == 0
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.locator("#suites .scroll").evaluate("box => box.scrollWidth == box.clientWidth")
    assert len(page.requested) == 1


def test_names_stay_text_and_old_scores_are_not_shown_as_fresh(production, page):
    markup = '"><img src=x onerror=alert(1)></title></svg>'
    dashboard = (production.repo.path / ".gate" / "dashboard.html").as_uri()
    production.configure(criteria=[{"name": markup, "rubric": "It is kind."}], silence_days=0)
    production.monitor(expect=3)
    page.goto(dashboard)
    assert page.inner_text("h1") == "Collecting scores"

    production.drift(prompt_version=markup, id=markup)
    production.log([90] * 10, prompt_version=markup)
    production.monitor()
    production.monitor("ack", 1, "--by", markup)
    production.wait(days=30)
    production.monitor()
    page.goto(dashboard)
    assert page.inner_text("h1") == "Scores are missing for support"
    assert page.locator("img, script").count() == 0
    for part in (".criteria", ".lowest", ".alerts", ".baselines"):
        assert markup in page.inner_text(part)
