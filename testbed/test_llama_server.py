"""Both HTTP providers against a real server."""

import json

import pytest

from testbed.tickets import HARMLESS, suite_files

pytestmark = pytest.mark.parametrize("provider", ["openai", "anthropic"])


def run(repo, model, secrets, prompt=HARMLESS):
    repo.commit(suite_files(model, categories=["app"]))
    repo.write({"prompt.yml": prompt})
    done = repo.gate("run", "--no-blame", "--json", "result.json", env=secrets, timeout=600)
    assert done.returncode != 2, done.stderr
    return json.loads((repo.path / "result.json").read_text())


def candidate_answers(result):
    samples = result["suites"][0]["samples"]
    return [sample["answer"] for sample in samples if sample["draw"]["variant"] == "candidate"]


def test_answers_and_usage_are_read(repo, llama, provider):
    result = run(repo, llama.model(provider), llama.secrets)

    assert result["verdict"] == "pass", result["reason"]
    answers = candidate_answers(result)
    assert {(answer["text"], answer["ending"]) for answer in answers} == {
        ("Topic: app", "complete")
    }
    assert all(250 < answer["input_tokens"] < 350 for answer in answers)
    assert all(0 < answer["output_tokens"] < 8 for answer in answers)


def test_an_answer_at_the_token_limit_is_cut_off(repo, llama, provider):
    result = run(repo, llama.model(provider, max_tokens=1), llama.secrets)

    assert {answer["ending"] for answer in candidate_answers(result)} == {"cut_off"}


def test_a_prompt_too_long_for_the_model_fails(repo, llama, provider):
    prompt = HARMLESS.replace("You sort", "Read with care. " * 400 + "You sort")

    result = run(repo, llama.model(provider), llama.secrets, prompt)

    assert result["verdict"] == "fail"
    assert {answer["ending"] for answer in candidate_answers(result)} == {"too_long"}


def test_a_wrong_key_decides_nothing(repo, llama, provider):
    result = run(repo, llama.model(provider), {"LLAMA_KEY": "not-the-key-of-this-server"})

    assert result["verdict"] == "inconclusive"
    assert "LLAMA_KEY" in result["reason"]
