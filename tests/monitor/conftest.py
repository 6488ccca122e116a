import pytest

from tests.support.browser import browser, page
from tests.support.model_server import ModelServer
from tests.support.postgres import PostgresServer, find_binaries
from tests.support.production import Production

__all__ = ["browser", "page"]


@pytest.fixture
def production(repo, server):
    with ModelServer() as webhook:
        yield Production(repo, server, webhook)


@pytest.fixture(scope="module")
def postgres():
    if not (binaries := find_binaries()):
        pytest.skip("Install PostgreSQL to test the store against it.")
    with PostgresServer(binaries) as running:
        yield running
