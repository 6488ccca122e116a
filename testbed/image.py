"""Builds the Dockerfile with buildah, and runs it as GitHub's runner runs a container action."""

import json
import os
import subprocess

from testbed.places import PROJECT, TOOLS

BASE = "python:3.11-slim"
IMAGE = "prompt-quality-gate"
CERTIFICATES = "/etc/ssl/certs/ca-certificates.crt"
RUNNER_USER = "1001:1001"


def run_buildah(*arguments):
    """Needs no daemon and no overlay mounts, and keeps its images in the project."""
    storage = ["--root", TOOLS / "images", "--runroot", TOOLS / "images-run"]
    return subprocess.run(
        ["buildah", *storage, "--storage-driver", "vfs", *arguments],
        env={"PATH": os.environ["PATH"], "BUILDAH_ISOLATION": "chroot"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def buildah(*arguments):
    done = run_buildah(*arguments)
    assert done.returncode == 0, done.stdout
    return done.stdout.strip()


def build_base():
    """Debian's Python 3.11 under the official image's name, so that no registry is needed."""
    archive = TOOLS / "base.tar"
    if not archive.exists():
        packages = "--include=python3,python3-venv,ca-certificates"
        command = ["mmdebstrap", "--quiet", "--variant=apt", packages, "bookworm", archive]
        subprocess.run(command, check=True)
    container = buildah("from", "scratch")
    buildah("add", container, archive, "/")
    buildah("run", container, "--", "/usr/bin/python3", "-m", "venv", "/opt/python")
    # The build trusts what this machine trusts, such as a company's proxy.
    for place in (CERTIFICATES, "/usr/local/share/ca-certificates/host.crt"):
        buildah("copy", container, CERTIFICATES, place)
    path = "PATH=/opt/python/bin:/usr/sbin:/usr/bin:/sbin:/bin"
    buildah("config", "--env", path, "--env", f"PIP_CERT={CERTIFICATES}", container)
    buildah("commit", "--rm", container, BASE)


def build_image():
    if run_buildah("inspect", "--type", "image", BASE).returncode:
        build_base()
    buildah("build", "--pull=never", "--tag", IMAGE, PROJECT)
    buildah("rmi", "--prune")


class Container:
    def __enter__(self):
        self.name = buildah("from", "--pull=never", IMAGE)
        return self

    def __exit__(self, *_):
        buildah("rm", self.name)

    def run(self, *command, options=()):
        return run_buildah("run", *options, self.name, "--", *command)

    def run_job(self, job, origin):
        """The checkout belongs to another user, and the paths are the runner's."""
        home = job.temp.with_name("home")
        home.mkdir()
        mounts = {
            job.workspace: "/github/workspace",
            job.temp: "/github/runner_temp",
            job.commands: "/github/file_commands",
            job.workflow: "/github/workflow",
            home: "/github/home",
        }
        subprocess.run(["chown", "-R", RUNNER_USER, *mounts], check=True)
        options = ["--workingdir", "/github/workspace", "--volume", f"{origin}:{origin}:ro"]
        for outside, inside in mounts.items():
            options += ["--volume", f"{outside}:{inside}"]
        for name, value in (job.environment | {"HOME": str(home)}).items():
            for outside, inside in mounts.items():
                value = value.replace(str(outside), inside)
            options += ["--env", f"{name}={value}"]
        image = json.loads(buildah("inspect", "--type", "image", IMAGE))
        done = self.run(*image["OCIv1"]["config"]["Entrypoint"], options=options)
        job.exit_code, job.log = done.returncode, done.stdout
        return job
