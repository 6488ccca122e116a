"""Files that would use all the memory or time there is, through the command and under a cap."""

import io
import json
import resource
import subprocess
import sys
import zipfile

import pytest

from tests.support.projects import FILES, config, with_case
from tests.support.repo import clean_environment

MEMORY, CPU_SECONDS, GIANT = 1 << 30, 20, 4 << 30
BOMB = "x-0: &a0 lol\n" + "".join(
    f"x-{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12)
)


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))


def capped(repo, *arguments):
    done = subprocess.run(
        [sys.executable, "-I", "-m", "gate", *arguments],
        cwd=repo.path,
        env=clean_environment(OPENBLAS_NUM_THREADS="1"),
        preexec_fn=cap,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert "Traceback" not in done.stderr
    return done


def packed_zeros():
    packed = io.BytesIO()
    with (
        zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/worksheets/sheet1.xml", "w") as member,
    ):
        for _ in range(129):
            member.write(bytes(1 << 20))
    return packed.getvalue()


def prompt(text):
    return {"prompt.md": text}, "prompt.md:1: "


def dataset(name, content):
    return config(dataset=name) | {name: content}, name


RUNAWAYS = {
    "aliases in gate.yml": ({"gate.yml": BOMB}, "gate.yml:7: ", "aliases stand for over"),
    "aliases in a dataset": (*dataset("cases.yml", BOMB), "aliases stand for over"),
    "aliases in a prompt": (config(prompt="p.yml") | {"p.yml": BOMB}, "p.yml:7: ", "aliases"),
    "a loop without end": (
        *prompt("{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}"),
        "takes over 2 seconds",
    ),
    "one long sum": (*prompt("{{ 9 ** (9 ** 9) }}"), "takes over 2 seconds"),
    "a text of gigabytes": (*prompt("{{ input * 999999999 }}"), "needs over 256 MB"),
    "output without end": (
        *prompt("{% for a in range(99999) %}{{ input * 999 }}{% endfor %}"),
        "renders to over",
    ),
    "an include of itself": (*prompt("{% include 'prompt.md' %}"), "without end"),
    "a wide format": (
        config(template="format") | {"prompt.md": "{input:>9999999999}"},
        "prompt.md:1: ",
        "not a plain variable",
    ),
    "a constant that doubles": (
        config(prompt="p.py#A") | {"p.py": "A = 'ab'\n" + "A = A + A\n" * 60},
        "p.py:61: ",
        "cannot be read",
    ),
    "counted repeats": (
        with_case(0, checks=[{"regex": "((a{999}){999}){999}"}]),
        "cases.jsonl:1: ",
        "too large",
    ),
    "nesting": (*dataset("cases.json", "[" * 1_000_000), "nested more than"),
    "a packed workbook": (*dataset("cases.xlsx", packed_zeros), "unpacks to over 128 MB"),
}


@pytest.mark.parametrize("name", RUNAWAYS)
def test_what_runs_away_is_refused_by_name(repo, name):
    files, place, words = RUNAWAYS[name]
    repo.commit(FILES)
    repo.write({file: made() if callable(made) else made for file, made in files.items()})
    done = capped(repo, "run")
    assert done.returncode == 2
    assert place in done.stderr and words in done.stderr


@pytest.mark.parametrize(
    ("file", "arguments"),
    [
        ("gate.yml", ["lint"]),
        ("prompt.md", ["run"]),
        ("cases.jsonl", ["run"]),
        ("scores.csv", ["compare", "scores.csv", "scores.csv"]),
        ("promptfooconfig.yaml", ["import", "--out", "new"]),
    ],
)
def test_a_giant_file_is_refused_unread(repo, file, arguments):
    repo.commit(FILES)
    with (repo.path / file).open("ab") as sparse:
        sparse.truncate(GIANT)
    done = capped(repo, *arguments)
    assert done.returncode == 2
    assert f"{file}: It is larger than" in done.stderr


def test_an_alias_bomb_is_not_imported(repo):
    repo.write({"promptfooconfig.yaml": BOMB + "prompts: *a11"})
    done = capped(repo, "import")
    assert done.returncode == 2 and "aliases stand for over" in done.stderr


@pytest.mark.parametrize(
    "check",
    [
        {"not_regex": "^(a|aa)+$"},
        {"json_schema": {"pattern": "^(a|aa)+$"}},
    ],
)
def test_a_pattern_that_runs_away_costs_its_limit_once_and_is_never_green(repo, server, check):
    answer = "a" * 60 + "!"
    server.reply = lambda call: json.dumps(answer) if "json_schema" in check else answer
    cases = [{"input": f"Question {n}", "checks": [check]} for n in range(30)]
    repo.commit(FILES | config(model=server.model()) | {"cases.jsonl": cases})
    repo.write({"prompt.md": "Be brief."})
    done = capped(repo, "run")
    assert done.returncode == 3
    assert "simplify its pattern" in " ".join(done.stdout.split())
