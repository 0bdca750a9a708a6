"""The loop over HTTP, with real workers, on each database and broker."""

import re
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import yaml

from benchmarks.installation import Installation, settled, wait_for
from tests.support import ROOT, corpus, phrases, sentences_in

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


def interpolated(value):
    """As Compose would, with a password and nothing else in .env."""
    return re.sub(r"\$\{\w+:([-?])(.*?)}", lambda m: m[2] if m[1] == "-" else "secret", value)


def test_the_compose_files_commands_close_the_loop_on_postgresql_and_redis(
    tmp_path, encoder, postgres_url, redis
):
    services = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
    assert [name for name, service in services.items() if "ports" in service] == ["web"]
    here = {"@postgres/spanloop": postgres_url.split("spanloop")[1], "redis://redis/0": redis.url}
    settings = {
        name: re.sub("|".join(here), lambda m: here[m[0]], interpolated(value))
        for name, value in services["web"]["environment"].items()
    }
    site = Installation(tmp_path, SPANLOOP_ENCODER=encoder, **settings)
    with ExitStack() as running:
        for name in ("models", "files"):
            running.enter_context(site.running(*services[name]["command"]))
        running.enter_context(site.serving(*services["web"]["command"][1:], "--host", "127.0.0.1"))
        check = services["web"]["healthcheck"]["test"][-1]
        exec(check.replace("http://127.0.0.1:8000", site.address))
        prepare(site)
        client = close_the_loop(site)
        assert not list(site.data.glob("*.sqlite3"))

        version = settled(client, "news")["model"]["version"]
        redis.kill()
        label(client, 1)
        assert settled(client, "news")["model"]["version"] == version + 1
        assert client.post("/projects/news/tag", json={"texts": ["a"]}).status_code == 503


def test_the_embedded_set_up_closes_the_loop_and_leaves_no_message_or_worker_behind(
    tmp_path, encoder
):
    site = Installation(tmp_path, SPANLOOP_ENCODER=encoder, SPANLOOP_DATABASE_URL="")
    prepare(site)

    def rows(query, database="spanloop"):
        with closing(sqlite3.connect(site.data / f"{database}.sqlite3")) as connection:
            return [row[0] for row in connection.execute(query)]

    with site.serving() as server:
        client = close_the_loop(site)
        settled(client, "news")
        wait_for(lambda: not rows("SELECT payload FROM kombu_message", "broker"), 10)
        assert not list((site.data / "results").iterdir())

        server.kill()
        wait_for(lambda: not rows("SELECT name FROM annotator_worker"), 10)
