import pytest

from tests.support import corpus


@pytest.fixture
def trained(upload, work):
    upload(corpus(60))
    work()
