"""A whole round in the running app, from the request to the live model, as the gold grows.

The gold is conll2003, all three splits, and each timed round has 25 new sentences.
"""

import argparse
import random
import sqlite3
from contextlib import closing
from datetime import datetime
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks import corpora, vectors
from benchmarks.corpora import as_text
from benchmarks.installation import Installation, megabytes, settled
from benchmarks.selection import ROUND
from benchmarks.servers import family_of
from benchmarks.table import print_header, print_row

ROUNDS = 5


def peak_megabytes(server):
    """The most that any of the server's workers has held."""
    return max(map(megabytes, family_of(server.pid)[1:]))


def measure(size, sentences):
    with TemporaryDirectory() as folder:
        site = Installation(folder, SPANLOOP_CACHE_DIR=str(vectors.FOLDER))

        def add(part):
            text = as_text(part, "conll")
            (site.folder / "part.conll").write_text(text, encoding="utf-8")
            site.run("import", "corpus", "part.conll")

        site.run("user", "add", "admin", "--admin")
        add(sentences[:size])
        with site.serving() as server:
            client = site.client("admin")
            settled(client, "corpus", 3600)
            first, times = client.get("/projects/corpus/models").json()[-1], []
            for start in range(size, size + ROUNDS * ROUND, ROUND):
                add(sentences[start : start + ROUND])
                settled(client, "corpus")
                times.append(round_seconds(site))
            print_row(size, first["trained_on"], f"{median(times):.2f}", peak_megabytes(server))


def round_seconds(site):
    """The last training job's time, from being asked for to its end."""
    with closing(sqlite3.connect(site.data / "spanloop.sqlite3")) as database:
        query = "SELECT created_at, finished_at FROM annotator_job WHERE kind = 'train'"
        began, ended = map(datetime.fromisoformat, database.execute(query).fetchall()[-1])
    return (ended - began).total_seconds()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", type=int, default=[200, 1000, 20_000])
    options = parser.parse_args()
    sentences = [s for split in ("train", "dev", "test") for s in corpora.load("conll2003", split)]
    random.Random(0).shuffle(sentences)
    vectors.encode_ahead(sentences[: max(options.sizes) + ROUNDS * ROUND], "conll2003")
    print_header("gold sentences", "trained on", "round, s", "worker's peak memory, MB")
    for size in options.sizes:
        measure(size, sentences)


if __name__ == "__main__":
    main()
