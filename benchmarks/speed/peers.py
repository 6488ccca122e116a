"""The gate beside pydantic-evals and promptfoo, on one loopback server.

Run it with `make benchmark-peers`, which installs them and cuts off the network.
"""

import json
import math
import socket
import sys
import tempfile
from pathlib import Path

from benchmarks.speed import workload
from benchmarks.speed.measure import GATE, Cost, measure, print_header, print_row, typical
from benchmarks.speed.server import Server

PEERS = Path(__file__).resolve().parents[2] / ".testbed" / "peers"
PROMPTFOO = PEERS / "node_modules" / ".bin" / "promptfoo"
IN_FLIGHT = 64
LATENCY = 0.2


class Contest:
    def __init__(self, folder: Path) -> None:
        self.folder, self.server = folder, Server()
        # The others repeat each case as often as the gate asks about it.
        self.repeat = self.gate(10).calls // 10

    def gate(self, cases: int, prompt: str = workload.HARMLESS, adaptive: bool = False) -> Cost:
        repo = workload.changed_repository(self.folder / "repo", cases, self.server, prompt)
        options = [] if adaptive else ["--concurrency", IN_FLIGHT]
        return measure([GATE, "run", *options], repo.path, self.server)

    def pydantic_evals(self, cases: int) -> Cost:
        work = {
            "url": self.server.url,
            "model": workload.MODEL,
            "prompt": workload.PROMPT,
            "questions": list(workload.questions(cases)),
            "wanted": workload.WANTED,
            "in_flight": IN_FLIGHT,
            "repeat": self.repeat,
        }
        (self.folder / "work.json").write_text(json.dumps(work))
        script = Path(__file__).resolve().with_name("with_pydantic_evals.py")
        command = [PEERS / "venv" / "bin" / "python", "-I", script, "work.json"]
        return measure(command, self.folder, self.server)

    def promptfoo(self, cases: int) -> Cost:
        config = workload.promptfoo_config(cases, self.server)
        (self.folder / "promptfooconfig.json").write_text(json.dumps(config))
        options = ["--no-cache", "--no-table", "--max-concurrency", IN_FLIGHT]
        return self.run_promptfoo("eval", *options, "--repeat", self.repeat)

    def run_promptfoo(self, *arguments: object) -> Cost:
        env = {
            "PROMPTFOO_CONFIG_DIR": str(self.folder / "promptfoo"),
            "PROMPTFOO_DISABLE_TELEMETRY": "1",
            "PROMPTFOO_DISABLE_UPDATE": "1",
        }
        return measure([PROMPTFOO, *arguments], self.folder, self.server, env=env)

    def race(self, calls: int, rounds: int) -> list[Cost]:
        """Takes turns, so that a busy moment falls on all three."""
        cases = math.ceil(calls / self.repeat)
        tools = (self.pydantic_evals, self.promptfoo, self.gate)
        turns = [[tool(cases) for tool in tools] for _ in range(rounds)]
        received = {cost.calls for turn in turns for cost in turn}
        if len(received) > 1:
            sys.exit(f"The server received unequal numbers of calls: {received}.")
        return [typical(costs) for costs in zip(*turns, strict=True)]


def compare(title: str, values: list[float], spelling: str, goal: str) -> None:
    ratio = f"{values[2] / values[0]:.2f} of pydantic-evals"
    print_row([title, *map(spelling.format, values), ratio, goal])


def time_start_up(contest: Contest) -> None:
    turns = [
        (
            contest.run_promptfoo("--help"),
            measure([GATE, "--help"], contest.folder, contest.server),
            contest.gate(100, workload.PROMPT),
        )
        for _ in range(15)
    ]
    theirs, helped, unchanged = map(typical, zip(*turns, strict=True))
    rows = (
        ("`--help`", f"{theirs.wall:.2f} s", helped),
        (f"100 cases, nothing changed, {unchanged.calls} calls", "", unchanged),
    )
    for title, peer, ours in rows:
        ratio = f"{ours.wall / theirs.wall:.2f} of promptfoo's `--help`"
        print_row([title, "", peer, f"{ours.wall:.2f} s", ratio, "0.4 s"])


def time_slow_provider(contest: Contest) -> None:
    contest.server.latency = LATENCY
    costs = contest.race(4000, rounds=1)
    calls = costs[0].calls
    ideal = calls * LATENCY / IN_FLIGHT
    title = f"{calls:,} calls of {LATENCY * 1000:.0f} ms"
    walls = [f"{cost.wall:.1f} s" for cost in costs]
    ratio = f"{costs[2].wall / ideal:.2f} of the ideal {ideal:.1f} s"
    print_row([f"{title}, {IN_FLIGHT} in flight", *walls, ratio, "1.15"])
    wall = contest.gate(calls // contest.repeat, adaptive=True).wall
    print_row([f"{title}, default concurrency", "", "", f"{wall:.1f} s", "", ""])


def main() -> None:
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("promptfoo contacts its makers even when told not to. Use `make benchmark-peers`.")
    with tempfile.TemporaryDirectory() as folder:
        print_header("Work", "pydantic-evals", "promptfoo", "gate", "Ratio", "Goal, at most")
        contest = Contest(Path(folder))
        few = contest.race(40, rounds=5)
        compare(f"{few[0].calls} calls, CPU", [cost.cpu for cost in few], "{:.2f} s", "0.5")
        many = contest.race(4000, rounds=1)
        title = f"{many[0].calls:,} calls"
        compare(f"{title}, CPU", [cost.cpu for cost in many], "{:.1f} s", "0.5")
        compare(f"{title}, peak memory", [cost.megabytes for cost in many], "{:.0f} MB", "1")
        time_start_up(contest)
        time_slow_provider(contest)


if __name__ == "__main__":
    main()
