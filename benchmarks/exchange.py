"""Import, export and search over HTTP, beside running peers; and labelling during a large import.

Each tool gets the same sentences in its own format, and its export must hold the same spans.
Spanloop runs only its file worker, since the peers train nothing.
"""

import argparse
import tempfile
import time
import warnings
from contextlib import contextmanager
from itertools import count, cycle, islice
from statistics import median, quantiles
from threading import Event, Thread
from timeit import repeat

import tagger
from benchmarks import corpora
from benchmarks.installation import Installation, megabytes, wait_for
from benchmarks.peers import Doccano, LabelStudio
from benchmarks.table import print_header, print_row
from tagger import Sentence, Span

LABELS = ["LOC", "MISC", "ORG", "PER"]
SEARCHED = ["Germany", "Zagreb", "xyzzy"]
_AWKWARD = [
    Sentence("😀 Paris and London", [Span(2, 7, "LOC"), Span(12, 18, "LOC")]),
    Sentence("𠮷田在北京买了iPhone15", [Span(0, 2, "PER"), Span(3, 5, "LOC"), Span(7, 13, "MISC")]),
    Sentence("Hi\r\nBob", [Span(4, 7, "PER")]),
]


class Spanloop:
    name, format = "Spanloop", "jsonl"

    def __init__(self, site, processes):
        self.site, self.processes, self.numbers = site, processes, count()
        self.client = site.client("ada")

    def create(self, labels):
        slug = f"project{next(self.numbers)}"
        self.site.run("user", "add", slug, "--project", slug)
        return slug

    def load(self, project, content):
        address = f"/projects/{project}"
        job = self.client.post(f"{address}/imports", files={"files": ("a", content)}).json()["id"]

        def state():
            return self.client.get(f"{address}/jobs/{job}").json()["state"]

        wait_for(lambda: state() not in ("queued", "running"), 1800)

    def export(self, project):
        return self.client.get(f"/projects/{project}/export?format={self.format}").content

    def search(self, project, text):
        self.client.get(f"/projects/{project}/sentences", params={"q": text, "total": True})

    def peak_megabytes(self):
        return [megabytes(process.pid) for process in self.processes]


@contextmanager
def spanloop():
    with tempfile.TemporaryDirectory() as folder:
        site = Installation(folder)
        site.run("user", "add", "ada", "--admin", "--password-stdin", input="long enough")
        with (
            site.serving("--no-workers") as web,
            site.running("worker", "--queues", "files") as worker,
        ):
            yield Spanloop(site, [web, worker])


def workload(size, corpus):
    """The corpus again and again, with a number that makes each sentence a new one."""
    repeated = islice(cycle(corpora.load(corpus, "train")), size)
    return [Sentence(f"{one.text} {number}", one.spans) for number, one in enumerate(repeated)]


def milliseconds(work, *arguments, times=7):
    return 1000 * median(repeat(lambda: work(*arguments), number=1, repeat=times))


def round_trip(tool, sentences):
    content = corpora.as_text(sentences, tool.format).encode()
    project = tool.create(sorted({span.label for one in sentences for span in one.spans}))
    began = time.perf_counter()
    tool.load(project, content)
    loaded = time.perf_counter()
    exported = tool.export(project)
    seconds = loaded - began, time.perf_counter() - loaded
    with tempfile.NamedTemporaryFile() as file, warnings.catch_warnings(action="ignore"):
        file.write(exported)
        file.flush()
        again = {one.text: one.spans for one in tagger.read(file.name, empty="gold")}
    searches = (milliseconds(tool.search, project, text) for text in SEARCHED)
    return *seconds, sum(again.get(one.text) != one.spans for one in sentences), *searches


def side_by_side(tools, sizes, corpus):
    print_header(
        "sentences",
        "tool",
        "import, s",
        "export, s",
        "came back changed",
        *(f"find {text}, ms" for text in SEARCHED),
    )
    for size in [len(_AWKWARD), *sizes]:  # the first also warms each tool up
        sentences = workload(size, corpus) if size in sizes else _AWKWARD
        for tool in tools:
            taken, given, *others = round_trip(tool, sentences)
            print_row(f"{size:,}", tool.name, f"{taken:.2f}", f"{given:.2f}", *others)


def label_until(tool, project, stop, seconds):
    while not stop.wait(0.5):
        began = time.perf_counter()
        (sentence,) = tool.client.post(f"/projects/{project}/next").json()["sentences"]
        saved = tool.client.put(f"/sentences/{sentence['id']}/annotation", json={"spans": []})
        saved.raise_for_status()
        seconds.append(time.perf_counter() - began)


def at_scale(sizes, corpus):
    print_header(
        "sentences",
        "import, s",
        "export, s",
        "web, MB",
        "worker, MB",
        "next and save meanwhile, ms: median",
        "95th percentile",
        "slowest",
    )
    for size in sizes:
        content = corpora.as_text(workload(size, corpus)).encode()
        with spanloop() as tool:
            project, stop, waits = tool.create(LABELS), Event(), []
            tool.load(project, "".join(f"This is number {n}.\n" for n in range(2000)).encode())
            annotator = Thread(target=label_until, args=[tool, project, stop, waits])
            annotator.start()
            began = time.perf_counter()
            tool.load(project, content)
            loaded = time.perf_counter()
            assert tool.export(project).count(b"\n") >= size
            seconds = loaded - began, time.perf_counter() - loaded
            stop.set()
            annotator.join()
            waited = median(waits), quantiles(waits, n=20, method="inclusive")[-1], max(waits)
            print_row(
                f"{size:,}", *seconds, *tool.peak_megabytes(), *(round(1000 * s) for s in waited)
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--label-studio", metavar="URL")
    parser.add_argument("--doccano", metavar="URL")
    parser.add_argument("--corpus", default="conll2003")
    parser.add_argument("--sizes", nargs="*", type=int, default=[10_000, 100_000])
    parser.add_argument("--scale", nargs="*", type=int, default=[100_000, 1_000_000])
    options = parser.parse_args()
    peers = ((Doccano, options.doccano), (LabelStudio, options.label_studio))
    with spanloop() as ours:
        tools = [ours, *(peer(address) for peer, address in peers if address)]
        side_by_side(tools, options.sizes, options.corpus)
    at_scale(options.scale, options.corpus)


if __name__ == "__main__":
    main()
