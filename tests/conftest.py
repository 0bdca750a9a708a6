import os
import sys

import pytest
from hypothesis import settings

from tests.support import build_encoder

settings.register_profile(
    "seeded", derandomize=True, max_examples=150, deadline=None, database=None
)
settings.load_profile("seeded")

# Tests build their own encoder, or serve one from a mock hub.
os.environ["HF_HUB_OFFLINE"] = "1"


@pytest.fixture(autouse=True)
def english():
    """A request leaves its language active in its thread, which tests share."""
    yield
    if django := sys.modules.get("django.utils.translation"):
        django.deactivate()


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    return str(build_encoder(tmp_path_factory.mktemp("encoder")))
