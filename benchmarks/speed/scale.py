"""Whether time and memory grow in step with the cases: python -m benchmarks.speed.scale"""

import tempfile
from pathlib import Path

from benchmarks.speed import workload
from benchmarks.speed.measure import GATE, measure, print_header, print_row
from benchmarks.speed.server import Server

SIZES = (5_000, 50_000)
CHANGES = (
    ("Passes", workload.HARMLESS, [], 0),
    (
        "A fifth of the cases break; blame and all four reports",
        workload.HARMFUL,
        workload.REPORTS,
        1,
    ),
)


def main() -> None:
    server = Server()
    print_header("Change", "Cases", "Calls", "Time", "CPU", "Peak memory")
    for title, prompt, options, exit_code in CHANGES:
        costs = []
        for cases in SIZES:
            with tempfile.TemporaryDirectory() as folder:
                repo = workload.changed_repository(Path(folder), cases, server, prompt)
                cost = measure([GATE, "run", *options], repo.path, server, exit_code=exit_code)
            figures = [f"{cost.wall:.1f} s", f"{cost.cpu:.1f} s", f"{cost.megabytes:.0f} MB"]
            print_row(["" if costs else title, f"{cases:,}", f"{cost.calls:,}", *figures])
            costs.append((cases, cost.calls, cost.wall, cost.cpu, cost.megabytes))
        print_row(["", *(f"× {large / small:.1f}" for small, large in zip(*costs, strict=True))])


if __name__ == "__main__":
    main()
