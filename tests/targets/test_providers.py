"""What the two model APIs are sent, and how their replies are read."""

import ssl

import pytest
import trustme

from gate.records.target import ModelSpec
from gate.targets import openai_api
from gate.targets.endpoints import find_endpoint
from tests.support.calling import ask
from tests.support.model_server import ModelServer, Raw

KEY = "key-0123456789"


def choice(message, reason="stop", **more):
    return Raw(200, {"choices": [{"message": message, "finish_reason": reason}], **more})


def test_an_openai_request_holds_only_what_was_set(server):
    ask(server.model(params={"seed": 7, "stream": True}), environ={"OPENAI_API_KEY": KEY})

    (call,) = server.calls
    assert (call.path, call.headers["authorization"]) == ("/v1/chat/completions", f"Bearer {KEY}")
    turns = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hello"}]
    assert call.body == {"model": "test-model", "seed": 7, "messages": turns}


def test_an_anthropic_request_has_its_system_prompt_apart_and_a_limit(server):
    ask(server.model(provider="anthropic"), environ={"ANTHROPIC_API_KEY": KEY})

    (call,) = server.calls
    assert (call.path, call.headers["x-api-key"]) == ("/v1/messages", KEY)
    assert call.headers["anthropic-version"]
    assert call.body == {
        "model": "test-model",
        "max_tokens": 4096,
        "system": "Be brief.",
        "messages": [{"role": "user", "content": "Hello"}],
    }


@pytest.mark.parametrize(
    "message",
    [
        {"content": "<think>Hmm.</think>\nYes"},
        {"content": "Hmm.\n</think>\n\nYes"},
        {"content": "Yes", "reasoning_content": "Hmm."},
        {"content": "Yes", "reasoning": "Hmm."},
        {"content": [{"type": "thinking", "thinking": "Hmm."}, {"type": "text", "text": "Yes"}]},
    ],
)
def test_reasoning_is_kept_apart_from_the_answer(server, message):
    server.reply = lambda call: choice(message)

    answer = ask(server.model())

    assert (answer.text, answer.reasoning) == ("Yes", "Hmm.")


def test_anthropics_blocks_are_joined_and_its_cached_tokens_counted(server):
    blocks = [{"type": "thinking", "thinking": "Hmm."}, {"type": "something_new"}]
    blocks += [{"type": "text", "text": part} for part in ("Ye", "s")]
    usage = {"input_tokens": 1, "cache_read_input_tokens": 20, "cache_creation_input_tokens": 300}
    server.reply = lambda call: Raw(200, {"content": blocks, "usage": usage, "model": "m-2027"})

    answer = ask(server.model(provider="anthropic"))

    assert (answer.text, answer.reasoning) == ("Yes", "Hmm.")
    assert (answer.input_tokens, answer.served_by) == (321, "m-2027")


@pytest.mark.parametrize(
    ("provider", "reply", "ending"),
    [
        ("openai", choice({"content": None}, "length"), "cut_off"),
        ("openai", choice({"content": None, "refusal": "No."}), "refused"),
        ("openai", choice({"content": "Yes"}, "a_new_reason"), "complete"),
        ("openai", Raw(400, {"error": {"code": "context_length_exceeded"}}), "too_long"),
        ("openai", Raw(400, {"error": {"code": "content_filter"}}), "refused"),
        ("anthropic", Raw(200, {"content": [], "stop_reason": "max_tokens"}), "cut_off"),
        ("anthropic", Raw(200, {"content": [], "stop_reason": "refusal"}), "refused"),
        ("anthropic", Raw(400, {"error": {"message": "prompt is too long: 9 > 8"}}), "too_long"),
    ],
)
def test_what_the_prompt_causes_is_an_answer(server, provider, reply, ending):
    server.reply = lambda call: reply

    assert ask(server.model(provider=provider)).ending == ending
    assert len(server.calls) == 1


def test_a_price_that_is_not_known_is_not_zero(server):
    price = {"input": 100, "output": 200}
    assert ask(server.model()).cost is None
    assert ask(server.model(price=price)).cost == pytest.approx(0.002)

    server.reply = lambda call: choice({"content": "Yes"}, usage=None)
    assert ask(server.model(price=price)).cost is None


@pytest.mark.parametrize(
    ("settings", "sent"),
    [
        ({}, KEY),
        ({"base_url": "http://localhost:8080/v1"}, KEY),
        ({"base_url": "https://models.example.com/v1"}, ""),
        ({"base_url": "https://api.openai.com.example.com/v1"}, ""),
        ({"base_url": "https://models.example.com/v1", "api_key_env": "THEIRS"}, "their-key"),
    ],
)
def test_the_vendors_key_goes_to_no_third_party(settings, sent):
    model = ModelSpec(provider="openai", name="m", **settings)

    assert find_endpoint(model, {"OPENAI_API_KEY": KEY, "THEIRS": "their-key"}).key == sent


@pytest.mark.parametrize(
    ("url", "written", "sent"),
    [
        (None, "max_tokens", "max_completion_tokens"),
        ("https://shop.openai.azure.com/openai/v1", "max_tokens", "max_completion_tokens"),
        ("http://localhost:11434/v1", "max_completion_tokens", "max_tokens"),
    ],
)
def test_the_token_limit_gets_the_name_that_the_server_obeys(url, written, sent):
    model = ModelSpec(provider="openai", name="m", base_url=url, params={written: 9})
    endpoint = find_endpoint(model, {"OPENAI_API_KEY": KEY})

    assert openai_api.fixed_fields(model, endpoint) == {"model": "m", sent: 9}


def test_a_missing_key_is_named_before_any_call(server):
    fault = ask(server.model(api_key_env="SHOP_KEY"))

    assert (fault.kind, server.calls) == ("credentials", [])
    assert "SHOP_KEY" in fault.message


def test_a_certificate_must_be_trusted(tmp_path, short_waits):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    secure = ModelServer()
    secure.socket = context.wrap_socket(secure.socket, server_side=True)
    model = secure.model(base_url=secure.url.replace("http:", "https:"))

    with secure:
        assert "certificate verify failed" in ask(model).message
        assert ask(model, environ={"SSL_CERT_FILE": str(tmp_path / "ca.pem")}).text == "ok"


def test_a_proxy_is_used(server):
    model = server.model(base_url="http://models.invalid/v1")

    answer = ask(model, environ={"HTTP_PROXY": server.url.removesuffix("/v1")})

    assert (answer.text, server.calls[0].path) == ("ok", f"{model['base_url']}/chat/completions")
