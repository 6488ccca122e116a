"""What a whole process costs, its children included."""

import os
import platform
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from benchmarks.speed.server import Server
from tests.support.repo import clean_environment

GATE = Path(sys.executable).with_name("gate")


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    megabytes: float
    calls: int


def measure(
    command: Sequence[object],
    folder: Path,
    server: Server,
    *,
    exit_code: int = 0,
    env: Mapping[str, str] | None = None,
) -> Cost:
    calls_before, began = server.calls, time.perf_counter()
    with tempfile.TemporaryFile("w+") as output:
        process = subprocess.Popen(
            [str(word) for word in command],
            cwd=folder,
            env=clean_environment(**(env or {})),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - began
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != exit_code:
            output.seek(0)
            sys.exit(f"{process.args} ended with {process.returncode}:\n{output.read()[-3000:]}")
    cpu = usage.ru_utime + usage.ru_stime
    return Cost(wall, cpu, usage.ru_maxrss / 1024, server.calls - calls_before)


def typical(costs: Sequence[Cost]) -> Cost:
    return Cost(
        median(cost.wall for cost in costs),
        median(cost.cpu for cost in costs),
        median(cost.megabytes for cost in costs),
        max(cost.calls for cost in costs),
    )


def print_row(cells: Iterable[object]) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def print_header(*titles: str) -> None:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    names = (line.split(":")[1].strip() for line in lines if line.startswith("model name"))
    print(
        f"{next(names, platform.machine())}, {os.cpu_count()} cores, Python "
        f"{platform.python_version()}, load {os.getloadavg()[0]:.1f} at the start.\n"
    )
    print_row(titles)
    print_row("---" for _ in titles)
