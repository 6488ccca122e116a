"""Replay a month of made-up traffic, with a planted drift, through `gate monitor`.

It needs no key and no network: monitor_stand_ins.py scripts the model, the judge and the suggester.
Usage: python demo/monitor.py [FOLDER]
"""

import contextlib
import io
import json
import os
import random
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path

from monitor_stand_ins import ITEMS, POLICY, PROMPT, StandIns, support_answer

from gate.cli.main import gate
from gate.monitor.times import DAY, day_of, show_time
from gate.recorder import Recorder

DAYS, A_DAY = 30, 450
DRIFT_DAY, NEW_VERSION_DAY = 25, 22
MARK = ".monitor-demo"
CONFIG = """\
suites:
  support:
    prompt: support.md
    dataset: support.jsonl
    criteria: [relevance, completeness, tone]
    model: &stand_in {{provider: openai, name: stand-in, base_url: "{url}/v1"}}
    judge: &judge {{provider: openai, name: stand-in-judge, base_url: "{url}/v1"}}
  summaries:
    prompt: summaries.md
    dataset: reviews.jsonl
    criteria: [accuracy, clarity]
    model: *stand_in
    judge: *judge
  replies:
    prompt: replies.md
    dataset: reviews.jsonl
    criteria: [relevance, tone]
    model: *stand_in
    judge: *judge
monitor:
  logs: logs
  dashboard: dashboard.html
  dashboard_patches: true
  alerts:
    webhook: {{url_env: GATE_WEBHOOK_URL}}
"""


def set_up(folder: Path, url: str) -> None:
    if (folder / MARK).exists():
        shutil.rmtree(folder)
    elif folder.exists() and any(folder.iterdir()):
        sys.exit(f"{folder} is not empty. Name another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    questions = [asked.format(item=item) for asked in POLICY for item in ITEMS[:3]]
    files = {
        MARK: "",
        ".gitignore": "logs/\n",
        "gate.yml": CONFIG.format(url=url),
        "support.md": PROMPT,
        "support.jsonl": "".join(json.dumps({"input": question}) + "\n" for question in questions),
        "summaries.md": "Summarize the customer's review in one sentence.\n",
        "replies.md": "Thank the customer for the review.\n",
        "reviews.jsonl": '{"input": "The kettle is quiet and quick."}\n',
    }
    for name, text in files.items():
        (folder / name).write_text(text)
    subprocess.run(["git", "init", "-q", folder], check=True)


def serve_a_day(recorder: Recorder, day: int, start: float, dice: random.Random) -> None:
    for number in range(A_DAY):
        item, when = dice.choice(ITEMS), start + DAY * number / A_DAY
        question = dice.choice(list(POLICY)).format(item=item) + f" Order {dice.randrange(10**5)}."
        review = f"I have had {item} for {dice.randrange(2, 400)} days and like it."
        opening, version = ("In summary, t", 1) if day < NEW_VERSION_DAY else ("T", 2)
        for suite, asked, answer, prompt_version in (
            ("support", question, support_answer(question, dice, drifted=day >= DRIFT_DAY), 7),
            ("summaries", review, f"{opening}he customer likes it.", version),
            ("replies", review, "Thank you for telling us.", 3),
        ):
            id = f"{dice.getrandbits(48):012x}"
            fields = {"id": id, "timestamp": when, "prompt_version": f"v{prompt_version}"}
            recorder.record(asked, answer, suite=suite, **fields)
    recorder.flush(60)


def run(*arguments: str, quietly: bool = False) -> tuple[int, str]:
    """The real command, in this process to spare thirty start-ups."""
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        code = gate.main(list(arguments), prog_name="gate", standalone_mode=False) or 0
    said = f"\n$ gate {shlex.join(arguments)}\n{printed.getvalue()}"
    if not quietly or code > 1:
        print(said, end="")
    if code > 1:
        sys.exit(code)
    return code, said


def replay(stand_ins: StandIns) -> None:
    first_day, dice = day_of(time.time()) - DAYS, random.Random(7)
    recorder = Recorder(Path("logs/executions.jsonl").resolve())
    for day in range(1, DAYS + 1):
        start = (first_day + day - 1) * DAY
        serve_a_day(recorder, day, start, dice)
        midnight, told = show_time(start + DAY, "%Y-%m-%d"), len(stand_ins.posts)
        code, said = run("monitor", "--as-of", midnight, quietly=True)
        if len(stand_ins.posts) > told:
            print(f"\n===== Day {day} =====", said, sep="", end="")
        if code:
            run("monitor", "--as-of", f"{midnight}T00:20", "ack", "1", "--by", "on-call")


def main() -> None:
    folder = Path(sys.argv[1] if len(sys.argv) > 1 else ".demo/monitor").resolve()
    stand_ins = StandIns()
    set_up(folder, stand_ins.url)
    os.chdir(folder)
    os.environ.pop("GATE_MONITOR_STORE", None)
    os.environ |= {"GATE_WEBHOOK_URL": f"{stand_ins.url}/webhook", "OPENAI_API_KEY": "none"}
    print(
        f"Replaying {DAYS} days of made-up traffic, {A_DAY} executions a day in each of three "
        f"suites.\nScripts stand in for the model, the judge and the suggester.\n"
        f"On day {DRIFT_DAY} the support model turns vague, with no commit. Quiet days are hidden."
    )
    replay(stand_ins)
    run("monitor", "suggestion")
    print("\nThe webhook received:", *stand_ins.posts, sep="\n  ")
    print(f"\nOpen {(folder / 'dashboard.html').as_uri()}")


if __name__ == "__main__":
    main()
