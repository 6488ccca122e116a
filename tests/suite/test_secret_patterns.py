import pytest

from gate.masking import MASK
from gate.suite.secret_patterns import find_secret

RANDOM = "a1B2c3D4e5F6g7H8i9J0" * 3


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        (f"key=sk-ant-api03-{RANDOM}", "Anthropic"),
        (f"密钥sk-proj-{RANDOM}", "OpenAI"),
        (f"github_pat_{RANDOM}", "GitHub"),
        ("AKIA" + RANDOM[:16].upper(), "AWS"),
        (f"AIza{RANDOM[:35]}", "Google"),
        (f"eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM}", "JSON Web Token"),
        ("-----BEGIN RSA " + "PRIVATE KEY-----", "private key"),
        (f"postgres://app:{RANDOM}@db/orders", "password"),
        (f"It is {MASK}.", "this environment"),
    ],
)
def test_a_secret_is_named_by_its_kind(text, kind):
    assert kind in find_secret(text)
    assert RANDOM[:8] not in find_secret(text)


@pytest.mark.parametrize(
    "text",
    [
        f"task-{RANDOM}",
        "sk-learn-is-a-well-known-python-library",
        "sk-" + "x" * 40,
        "AKIAIOSFODNN7EXAMPLE",
        "postgres://user:password@host/db and postgres://app:${DB_PASSWORD}@host",
        "commit 3f786850e387550fdab836ed7e6dc881de23001b by a@example.com",
    ],
)
def test_look_alikes_are_no_secret(text):
    assert find_secret(text) is None
