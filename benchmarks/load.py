"""Saving a sentence and getting the next: beside running peers, under training, and at scale."""

import argparse
import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from statistics import median, quantiles
from tempfile import TemporaryDirectory

import httpx

from benchmarks import corpora, servers, vectors
from benchmarks.annotators import Annotator, sessions
from benchmarks.exchange import LABELS, workload
from benchmarks.installation import Installation, megabytes, settled
from benchmarks.peers import Doccano, LabelStudio
from benchmarks.table import print_header, print_row

SIZE, GOLD, CROWD, SAVES = 10_000, 200, 16, 200
TIMES = ["median, ms", "95th percentile"]


class Site:
    """A project with a live model and a pile of text. Its worker runs only when asked to."""

    def __init__(self, site, server, sentences):
        self.site, self.server = site, server
        self.gold = {one.text: one.spans for one in sentences}
        (site.folder / "gold.jsonl").write_text(corpora.as_text(sentences[:GOLD]))
        (site.folder / "pile.jsonl").write_text(corpora.as_pile(sentences[GOLD:], "jsonl"))
        site.run("user", "add", "ada", "--admin")
        for name in ("gold.jsonl", "pile.jsonl"):
            site.run("import", "news", name)
        self.admin = site.client("ada")
        with self.working():
            assert settled(self.admin, "news", 900)["model"]

    def working(self):
        return self.site.running("worker")

    def annotators(self, count):
        people = sessions(self.site, "news", count).items()
        return [Annotator(self.site.address, "news", self.gold, *person) for person in people]


@contextmanager
def spanloop(sentences, team, processes=1, **settings):
    with ExitStack() as stack:
        settings["SPANLOOP_CACHE_DIR"] = str(vectors.FOLDER)
        if team:
            settings["SPANLOOP_DATABASE_URL"] = stack.enter_context(servers.postgresql()).url
            settings["SPANLOOP_BROKER_URL"] = stack.enter_context(servers.redis()).url
        site = Installation(stack.enter_context(TemporaryDirectory()), **settings)
        server = stack.enter_context(site.serving("--no-workers", "--processes", processes))
        yield Site(site, server, sentences)


def spread(seconds):
    return 1000 * median(seconds), 1000 * quantiles(seconds, n=20, method="inclusive")[-1]


def alone(person, step="save_and_next", pause=0.0):
    person.take()
    seconds = []
    for _ in range(SAVES + 10):
        time.sleep(pause)
        began = time.perf_counter()
        getattr(person, step)()
        seconds.append(time.perf_counter() - began)
    return spread(seconds[10:])


def together(people, step="save_and_next", duration=10, every=0.0):
    """Saves a second, their times, and how many failed."""
    for person in people:
        person.take()
    seconds, errors, start = [], [], time.perf_counter()

    def work(person):
        due = start + random.uniform(0, every)
        while (began := max(due, time.perf_counter())) < start + duration:
            time.sleep(max(0, began - time.perf_counter()))
            try:
                getattr(person, step)()
                seconds.append(time.perf_counter() - began)
            except httpx.HTTPError as error:
                errors.append(error)
            due += every

    with ThreadPoolExecutor(len(people)) as threads:
        list(threads.map(work, people))
    return len(seconds) / (time.perf_counter() - start), *spread(seconds), len(errors)


def beside_peers(options):
    print_header("tool", *TIMES, f"{CROWD} people: saves a second", *TIMES, "errors", "MB")
    sentences = workload(SIZE, "conll2003")
    for kind, address in ((Doccano, options.doccano), (LabelStudio, options.label_studio)):
        if address:
            peer, gold = kind(address), {one.text: one.spans for one in sentences}
            peer.load(
                project := peer.create(LABELS), corpora.as_pile(sentences, peer.format).encode()
            )
            first, *others = (peer.annotator(project, gold, 500 * n) for n in range(CROWD + 1))
            print_row(peer.name, *alone(first), *together(others, duration=20))
    for step, name in (
        ("save_and_next", "save, next"),
        ("save_and_refresh", "all of the editor's"),
    ):
        with spanloop(sentences, team=False) as ours:
            first, *others = ours.annotators(CROWD + 1)
            figures = *alone(first, step), *together(others, step), megabytes(ours.server.pid)
            print_row(f"Spanloop: {name}", *figures)


def at_scale(options):
    print_header("database", "sentences", *TIMES, "while training", TIMES[1], "web, MB")
    for team in (False, True):
        for size in options.sizes:
            with spanloop(workload(size, "conll2003"), team) as ours:
                (person,) = ours.annotators(1)
                idle = alone(person, pause=0.05)
                with ours.working():
                    time.sleep(10)  # it loads torch, and then every save gives it more to learn
                    busy = alone(person, pause=0.05)
                name = "PostgreSQL" if team else "SQLite"
                print_row(name, f"{size:,}", *idle, *busy, megabytes(ours.server.pid))


def crowd(options):
    print_header("on PostgreSQL, while training", "saves a second", *TIMES, "errors")
    with spanloop(workload(2 * SIZE, "conll2003"), team=True, processes=2) as ours, ours.working():
        people = ours.annotators(200)
        for step in ("save_and_next", "save_and_refresh"):
            print_row(f"200 people, every 3 s: {step}", *together(people, step, 45, every=3))


def memory(options):
    """One new sentence a round."""
    print_header("memory, MB", "web", "worker")
    sentences = workload(1000, "conll2003")
    with spanloop(sentences, False, SPANLOOP_IDLE_SECONDS="30") as ours, ours.working() as worker:
        (person,) = ours.annotators(1)
        person.take()

        def print_memory(when):
            print_row(when, *(megabytes(one.pid, "VmRSS") for one in (ours.server, worker)))

        for number in range(1, 201):
            person.save_and_next()
            settled(ours.admin, "news")
            if number in (10, 50, 100, 150, 200):
                print_memory(f"after {number} rounds")
        time.sleep(50)
        print_memory("idle")


PARTS = {"peers": beside_peers, "scale": at_scale, "crowd": crowd, "memory": memory}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--label-studio", metavar="URL")
    parser.add_argument("--doccano", metavar="URL")
    parser.add_argument("--sizes", nargs="+", type=int, default=[SIZE, 1_000_000])
    options = parser.parse_args()
    for part in options.parts:
        PARTS[part](options)
        print()


if __name__ == "__main__":
    main()
