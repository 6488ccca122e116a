"""Real installs into an empty environment, with only the declared dependencies."""

import sys

import pytest

from testbed.places import PROJECT
from tests.support.installed import assert_does_the_main_job, build_wheel, run


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_does_the_main_job(source, repo, server, tmp_path):
    package = build_wheel(tmp_path) if source == "wheel" else f"git+{PROJECT.as_uri()}"
    venv = tmp_path / "venv"
    run(sys.executable, "-m", "venv", venv, cwd=tmp_path)
    run(venv / "bin" / "pip", "install", package, cwd=tmp_path)

    assert_does_the_main_job(venv, repo, server)
