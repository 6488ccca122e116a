"""The demo's suite and its edits, for any model."""

from demo.pull_requests import RELABELLING, REWORDINGS, SUITE, edited

PROMPT = (SUITE / "prompt.yml").read_text()
HARMLESS = edited(PROMPT, REWORDINGS)
HARMFUL = edited(PROMPT, REWORDINGS | RELABELLING)


def suite_files(model, categories=("account", "app")):
    header, *rows = (SUITE / "cases.csv").read_text().splitlines(keepends=True)
    suite = {"prompt": "prompt.yml", "dataset": "cases.csv", "model": model}
    return {
        "gate.yml": {"suites": {"tickets": suite}},
        "prompt.yml": PROMPT,
        "cases.csv": header + "".join(row for row in rows if row.split(",")[1] in categories),
    }
