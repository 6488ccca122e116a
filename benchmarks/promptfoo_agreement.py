"""Whether imported checks pass and fail the same answers as promptfoo itself.

    unshare -n sh -c 'ip link set lo up &&
        python benchmarks/promptfoo_agreement.py CHECKOUT/examples path/to/bin/promptfoo'

promptfoo and the examples' own code both run, so this refuses to start with a network.
Assertions that need a judge, a price or a clock are taken out. Answers come from a loopback
server, which pieces them together from the words that the config asserts on.
"""

import argparse
import asyncio
import json
import os
import random
import re
import shutil
import socket
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml
from promptfoo_examples import configs_with_assertions

from gate.checks.scorer import Scorer
from gate.errors import InputError
from gate.masking import Masker
from gate.records.answer import Answer, Fault
from gate.run.caller import open_caller
from gate.run.settings import CallSettings
from gate.suite.project import Suite, load_project
from gate.suite.sources import WorkingTree
from gate.workflows.importing.convert import convert, write_files

sys.path.insert(0, str(Path(__file__).parent.parent))
from tests.support.model_server import ModelServer

COMPUTED = re.compile(
    r"(not-)?(i?contains(-any|-all|-json)?|equals|is-json|regex|starts-with|levenshtein"
    r"|javascript|python|word-count|assert-set)"
)
MODELS = [f"style-{number}" for number in range(6)]
MOST_CASES = 60


def computed_only(node: Any, values: list[Any]) -> Any:
    if isinstance(node, list):
        return [computed_only(item, values) for item in node]
    if not isinstance(node, dict):
        return node
    node = {key: computed_only(value, values) for key, value in node.items()}
    if isinstance(node.get("assert"), list):
        node["assert"] = [
            one
            for one in node["assert"]
            if isinstance(one, dict) and COMPUTED.fullmatch(one.get("type", "equals"))
        ]
        values += [one.get("value") for one in node["assert"]]
    return node


def phrases(values: list[Any]) -> list[str]:
    found: list[str] = []
    for value in values:
        if isinstance(value, list):
            found += phrases(value)
        elif value is not None:
            text = value if isinstance(value, str) else json.dumps(value)
            found += [text, *re.findall(r"'([^'\n]+)'", text)]
    return found


