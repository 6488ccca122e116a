import pytest
from hypothesis import settings

from tests.support.model_server import ModelServer
from tests.support.repo import Repo

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "repo")


@pytest.fixture
def server():
    with ModelServer() as running:
        yield running
