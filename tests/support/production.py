"""A project under `gate monitor`, with a clock and a log of its own.

An answer such as "80" is scored 80 by the stand-in judge.
"""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir
from functools import partial
from unittest import mock

from click.testing import CliRunner

from gate.cli.main import gate
from gate.monitor.times import DAY, HOUR
from tests.support import judge
from tests.support.repo import clean_environment

START = 1_772_323_200  # 2026-03-01 00:00 UTC
PROMPT = "You help customers.\nBe brief.\n"
SMALL = {"baseline": {"fix_at": 10}, "drift": {"window": 10}}


class Production:
    def __init__(self, repo, server, webhook):
        self.repo, self.server, self.webhook = repo, server, webhook
        self.now, self.logged = START, 0
        self.log_file = repo.path / "logs" / "app.jsonl"
        self.env = {
            "OPENAI_API_KEY": "sk-test-0123456789",
            "GATE_WEBHOOK_URL": f"{webhook.url}/T0/s3cret",
        }
        self.suite = {
            "prompt": "prompt.md",
            "dataset": "cases.jsonl",
            "criteria": ["accuracy"],
            "model": server.model(),
            "judge": server.model("judge"),
        }
        cases = [{"input": f"Case {number}"} for number in range(3)]
        repo.write({"prompt.md": PROMPT, "cases.jsonl": cases, "logs/app.jsonl": ""})
        server.reply = self.reply
        webhook.reply = lambda call: "ok"
        self.configure()

    def configure(self, **monitor):
        usual = {
            "logs": "logs/app.jsonl",
            "sample_rate": 1,
            "daily_judgements": 100,
            "suggest": False,
            "alerts": {"webhook": {}},
        }
        config = {"suites": {"support": self.suite}, "monitor": usual | SMALL | monitor}
        self.repo.write({"gate.yml": json.loads(json.dumps(config))})

    def reply(self, call):
        return judge.grades(call, float(judge.judged_answer(call).split()[0]) / 100)

    def log(self, answers, *, every=60, **fields):
        with self.log_file.open("a") as log:
            for answer in answers:
                self.logged, self.now = self.logged + 1, self.now + every
                line = {"id": f"e{self.logged}", "timestamp": self.now, "output": str(answer)}
                log.write(
                    json.dumps(line | {"input": f"Private question {self.logged}"} | fields) + "\n"
                )

    def wait(self, hours=0, days=0):
        self.now += hours * HOUR + days * DAY

    def gate(self, *arguments):
        """The real command, in this process: a start-up for each run would cost a second."""
        environment = clean_environment(GATE_DEBUG="1", COLUMNS="110", **self.env)
        with chdir(self.repo.path), mock.patch.dict(os.environ, environment, clear=True):
            invoke = partial(CliRunner().invoke, gate, catch_exceptions=False)
            # Playwright keeps an event loop running in the main thread.
            with ThreadPoolExecutor(1) as pool:
                return pool.submit(invoke, list(map(str, arguments))).result()

    def monitor(self, *arguments, expect=0):
        result = self.gate("monitor", "--as-of", self.now, *arguments)
        assert result.exit_code == expect, result.output
        return result.output

    def drift(self, level=50, **fields):
        """A baseline of 90, and then a full window at `level`."""
        self.log([90] * 10 + [level] * 10, **fields)

    @property
    def judged(self):
        return [call for call in self.server.calls if judge.is_grading(call)]

    @property
    def posts(self):
        return [call.body["text"] for call in self.webhook.calls]

    @property
    def alerts(self):
        return [text for text in self.posts if text[0] in "🔴🟠"]
