import io
import json
import os
import subprocess
import sys
from itertools import islice
from pathlib import Path

import pydantic

from gate import recorder as module
from gate.recorder import Recorder


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_an_execution_is_written_as_it_was_when_recorded(tmp_path):
    class Reply(pydantic.BaseModel):
        role: str = "assistant"
        content: str = "你好"

    recorder = Recorder(tmp_path / "new" / "log.jsonl", suite="support")
    messages = [{"role": "user", "content": "Hi"}]
    id = recorder.record(messages, Reply(), prompt_version=7)
    messages.clear()
    assert recorder.flush(30)
    (line,) = lines(tmp_path / "new" / "log.jsonl")
    assert line.pop("timestamp") > 1e9
    assert line == {
        "id": id,
        "suite": "support",
        "prompt_version": 7,
        "input": [{"role": "user", "content": "Hi"}],
        "output": {"role": "assistant", "content": "你好"},
    }


def test_nothing_raises(tmp_path):
    class Hostile:
        def __str__(self):
            raise RuntimeError

    circle = []
    circle.append(circle)
    recorder = Recorder(tmp_path)
    assert [recorder.record("q", bad) for bad in (circle, Hostile(), {(1, 2): 3})] == [None] * 3
    recorder.record("q", "the log is a folder")
    recorder.flush(30)
    assert (recorder.dropped, type(recorder.last_error)) == (4, IsADirectoryError)


def test_a_hung_disk_blocks_nothing_and_holds_bounded_memory(tmp_path):
    # Writing to a pipe hangs until somebody reads it.
    os.mkfifo(log := tmp_path / "log.jsonl")
    with log.open("rb+", buffering=0) as pipe:
        recorder = Recorder(log)
        ids = [recorder.record("q", "a" * 2**20) for _ in range(40)]
        assert (recorder.dropped, ids.count(None), recorder.flush(0.01)) == (9, 9, False)
        written = islice(io.BufferedReader(pipe), 31)
        assert [json.loads(line)["id"] for line in written] == ids[:31]
    assert recorder.flush(30)


def test_a_torn_line_does_not_take_the_next_with_it(tmp_path):
    log = tmp_path / "log.jsonl"
    log.write_text('{"input": "cut sh')
    recorder = Recorder(log)
    recorder.record("q", "a")
    recorder.flush(30)
    assert json.loads(log.read_text().splitlines()[1])["output"] == "a"


def test_forked_workers_share_a_log_and_flush_at_exit_without_any_package(tmp_path):
    program = """
import os, runpy, sys
recorder = runpy.run_path(sys.argv[1])["Recorder"](sys.argv[2])
recorder.record("before the fork", "a")
children = [os.fork()]
if children[0]:
    children.append(os.fork())
for n in range(200):
    recorder.record(f"{os.getpid()} {n}", "a" * 5000)
if all(children):
    for child in children:
        os.waitpid(child, 0)
"""
    log = tmp_path / "log.jsonl"
    subprocess.run([sys.executable, "-IS", "-c", program, Path(module.__file__), log], check=True)
    written = [json.loads(line) for line in log.read_text().split("\n") if line]
    assert len({line["input"] for line in written}) == len(written) == 601
