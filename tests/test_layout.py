import ast
import subprocess
import sys
from pathlib import Path

from tests.support.routing import start

SOURCE = Path(__file__).parents[1] / "gate"
LAYERS = "records suite targets checks verdict run report workflows github monitor cli".split()  # noqa: SIM905


def imported_packages(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("gate."):
            yield node.module.split(".")[1]


def test_imports_point_only_up_the_layers():
    downward = [
        f"{path.relative_to(SOURCE)} imports {package}"
        for rank, layer in enumerate(LAYERS)
        for path in (SOURCE / layer).rglob("*.py")
        for package in imported_packages(path)
        if package in LAYERS[rank + 1 :]
    ]
    assert downward == []


def libraries_loaded(folder, *arguments):
    command = [sys.executable, "-I", "-X", "importtime", "-m", "gate", *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
    return {line.rpartition("|")[2].strip().split(".")[0] for line in done.stderr.splitlines()}


def test_help_and_an_idle_run_load_no_heavy_library(repo, server):
    start(repo, server)
    heavy = {"numpy", "scipy", "httpx", "aiohttp", "github", "sqlalchemy", "openpyxl", "mcp"}
    assert libraries_loaded(repo.path, "--help") & {"pydantic", *heavy} == set()
    assert libraries_loaded(repo.path, "run") & heavy == set()
