"""Every command on a small and a large suite: python -m benchmarks.speed.commands [CASES...]"""

import json
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.speed import workload
from benchmarks.speed.measure import GATE, Cost, measure, print_header, print_row
from benchmarks.speed.server import ANSWER, Server
from tests.support.github_hub import Hub
from tests.support.repo import Repo

LOG_LINES_A_CASE = 20
JUDGED = ["--config", "judged.yml"]
# In order: later steps read what earlier ones wrote. Each is a title, arguments and an exit code.
STEPS = (
    ("`lint`", ["lint"], 0),
    ("`plan`", ["plan"], 0),
    ("`run`, failing, with blame and four reports", ["run", *workload.REPORTS], 1),
    ("`run` again, from the cache", ["run"], 1),
    ("`run --failed`", ["run", "--failed"], 1),
    ("`blame`", ["blame"], 0),
    ("`report --html`", ["report", "r.json", "--html", "again.html"], 0),
    ("`bakeoff`, one more prompt", ["bakeoff", "other.md"], 0),
    ("`compare`, three rows a case", ["compare", "before.csv", "after.csv"], 1),
    ("`calibrate`, one label a case", ["calibrate", "labels.csv", *JUDGED], 0),
    (f"`monitor`, {LOG_LINES_A_CASE} log lines a case", ["monitor", *JUDGED], 0),
    ("`monitor` again, nothing new", ["monitor", *JUDGED], 0),
    ("`add`, from that log", ["add", "execution-7", "--must-contain", "sorry", *JUDGED], 0),
    ("`import`", ["import", "promptfooconfig.json", "--out", "imported"], 0),
    ("`init`", ["init"], 0),
    ("`schema`", ["schema"], 0),
)


def scores(cases: int, broken_topic: int | None) -> str:
    topics = ((number, number % workload.TOPICS) for number in range(cases))
    rows = (f"case-{n},topic {topic},{int(topic != broken_topic)}\n" * 3 for n, topic in topics)
    return "case,category,score\n" + "".join(rows)


def write_inputs(repo: Repo, cases: int, server: Server) -> None:
    suite = workload.suite(server)
    judged = suite | {"judge": suite["model"], "criteria": ["relevance"]}
    labels = (
        f"case-{n},Your refund {n} is due.,{'pass' if n % 4 else 'fail'}\n" for n in range(cases)
    )
    repo.write(
        {
            "other.md": workload.HARMLESS,
            "before.csv": scores(cases, None),
            "after.csv": scores(cases, 0),
            "labels.csv": "case,answer,label\n" + "".join(labels),
            "judged.yml": {"suites": {"support": judged}, "monitor": {"logs": "log.jsonl"}},
            "promptfooconfig.json": workload.promptfoo_config(cases, server),
        }
    )
    lines, yesterday = cases * LOG_LINES_A_CASE, time.time() - 86_400
    with (repo.path / "log.jsonl").open("w") as log:
        for n, question in enumerate(workload.questions(lines)):
            entry = {"id": f"execution-{n}", "timestamp": yesterday + 80_000 * n / lines}
            entry |= {"suite": "support", "input": f"Hello. {question}", "output": ANSWER}
            print(json.dumps(entry), file=log)


def time_commands(folder: Path, cases: int, server: Server) -> Iterator[tuple[str, Cost]]:
    repo = workload.changed_repository(folder / "repo", cases, server, workload.PROMPT)
    yield "`run`, nothing changed", measure([GATE, "run"], repo.path, server)
    repo.write({"prompt.md": workload.HARMFUL})
    write_inputs(repo, cases, server)
    for title, arguments, exit_code in STEPS:
        yield title, measure([GATE, *arguments], repo.path, server, exit_code=exit_code)


def time_action(folder: Path, cases: int, server: Server) -> Iterator[tuple[str, Cost]]:
    changes = (
        ("`action`, nothing gated changed", {"notes.md": "Notes.\n"}, 0),
        ("`action`, failing, with blame", {"prompt.md": workload.HARMFUL}, 1),
    )
    with Hub(folder) as hub:
        hub.push("main", workload.suite_files(cases, server))
        for number, (title, files, exit_code) in enumerate(changes):
            hub.push(f"topic-{number}", files)
            job = hub.pull_request(hub.open_pull(f"topic-{number}"))
            command, env = [GATE, "action"], job.environment
            yield title, measure(command, job.workspace, server, exit_code=exit_code, env=env)


def main() -> None:
    sizes = [int(size) for size in sys.argv[1:]] or [20, 5_000]
    server = Server()
    rows: dict[str, list[str]] = {}
    titles = [title for size in sizes for title in (f"{size:,} cases", "CPU", "Memory", "Calls")]
    print_header("Command", *titles)
    for cases in sizes:
        with tempfile.TemporaryDirectory() as folder:
            for timer in (time_commands, time_action):
                for title, cost in timer(Path(folder), cases, server):
                    row = rows.setdefault(title, [title])
                    row += [f"{cost.wall:.2f} s", f"{cost.cpu:.2f} s", f"{cost.megabytes:.0f} MB"]
                    row.append(f"{cost.calls:,}")
                    if cases == sizes[-1]:
                        print_row(row)


if __name__ == "__main__":
    main()
