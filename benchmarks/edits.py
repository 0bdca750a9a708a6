"""How many edits it takes to turn the suggestions into the gold, over the real HTTP API."""

import argparse
import time
from collections import Counter, defaultdict
from dataclasses import replace
from tempfile import TemporaryDirectory

import tagger
from benchmarks import corpora
from benchmarks.corpora import as_text
from benchmarks.installation import Installation, settled
from tagger.scoring.edits import edits_between
from tagger.text.spans import Span

CATCH_UP_EVERY = 25


def play_annotator(client, gold):
    totals = Counter()
    waiting = defaultdict(list)
    for sentence in gold:
        waiting[sentence.text].append(sentence.spans)
    while handed := client.post("/projects/corpus/next").raise_for_status().json()["sentences"]:
        (sentence,) = handed
        spans = waiting[sentence["text"]].pop(0)
        suggested = [Span(s["start"], s["end"], s["label"]) for s in sentence["suggestions"]]
        kind = "blind " if sentence["blind"] else ""
        totals.update({f"{kind}sentences": 1, f"{kind}entities": len(spans)})
        totals[f"{kind}edits"] += edits_between(suggested, spans).total
        answer = {"spans": [span.as_dict() for span in spans]}
        client.put(f"/sentences/{sentence['id']}/annotation", json=answer).raise_for_status()
        if (totals["sentences"] + totals["blind sentences"]) % CATCH_UP_EVERY == 0:
            settled(client, "corpus")
    return totals


def run(corpus, size, seed):
    # The annotator knows a sentence by its text, so every copy of a text gets the same gold.
    first = {}
    sample = corpora.sample(corpus, size, seed)
    gold = [replace(s, spans=first.setdefault(s.text, s.spans)) for s in sample]
    labels = ",".join(sorted({span.label for sentence in gold for span in sentence.spans}))
    with TemporaryDirectory() as folder:
        site = Installation(folder)
        written = as_text(gold, "conll")
        (site.folder / "gold.conll").write_text(written, encoding="utf-8")
        site.run("import", "corpus", "gold.conll", "--as", "text", "--labels", labels)
        site.run("user", "add", "player", "--project", "corpus")
        with site.serving():
            client = site.client("player")
            settled(client, "corpus")
            started = time.monotonic()
            totals = play_annotator(client, tagger.read(site.folder / "gold.conll"))
            seconds = time.monotonic() - started
        same = site.run("export", "corpus", "--format", "conll").stdout == written
    print(
        f"| {corpus} | {totals['entities']} | {totals['edits']} "
        f"| {totals['entities'] / totals['edits']:.2f} "
        f"| {totals['blind sentences']} with {totals['blind entities']} entities "
        f"| {'yes' if same else 'NO'} | {seconds:.0f} s |",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", nargs="+", default=["conll2003", "resume"])
    parser.add_argument("--size", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    print("| corpus | entities | edits | times fewer | blind, apart | export equals gold | time |")
    print("|---" * 7 + "|")
    for corpus in options.corpora:
        run(corpus, options.size, options.seed)


if __name__ == "__main__":
    main()
