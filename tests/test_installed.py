"""The wheel and the image's lock file, with no network. testbed/ installs for real."""

import re
import sys
import sysconfig
import tomllib
import zipfile
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support.installed import PROJECT, assert_does_the_main_job, build_wheel, run


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    return build_wheel(tmp_path_factory.mktemp("dist"))


def test_the_wheel_holds_every_file_of_the_package(wheel):
    files = [file for file in (PROJECT / "gate").rglob("*") if file.is_file()]
    wanted = {file.relative_to(PROJECT).as_posix() for file in files if file.suffix != ".pyc"}

    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == wanted


def test_the_wheel_does_the_main_job_outside_the_checkout(wheel, repo, server, tmp_path):
    venv = tmp_path / "venv"
    run(sys.executable, "-m", "venv", "--without-pip", venv, cwd=tmp_path)
    pip = [sys.executable, "-m", "pip", "--python", venv / "bin" / "python"]
    run(*pip, "install", "--no-deps", "--no-index", wheel, cwd=tmp_path)
    # Lends the dependencies. The editable install is not lent, as nested .pth files are not read.
    packages = Path(sysconfig.get_path("purelib", vars={"base": venv}))
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))

    assert_does_the_main_job(venv, repo, server)


def test_the_images_lock_file_meets_the_projects_requirements():
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text())
    wanted = project["project"]["dependencies"] + project["build-system"]["requires"]
    wanted += project["project"]["optional-dependencies"]["mcp"]
    lock = (PROJECT / "requirements.lock").read_text()
    pins = dict(re.findall(r"^([\w.-]+)==(\S+) \\\n +--hash=", lock, re.MULTILINE))

    for requirement in map(Requirement, wanted):
        pin = pins.get(canonicalize_name(requirement.name))
        assert pin and pin in requirement.specifier, f"Run `make lock` for {requirement}."
