"""The `local` provider on real models."""

import asyncio
import json
import shutil
import subprocess
import sys

import pytest
import torch
import transformers
from huggingface_hub import snapshot_download

from gate.records.answer import Message, Request
from gate.records.target import ModelSpec
from gate.targets import local_runtime
from gate.targets.local import LocalModels
from testbed.places import CHAT_MODEL, EMBEDDING_MODEL

SYSTEM = "You are a helpful AI assistant named SmolLM, trained by Hugging Face"
QUESTIONS = [
    "What is the capital of France?",
    "Name a fruit.",
    "Why is the sky blue on a clear day?",
]


def chat(question, system=SYSTEM):
    return Request(messages=(Message("system", system), Message("user", question)))


def model(name=CHAT_MODEL, timeout=120, **params):
    params = {"temperature": 0, "max_tokens": 12, **params}
    return ModelSpec(provider="local", name=name, timeout=timeout, params=params)


@pytest.fixture(scope="module")
def ask():
    """Asks all at once."""
    models = LocalModels()

    async def gather(spec, requests):
        return await asyncio.gather(*(models.complete(spec, request) for request in requests))

    with asyncio.Runner() as runner, pytest.MonkeyPatch.context() as patch:
        # In bfloat16, rounding could tip a close choice of token.
        patch.setattr(local_runtime, "_fastest_type", lambda: torch.float32)
        yield lambda spec, *requests: runner.run(gather(spec, requests))
        runner.run(models.aclose())


def test_batching_and_prompt_reuse_change_no_answer(ask):
    tokenizer = transformers.AutoTokenizer.from_pretrained(CHAT_MODEL)
    network = transformers.AutoModelForCausalLM.from_pretrained(CHAT_MODEL, dtype=torch.float32)

    def plainly(request):
        turns = [{"role": turn.role, "content": turn.content} for turn in request.messages]
        inputs = tokenizer.apply_chat_template(
            turns, add_generation_prompt=True, return_tensors="pt"
        )
        tokens = network.generate(**inputs, max_new_tokens=12, do_sample=False)[0]
        return tokenizer.decode(tokens[inputs["input_ids"].shape[1] :], skip_special_tokens=True)

    systems = (SYSTEM, SYSTEM.replace("named SmolLM", "who talks like a pirate"))
    requests = [chat(question, system) for question in QUESTIONS for system in systems]
    expected = [plainly(request) for request in requests]

    assert [answer.text for answer in ask(model(), *requests)] == expected
    assert ask(model(), requests[0])[0].text == expected[0]
    assert "Paris" in expected[0]


def test_a_temperature_makes_repeats_differ(ask):
    answers = ask(model(temperature=1), *[chat("Tell me a story.")] * 8)

    assert len({answer.text for answer in answers}) > 4


def test_endings(ask):
    capital, essay, endless = chat(QUESTIONS[0]), chat("Write an essay."), chat("word " * 9000)

    answers = ask(model(), capital, essay, endless)
    [stopped] = ask(model(stop=[" of"]), capital)

    assert [answer.ending for answer in answers] == ["complete", "cut_off", "too_long"]
    assert answers[1].output_tokens == 12
    assert (stopped.text, stopped.ending) == ("The capital", "complete")


def test_a_time_out_is_a_fault_and_no_answer(ask):
    [fault] = ask(model(timeout=0.001), chat("Write an essay."))

    assert fault.kind == "provider" and "timeout" in fault.message


def test_closing_ends_a_generation():
    async def close_midway():
        models = LocalModels()
        await models.complete(model(max_tokens=1), chat("Hello"))
        story = chat("Write a very long story.", system="You write novels.")
        call = asyncio.create_task(models.complete(model(max_tokens=4000), story))
        await asyncio.sleep(0.2)
        await models.aclose()
        return await call

    assert asyncio.run(close_midway()).kind == "stopped"


def test_pickled_weights_are_not_read(ask, tmp_path):
    transformers.AutoConfig.from_pretrained(CHAT_MODEL).save_pretrained(tmp_path)
    torch.save({}, tmp_path / "pytorch_model.bin")

    [fault] = ask(model(str(tmp_path)), chat("Hello"))

    assert fault.final and "safetensors" in fault.message


def test_a_models_own_code_is_not_run(ask, tmp_path):
    classes = {"AutoConfig": "own.Config", "AutoModelForCausalLM": "own.Model"}
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "own", "auto_map": classes}))
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")

    [fault] = ask(model(str(tmp_path)), chat("Hello"))

    assert fault.final and "custom code" in fault.message
    assert not (tmp_path / "ran").exists()


def test_local_embeddings_tell_a_paraphrase_from_another_answer(repo, server, tmp_path):
    files = ["*.json", "*.txt", "*.safetensors"]
    folder = shutil.copytree(
        snapshot_download(EMBEDDING_MODEL, allow_patterns=files), tmp_path / "m"
    )
    replies = {"near": "You will get your money back within a week.", "far": "We close at six."}
    server.reply = lambda call: replies[call.user]
    check = {"similar": {"value": "Your money will be refunded in seven days.", "min": 0.6}}
    suite = {"prompt": "prompt.md", "dataset": "cases.jsonl", "model": server.model()}
    suite["embedder"] = {"provider": "local", "name": str(folder)}
    cases = [{"id": name, "input": name, "checks": [check]} for name in replies]
    repo.commit({"gate.yml": {"suites": {"s": suite}}, "prompt.md": "Help.", "cases.jsonl": cases})

    done = repo.gate("run", "--all", "--json", "result.json")

    assert done.returncode == 0, done.stdout + done.stderr
    samples = json.loads((repo.path / "result.json").read_text())["suites"][0]["samples"]
    scored = {(sample["draw"]["case_id"], sample["score"]["passed"]) for sample in samples}
    assert scored == {("near", True), ("far", False)}


def test_the_demo_names_the_category_and_the_line():
    from demo import pull_requests as demo

    done = subprocess.run([sys.executable, demo.__file__], capture_output=True, text=True)

    assert done.returncode == 0, done.stdout + done.stderr
    result = json.loads((demo.SCRATCH / "reports/tidy-up/result.json").read_text())
    [suite] = result["suites"]
    categories = suite["comparisons"][0]["categories"]
    assert [row["category"] for row in categories if row["status"] == "regressed"] == ["account"]
    [cause] = suite["blame"]["causes"]
    assert ["Topic: login" in "".join(edit["added"]) for edit in cause["edits"]] == [True]