def made_up_answer(model: str, prompt: str, words: list[str]) -> str:
    draw = random.Random(model + prompt)
    everything = " ".join([prompt, *words])
    some = " ".join(draw.sample(words, len(words) // 2))
    return [
        everything,
        everything.upper(),
        some or "I do not know.",
        draw.choice(words or ["42"]),
        f" {draw.choice(words or ['42'])}\n",
        json.dumps({"answer": some, "color": "yellow", "score": 0.9}),
    ][MODELS.index(model)]


async def our_verdicts(suite: Suite, root: Path, words: list[str]) -> list[tuple[str, bool | str]]:
    verdicts: list[tuple[str, bool | str]] = []
    async with (
        open_caller(CallSettings(), {}, Masker({})) as caller,
        Scorer(suite.policy, caller, code=WorkingTree(root)) as scorer,
    ):
        assert suite.variant.model
        model = suite.variant.model.name
        for case in suite.cases:
            request = suite.variant.request(case)
            prompt = spoken([(turn.role, turn.content) for turn in request.messages])
            score = await scorer.score(
                case, Answer(text=made_up_answer(model, prompt, words)), request
            )
            passed = score.message if isinstance(score, Fault) else score.passed
            verdicts.append((f"{model} {prompt}", passed))
    return verdicts


def spoken(turns: list[tuple[str, str]]) -> str:
    return "\n".join(f"{role}: {text.strip()}" for role, text in turns)


def their_verdicts(root: Path, promptfoo: str) -> list[tuple[str, bool | str]]:
    quiet = ("TELEMETRY", "UPDATE", "SHARING", "REMOTE_GENERATION")
    environ = {f"PROMPTFOO_DISABLE_{name}": "1" for name in quiet} | {
        "PATH": os.environ["PATH"],
        "HOME": str(root),
        "OPENAI_API_KEY": "unused",
        "PROMPTFOO_PYTHON": sys.executable,
    }
    command = [promptfoo, "eval", "-c", "sample.yaml", "-o", "results.json", "--no-cache"]
    # Where an example still needs a service, promptfoo goes on retrying it.
    with suppress(subprocess.TimeoutExpired):
        subprocess.run(command, cwd=root, env=environ, capture_output=True, timeout=120)
    if not (root / "results.json").exists():
        return []
    verdicts: list[tuple[str, bool | str]] = []
    for row in json.loads((root / "results.json").read_text())["results"]["results"]:
        prompt = row["prompt"]["raw"]
        turns = [{"role": "user", "content": prompt}]
        if re.match(r"\s*(\[\s*\{|- role:)", prompt):
            turns = yaml.safe_load(prompt)
        said = spoken([(turn["role"], str(turn["content"])) for turn in turns])
        verdicts.append((f"{row['provider']['label']} {said}", row["success"]))
    return verdicts


def compare(config: Path, promptfoo: str, server: Any, root: Path) -> Counter[str] | None:
    """None where the import lists a lost test, assertion or prompt, or nothing is left to check."""
    shutil.copytree(config.parent, root)
    subprocess.run(["git", "init", "-q", str(root)], check=True)
    values: list[Any] = []
    written = computed_only(yaml.safe_load(config.read_text()), values)
    kept = ("prompts", "tests", "defaultTest", "scenarios", "assertionTemplates")
    sample = {key: written[key] for key in kept if key in written}
    sample["providers"] = [
        {"id": f"openai:chat:{model}", "label": model, "config": {"apiBaseUrl": server.url}}
        for model in MODELS
    ]
    (root / "sample.yaml").write_text(yaml.safe_dump(sample))
    try:
        imported = convert(root / "sample.yaml", root)
    except InputError:
        return None
    if imported.problems or any(part != "setting" for part, _ in imported.draft.losses):
        return None
    write_files(imported.draft)
    suites = load_project(WorkingTree(root), "gate.yml").suites.values()
    checks = [check for suite in suites for case in suite.cases for check in case.checks]
    real = [check for check in checks if (check.kind, check.minimum) != ("length", 1)]
    uncomputed = any(check.kind in ("rubric", "similar", "cost", "latency") for check in checks)
    if not real or uncomputed or sum(imported.case_counts.values()) > MOST_CASES * len(MODELS):
        return None
    from_sheets = [check.value for check in real if check.kind.startswith(("contains", "equals"))]
    words = sorted(set(phrases(values + from_sheets)))
    server.reply = lambda call: made_up_answer(
        call.body["model"],
        spoken([(turn["role"], str(turn["content"])) for turn in call.body["messages"]]),
        words,
    )
    theirs = Counter(their_verdicts(root, promptfoo))
    ours = Counter(v for suite in suites for v in asyncio.run(our_verdicts(suite, root, words)))
    if not theirs:
        print(f"{config}: promptfoo did not run it")
        return None
    for side, only in (("ours", ours - theirs), ("promptfoo's", theirs - ours)):
        for asked, passed in list(only)[:2]:
            print(f"{config}: only {side}: {passed} for {asked[:300]!r}")
    agreed = ours & theirs
    print(f"{config}: {agreed.total()} of {theirs.total()} agree")
    passing = sum(count for (_, passed), count in agreed.items() if passed)
    return Counter(
        configs=1,
        answers=max(ours.total(), theirs.total()),
        both_pass=passing,
        both_fail=agreed.total() - passing,
        no_result_here=sum(n for (_, passed), n in ours.items() if isinstance(passed, str)),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("examples", type=Path)
    parser.add_argument("promptfoo")
    parser.add_argument("--sample", type=int, default=40, help="how many configs to compare")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("Run this in a network namespace that has nothing but loopback.")
    configs = configs_with_assertions(given.examples)
    random.Random(given.seed).shuffle(configs)
    totals: Counter[str] = Counter()
    with ModelServer() as server:
        for config in configs:
            with tempfile.TemporaryDirectory() as scratch:
                totals.update(compare(config, given.promptfoo, server, Path(scratch) / "example"))
            if totals["configs"] == given.sample:
                break
    print(dict(totals))


if __name__ == "__main__":
    main()
