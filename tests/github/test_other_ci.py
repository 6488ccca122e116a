"""The job that the docs give for another CI system."""

import os
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml

from tests.support.github_project import BROKEN, HARMLESS
from tests.support.repo import clean_environment

PAGE = (Path(__file__).parents[2] / "docs" / "other-ci.md").read_text()
JOB = yaml.safe_load(re.search(r"```yaml\n(.*?)```", PAGE, re.S)[1])["prompt-gate"]


@pytest.mark.parametrize(("prompt", "exit_code"), [(BROKEN, 1), (HARMLESS, 0)], ids=range(2))
def test_its_script_exits_by_the_verdict_and_leaves_its_artifacts(hub, repo, prompt, exit_code):
    repo.git("remote", "add", "origin", hub.origin.path)
    repo.git("fetch", "origin", hub.push("topic", {"prompt.md": prompt}))
    repo.git("switch", "--detach", "FETCH_HEAD")
    script = "\n".join(line for line in JOB["script"] if not line.startswith("pip "))
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    variables = JOB["variables"] | hub.secrets | {"TARGET": "main", "CI": "true", "PATH": path}

    done = subprocess.run(["sh", "-ec", script], cwd=repo.path, env=clean_environment(**variables))

    assert done.returncode == exit_code
    assert all((repo.path / n).exists() for n in JOB["artifacts"]["paths"] + JOB["cache"]["paths"])
    junit = ElementTree.parse(repo.path / JOB["artifacts"]["reports"]["junit"]).getroot()
    assert (junit.get("failures") != "0") == bool(exit_code)
