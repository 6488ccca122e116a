"""Gates two changes to datasets/tickets in a scratch repository, on a real local model."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import click

PROJECT = Path(__file__).resolve().parent.parent
SUITE = PROJECT / "datasets" / "tickets"
SCRATCH = PROJECT / ".demo" / "tickets"

REWORDINGS = {
    "You sort support tickets into topics.": "You sort support tickets into four topics.",
    "screens, buttons and updates": "screens, buttons and freezes",
    "The app keeps crashing.": "The app keeps on crashing.",
}
# The model copies the new label, which nothing downstream knows.
RELABELLING = {
    'my profile."\'}\n- {role: assistant, content: "Topic: account"}': (
        'my profile."\'}\n- {role: assistant, content: "Topic: login"}'
    )
}


def edited(text: str, edits: dict[str, str]) -> str:
    for old, new in edits.items():
        text = text.replace(old, new)
    return text


def git(*arguments: str) -> None:
    identity = ["-c", "user.name=Demo", "-c", "user.email=demo@example.com"]
    options = [*identity, "-c", "commit.gpgsign=false", "--no-pager"]
    subprocess.run(["git", *options, *arguments], cwd=SCRATCH, check=True)


def create_repository() -> None:
    shutil.rmtree(SCRATCH, ignore_errors=True)
    shutil.copytree(SUITE, SCRATCH)
    (SCRATCH / ".gitignore").write_text("reports/\n")
    git("init", "--quiet", "--initial-branch=main")
    git("add", "--all")
    git("commit", "--quiet", "--message=Sort support tickets")


def propose(branch: str, edits: dict[str, str]) -> None:
    git("switch", "--quiet", "--create", branch, "main")
    prompt = SCRATCH / "prompt.yml"
    prompt.write_text(edited(prompt.read_text(), edits))
    git("commit", "--quiet", "--all", "--message=Tidy the prompt")
    git("diff", "--unified=0", "main")


def run_gate(branch: str) -> str:
    """Returns the verdict."""
    reports = Path("reports", branch)
    (SCRATCH / reports).mkdir(parents=True)
    arguments = ["run", "--base", "main", "--json", f"{reports}/result.json"]
    arguments += ["--markdown", f"{reports}/comment.md", "--html", f"{reports}/report.html"]
    click.secho(f"\n$ gate {' '.join(arguments)}\n", bold=True)
    subprocess.run([sys.executable, "-I", "-m", "gate", *arguments], cwd=SCRATCH, check=False)
    result = SCRATCH / reports / "result.json"
    return json.loads(result.read_text())["verdict"] if result.exists() else "no result"


def main() -> None:
    began = time.monotonic()
    click.echo("The first run downloads the model, 270 MB.")
    create_repository()
    changes = [
        ("tidy-up", "Four small edits. One of them does harm.", REWORDINGS | RELABELLING, "fail"),
        ("tidy-up-mended", "The same change without that edit.", REWORDINGS, "pass"),
    ]
    for number, (branch, story, edits, expected) in enumerate(changes, 1):
        click.secho(f"\n== Change {number} of {len(changes)}. {story}\n", bold=True)
        propose(branch, edits)
        if (verdict := run_gate(branch)) != expected:
            sys.exit(f"The demo expected the verdict {expected}, but got: {verdict}.")
    click.secho(f"\n== Done in {time.monotonic() - began:.0f} s. The reports:\n", bold=True)
    for report in sorted(SCRATCH.glob("reports/*/*")):
        click.echo(f"  {report.relative_to(PROJECT)}")
    click.echo(f"\nTo try edits of your own, change prompt.yml in {SCRATCH.relative_to(PROJECT)}")
    gate = os.path.relpath(Path(sys.executable).with_name("gate"), SCRATCH)
    click.echo(f"and run there: {gate} run")


if __name__ == "__main__":
    main()
