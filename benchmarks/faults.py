"""Kills and other faults while people label, checked against a ledger. Tests run a short one."""

import argparse
import os
import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import cycle, islice
from threading import Event
from uuid import uuid4

import httpx

from benchmarks import corpora
from benchmarks.annotators import Annotator, sessions
from benchmarks.deployment import deployment
from benchmarks.exchange import workload
from benchmarks.installation import settled, wait_for
from benchmarks.servers import is_running
from benchmarks.table import print_header, print_row
from tagger.errors import TaggerError
from tagger.models.folder import WEIGHTS, check_weights, read_config

PEOPLE, FIRST_GOLD = 8, 100
IMPORT_SIZE = 7000  # three batches, so that there is a half to be left
SET_UPS = {"embedded": False, "team": True}
MOMENTS = ("save", "import", "training", "publish")
FAULTS = ("lost", "doubled", "half imports", "jobs stuck", "broken models live", "error 500")


class Trial:
    def __init__(self, running, sentences, seed):
        self.running, self.site, self.random = running, running.site, random.Random(seed)
        self.gold = {one.text: one.spans for one in sentences}
        self.ledger, self.sending, self.imports = {}, set(), []
        self.faults, self.counts = Counter(dict.fromkeys(FAULTS, 0)), Counter()
        self.site.run("user", "add", "ada", "--admin", "--project", "news")
        self.admin = self.site.client("ada")
        self.ask("PUT", "/recipe", json={"recipe": "features"})  # which needs no encoder
        (self.site.folder / "gold.jsonl").write_text(corpora.as_text(sentences[:FIRST_GOLD]))
        (self.site.folder / "pile.jsonl").write_text(corpora.as_pile(sentences[FIRST_GOLD:]))
        self.site.run("import", "news", "gold.jsonl")
        self.site.run("import", "news", "pile.jsonl")
        people = sessions(self.site, "news", PEOPLE).items()
        self.people = [Annotator(self.site.address, "news", self.gold, *one) for one in people]
        self.pile_size = settled(self.admin, "news")["sentences"]

    def persistently(self, request, *arguments, **options):
        """As the editor does: again, until the server has answered."""
        deadline = time.monotonic() + 180
        while time.monotonic() < deadline:
            try:
                return request(*arguments, **options)
            except httpx.HTTPStatusError as error:
                if error.response.status_code < 500:
                    raise
                self.faults["error 500"] += error.response.status_code == 500
            except httpx.TransportError:
                pass
            self.counts["requests sent again"] += 1
            time.sleep(0.3)
        raise TimeoutError(f"Spanloop has not come back for {request}")

    @contextmanager
    def people_working(self):
        stopping = Event()

        def work(person):
            while not stopping.wait(random.uniform(0.2, 2)):
                self.persistently(person.take)
                self.sending.add(key := uuid4().hex)
                self.persistently(person.save, key)
                self.sending.remove(key)
                self.ledger[key] = person.sentence["text"]

        with ThreadPoolExecutor(PEOPLE) as threads:
            working = threads.map(work, self.people)
            try:
                yield
            finally:
                stopping.set()
            list(working)

    def ask(self, method, path, **options):
        def request():
            return self.admin.request(method, f"/projects/news{path}", **options).raise_for_status()

        return self.persistently(request)

    def start_import(self):
        name = f"Import {len(self.imports)}"
        text = "".join(f'{{"text": "{name}, line {n}"}}\n' for n in range(IMPORT_SIZE))
        job = self.ask("POST", "/imports", files={"files": (f"{name}.jsonl", text)}).json()
        self.imports.append(job["id"])

    def count(self, table, where):
        return self.running.rows(f"SELECT count(*) FROM annotator_{table} WHERE {where}")[0][0]

    def is_at(self, kind):
        """Whether a living worker is at such a job. A dead one keeps its jobs for a while."""
        running = f"SELECT worker_id FROM annotator_job WHERE kind = '{kind}' AND state = 'running'"
        names = [name for (name,) in self.running.rows(running) if name]
        return any(is_running(name.rpartition(":")[2]) for name in names)

    def reach(self, moment):
        models = self.site.data / "models" / "1"
        earlier = set(models.iterdir())
        if moment == "import":
            self.start_import()
        is_reached = {
            "save": lambda: self.sending,
            "import": lambda: self.is_at("import") and self.count("import", "NOT published"),
            "training": lambda: self.is_at("train"),
            "publish": lambda: set(models.iterdir()) - earlier,
        }[moment]
        with suppress(TimeoutError):
            wait_for(is_reached, 60, every=0.002 if moment in ("save", "publish") else 0.05)
            return moment
        return "other"

    def kill(self, times):
        """Each process in turn, and in time each at every moment."""
        victims = self.running.victims()
        moments = {name: cycle(self.random.sample(MOMENTS, len(MOMENTS))) for name in victims}
        for name in islice(cycle(self.random.sample(victims, len(victims))), times):
            moment = next(moments[name])
            self.counts[f"kills mid-{self.reach(moment)}"] += 1
            time.sleep(self.random.uniform(0, 0.3 if moment in ("import", "training") else 0.01))
            self.running.kill(name)
            time.sleep(self.random.uniform(0, 0.5))
            self.recover()
            if self.random.random() < 0.2:
                self.running.empty_broker()

    def recover(self):
        wait_for(self.running.restart_stopped)
        imported = self.ask("GET", "").json()["sentences"] - self.pile_size
        self.faults["half imports"] += imported % IMPORT_SIZE != 0
        try:
            check_weights(folder := self.live_folder(), read_config(folder))
        except TaggerError:
            self.faults["broken models live"] += 1

    def live_folder(self):
        live = "SELECT live_model_id FROM annotator_project"
        query = f"SELECT folder FROM annotator_trainedmodel WHERE id = ({live})"
        return self.site.data / "models" / self.running.rows(query)[0][0]

    def fill_disk(self, seconds):
        self.reach("import")
        with self.running.disk_full():
            for _ in range(seconds):
                time.sleep(1)
                self.running.restart_stopped()
        self.recover()
        self.counts["full disks"] += 1

    def damage_model(self):
        """While nobody labels, so that no round replaces it by chance."""
        broken = self.live_folder()
        with (broken / WEIGHTS).open("r+b") as file:
            file.seek(-2000, os.SEEK_END)
            file.write(b"\xff" * 1000)
        self.running.kill("model worker")  # which holds it in memory
        wait_for(self.running.restart_stopped)
        self.ask("POST", "/tag", json={"texts": ["A text."]})
        self.faults["broken models live"] += self.live_folder() == broken

    def settle(self):
        with suppress(TimeoutError):
            settled(self.admin, "news", 180)
        self.faults["jobs stuck"] += self.count("job", "state IN ('queued', 'running')")

    def audit(self):
        keys = "SELECT idempotency_key FROM annotator_revision WHERE user_id IS NOT NULL"
        stored = Counter(key for (key,) in self.running.rows(keys))
        exported = corpora.documents_in(self.ask("GET", "/export?format=jsonl").text)
        gold = {one.text: one.spans for document in exported for one in document.sentences}
        for key, text in self.ledger.items():
            self.faults["lost"] += not stored[key] or gold.get(text) != self.gold.get(text, [])
        self.faults["doubled"] += stored.total() - len(stored.keys() & self.ledger)
        for number, job in enumerate(self.imports):
            is_done = self.ask("GET", f"/jobs/{job}").json()["state"] == "done"
            arrived = self.count("sentence", f"text LIKE 'Import {number},%'")
            self.faults["half imports"] += arrived != IMPORT_SIZE * is_done
            self.counts["imports done" if is_done else "imports given up"] += 1
        self.counts["saves acknowledged"] = len(self.ledger)
        self.counts["models"] = self.count("trainedmodel", "TRUE")


def run_trial(team, sentences, kills, seed, full_for=20):
    """What went wrong, and what happened."""
    with deployment(team) as running:
        trial = Trial(running, sentences, seed)
        with trial.people_working():
            trial.kill(kills)
            if running.disk:
                trial.fill_disk(full_for)
            time.sleep(2)
        trial.settle()
        trial.damage_model()
        trial.settle()
        trial.audit()
        return trial.faults, trial.counts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--set-ups", nargs="+", choices=SET_UPS, default=SET_UPS)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    sentences = workload(20_000, "conll2003")
    trials = [
        run_trial(SET_UPS[n], sentences, options.kills, options.seed) for n in options.set_ups
    ]
    print_header("", *options.set_ups)
    for columns in zip(*trials, strict=True):
        for name in sorted(set().union(*columns)):
            print_row(name, *(column[name] for column in columns))


if __name__ == "__main__":
    main()
