"""Real PostgreSQL and Redis servers, started for the tests."""

import pytest

from benchmarks import servers
from tests.support import program


@pytest.fixture
def postgres_url():
    program("initdb")
    with servers.postgresql() as server:
        yield server.url


@pytest.fixture
def redis():
    program("redis-server")
    with servers.redis() as server:
        yield server
