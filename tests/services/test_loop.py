"""The loop over HTTP, with real workers, on each database and broker."""

import os
import signal
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import yaml

from benchmarks.installation import Installation, settled, wait_for
from tests.support import ROOT, as_jsonl, corpus, phrases, sentences_in

GOLD = {sentence.text: sentence for sentence in corpus(120)}


def prepare(site):
    (site.folder / "texts.txt").write_text("\n".join(GOLD))
    site.run("import", "news", "texts.txt", "--labels", "PER,LOC")
    for name in ("ann", "bo", "cy"):
        site.run("user", "add", name, "--project", "news")


def label(client, count):
    handed = []
    for _ in range(count):
        handed += client.post("/projects/news/next").raise_for_status().json()["sentences"]
        answer = {"spans": [span.as_dict() for span in GOLD[handed[-1]["text"]].spans]}
        client.put(f"/sentences/{handed[-1]['id']}/annotation", json=answer).raise_for_status()
    return handed


def close_the_loop(site):
    clients = [site.client(name) for name in ("ann", "bo", "cy")]
    with ThreadPoolExecutor() as people:
        handed = [s for own in people.map(lambda client: label(client, 25), clients) for s in own]
    assert len({sentence["id"] for sentence in handed}) == 75

    project = settled(clients[0], "news")
    assert (project["done"], project["model"]["trained_on"]) == (75, 60)
    assert project["model"]["f1"] > 0.9
    assert all(sentence["suggestions"] for sentence in label(clients[0], 3))
    text = "Omar moved to Oslo after 3 years."
    (tagged,) = clients[0].post("/projects/news/tag", json={"texts": [text]}).json()["results"]
    assert [text[span["start"] : span["end"]] for span in tagged["spans"]] == ["Omar", "Oslo"]

    exported = sentences_in(site.run("export", "news", "--format", "jsonl").stdout)
    assert len(exported) == 78
    assert all(phrases(sentence) == phrases(GOLD[sentence.text]) for sentence in exported)
    assert "Traceback" not in site.log.read_text()
    return clients[0]


def test_the_compose_files_commands_close_the_loop_on_postgresql_and_redis(
    tmp_path, encoder, postgres_url, redis
):
    site = Installation(
        tmp_path,
        SPANLOOP_DATABASE_URL=postgres_url,
        SPANLOOP_BROKER_URL=redis.url,
        SPANLOOP_ENCODER=encoder,
    )
    services = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
    with ExitStack() as running:
        for name in ("models", "files"):
            running.enter_context(site.running(*services[name]["command"]))
        running.enter_context(site.serving(*services["web"]["command"][1:], "--host", "127.0.0.1"))
        prepare(site)
        client = close_the_loop(site)
        assert not list(site.data.glob("*.sqlite3"))

        version = settled(client, "news")["model"]["version"]
        redis.kill()
        label(client, 1)
        assert settled(client, "news")["model"]["version"] == version + 1
        assert client.post("/projects/news/tag", json={"texts": ["a"]}).status_code == 503


def test_the_embedded_set_up_closes_the_loop_and_outlives_killed_workers(tmp_path, encoder):
    site = Installation(tmp_path, SPANLOOP_ENCODER=encoder)
    prepare(site)

    def rows(query, database="spanloop"):
        with closing(sqlite3.connect(site.data / f"{database}.sqlite3")) as connection:
            return [row[0] for row in connection.execute(query)]

    def workers():
        return [int(name.split(":")[1]) for name in rows("SELECT name FROM annotator_worker")]

    with site.serving() as server:
        client = close_the_loop(site)
        settled(client, "news")
        wait_for(lambda: not rows("SELECT payload FROM kombu_message", "broker"), 10)
        assert not list((site.data / "results").iterdir())

        (tmp_path / "more.jsonl").write_text(as_jsonl(corpus(1500, first=200)))
        site.run("import", "news", "more.jsonl")
        running = "SELECT id FROM annotator_job WHERE kind = 'train' AND state = 'running'"
        (job,) = wait_for(lambda: rows(running))
        for pid in workers():
            os.kill(pid, signal.SIGKILL)
        assert settled(client, "news")["model"]["trained_on"] > 1000
        assert rows(f"SELECT attempts FROM annotator_job WHERE id = {job}") == [2]

        server.kill()
        wait_for(lambda: not workers(), 10)
