"""The encoder's download, from a mock hub that holds back the second half of the weights."""

import hashlib
import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Event, Thread

import pytest

from benchmarks.installation import Installation, settled, wait_for
from tests.support import as_jsonl, corpus

COMMIT = "a" * 40


@pytest.fixture
def hub(encoder):
    files = {path.name: path.read_bytes() for path in Path(encoder).iterdir()}
    digests = {name: hashlib.sha1(content).hexdigest() for name, content in files.items()}
    tree = [{"type": "file", "path": n, "size": len(files[n]), "oid": digests[n]} for n in files]
    release = Event()

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            name = self.path.rsplit("/", 1)[1]
            listing = tree if "/tree/" in self.path else {"id": "test/tiny", "sha": COMMIT}
            content = files.get(name) or json.dumps(listing).encode()
            self.send_response(200)
            self.send_header("Content-Length", len(content))
            self.send_header("ETag", digests.get(name, "listing"))
            self.send_header("X-Repo-Commit", COMMIT)
            self.end_headers()
            return content

        def do_GET(self):
            content = self.do_HEAD()
            self.wfile.write(content[: len(content) // 2])
            if self.path.endswith(".safetensors"):
                release.wait(120)
            self.wfile.write(content[len(content) // 2 :])

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", release
        release.set()
        server.shutdown()


def test_a_features_only_model_serves_until_the_encoder_has_arrived(tmp_path, hub):
    address, release = hub
    site = Installation(
        tmp_path,
        SPANLOOP_ENCODER="test/tiny",
        HF_ENDPOINT=address,
        HF_HOME=str(tmp_path / "hub"),
        HF_HUB_OFFLINE="0",
        HF_HUB_DOWNLOAD_TIMEOUT="120",
        HF_HUB_ETAG_TIMEOUT="1500000000",  # as behind some mirrors
    )
    (tmp_path / "gold.jsonl").write_text(as_jsonl(corpus(40)))
    site.run("import", "news", "gold.jsonl")
    site.run("user", "add", "ann", "--project", "news")
    with site.serving():
        client = site.client("ann")
        model = wait_for(lambda: client.get("/projects/news").json()["model"])
        assert model["recipe"] == "features"
        wait_for(lambda: "The encoder is downloading" in client.get("/projects/news").text, 20)
        release.set()
        project = settled(client, "news")
        assert (project["model"]["recipe"], project["notices"]) == ("quick", [])
