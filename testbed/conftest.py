from types import SimpleNamespace

import pytest

from testbed.image import Container, build_image
from testbed.llama_server import llama_server
from testbed.places import CHAT_MODEL
from tests.conftest import repo, server

__all__ = ["repo", "server"]


@pytest.fixture(scope="session")
def llama(tmp_path_factory):
    key = "testbed-key-5f1c0a9e7b3d"
    with llama_server(key, tmp_path_factory.mktemp("llama") / "server.log") as url:

        def model(provider, **params):
            return {
                "provider": provider,
                "name": CHAT_MODEL,
                "base_url": url,
                "api_key_env": "LLAMA_KEY",
                "params": {"temperature": 0, "max_tokens": 8, **params},
            }

        yield SimpleNamespace(model=model, key=key, secrets={"LLAMA_KEY": key})


@pytest.fixture(scope="session")
def container():
    build_image()
    with Container() as created:
        yield created
