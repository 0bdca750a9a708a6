"""Machines that share a database, a broker and a bucket, and no folder."""

from io import BytesIO
from zipfile import ZipFile

import pytest

from benchmarks import servers
from benchmarks.installation import Installation, settled
from tests.support import as_jsonl, corpus


@pytest.fixture
def bucket():
    if not servers.find_program("weed"):
        pytest.skip("SeaweedFS is not installed")
    with servers.s3("labels") as settings:
        yield settings | {"SPANLOOP_STORAGE_URL": "s3://labels/site"}


def test_uploads_and_models_travel_through_the_bucket(tmp_path, postgres_url, redis, bucket):
    shared = {"SPANLOOP_DATABASE_URL": postgres_url, "SPANLOOP_BROKER_URL": redis.url}
    shared |= bucket | {"SPANLOOP_SECRET_KEY": "shared" * 10}
    web, trainer, other = (
        Installation(tmp_path, SPANLOOP_DATA_DIR=str(tmp_path / name), **shared)
        for name in ("web", "trainer", "other")
    )
    with (
        trainer.running("worker", "--queues", "loop,long"),
        other.running("worker", "--queues", "files,tag"),
        web.serving("--no-workers", "--processes", 2) as server,
    ):
        web.run("user", "add", "ada", "--admin", "--project", "news")
        client, project = web.client("ada"), "/projects/news"
        client.put(f"{project}/recipe", json={"recipe": "features"})
        for name, first, mode in (("gold", 0, "gold"), ("pile", 100, "text")):
            files = {"files": (f"{name}.jsonl", as_jsonl(corpus(40, first=first)))}
            client.post(f"{project}/imports", files=files, data={"mode": mode})
        version = settled(client, "news")["model"]["version"]

        text = "Omar moved to Oslo after 3 years."
        (tagged,) = client.post(f"{project}/tag", json={"texts": [text]}).json()["results"]
        assert [text[span["start"] : span["end"]] for span in tagged["spans"]] == ["Omar", "Oslo"]
        download = client.get(f"{project}/models/{version}/download").content
        assert any(name.endswith(".safetensors") for name in ZipFile(BytesIO(download)).namelist())
        client.post(f"{project}/predictions")
        settled(client, "news")
        assert len(client.get(f"{project}/predictions").text.splitlines()) == 40
        assert len(servers.family_of(server.pid)) == 2
    assert "Traceback" not in web.log.read_text()
