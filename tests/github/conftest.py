import pytest

from tests.support.github_hub import Hub
from tests.support.github_project import seed


@pytest.fixture
def hub(tmp_path, server):
    with Hub(tmp_path) as running:
        seed(running, server)
        yield running
