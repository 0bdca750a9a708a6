import os
import sys
from uuid import uuid4

import psycopg
import pytest
from hypothesis import settings

from benchmarks.installation import Installation
from tests.support import build_encoder

settings.register_profile(
    "seeded", derandomize=True, max_examples=150, deadline=None, database=None
)
settings.load_profile("seeded")

# Tests build their own encoder, or serve one from a mock hub.
os.environ["HF_HUB_OFFLINE"] = "1"


def new_database():
    url, name = os.environ["SPANLOOP_DATABASE_URL"], f"site_{uuid4().hex}"
    with psycopg.connect(url, autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name}")
    own_url = f"{url.rpartition('/')[0]}/{name}"
    return {"SPANLOOP_DATABASE_URL": own_url, "SPANLOOP_URL": os.environ["SPANLOOP_URL"]}


if "SPANLOOP_DATABASE_URL" in os.environ:
    Installation.usual_settings = new_database


@pytest.fixture(autouse=True)
def english():
    """A request leaves its language active in its thread, which tests share."""
    yield
    if django := sys.modules.get("django.utils.translation"):
        django.deactivate()


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    return str(build_encoder(tmp_path_factory.mktemp("encoder")))
