"""`spanloop tag` beside the transformers pipeline on dslim/bert-base-NER, on conll2003's test set.

Each runs as a command, on one sentence and on all; the difference is the time spent tagging.
"""

import argparse
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import tagger
from benchmarks import corpora
from benchmarks.corpora import as_text
from benchmarks.installation import SPANLOOP
from benchmarks.table import print_header, print_row
from tagger.scoring.scores import score
from tagger.text.documents import Sentence

PEER = "dslim/bert-base-NER"


def run_pipeline(path):
    """Batched and sorted by length. Each of the file's words takes its first piece's tag."""
    from transformers import pipeline

    from tagger.text.schemes import parse_tag, tags_to_spans

    sentences = tagger.read(path)
    ordered = sorted(sentences, key=lambda sentence: len(sentence.text))
    tag = pipeline("ner", PEER, aggregation_strategy="none")
    for sentence, pieces in zip(
        ordered, tag([s.text for s in ordered], batch_size=32), strict=True
    ):
        tags = {piece["start"]: piece["entity"] for piece in pieces}
        words = (parse_tag(tags.get(start, "O")) for start, _ in sentence.tokens)
        sentence.spans = tags_to_spans(words, sentence.tokens)
    sys.stdout.write(as_text(sentences))


def run(command, sentences, folder):
    """What the command found, and its seconds."""
    given, found = folder / "given.jsonl", folder / "found.jsonl"
    bare = [Sentence(sentence.text, tokens=sentence.tokens) for sentence in sentences]
    given.write_text(as_text(bare), encoding="utf-8")
    started = time.perf_counter()
    with found.open("wb") as output:
        subprocess.run([*command, given], stdout=output, stderr=subprocess.DEVNULL, check=True)
    seconds = time.perf_counter() - started
    return [sentence.spans for sentence in tagger.read(found)], seconds


def measure(name, command, folder, peer_speed=None):
    test = corpora.load("conll2003", "test")
    start_up = min(run(command, test[:1], folder)[1] for _ in range(2))
    predicted, seconds = run(command, test, folder)
    speed = len(test) / (seconds - start_up)
    f1 = 100 * score(test, predicted).overall.f1
    print_row(name, f1, start_up, speed, speed / (peer_speed or speed))
    return speed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--recipes", nargs="+", default=["quick", "compact"])
    parser.add_argument("--pipeline", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.pipeline:
        return run_pipeline(options.pipeline)
    from benchmarks.vectors import encode_ahead  # the peer's process must not pay for this

    training = corpora.load("conll2003", "train")
    print_header("system", "F1", "start-up, s", "sentences a second", "times faster")
    with TemporaryDirectory() as name:
        folder = Path(name)
        peer = measure("pipeline", [sys.executable, "-m", __spec__.name, "--pipeline"], folder)
        for recipe in options.recipes:
            encode_ahead(training, "conll2003", recipe)
            tagger.train(training, recipe).save(folder / recipe)
            measure(recipe, [SPANLOOP, "tag", folder / recipe], folder, peer)
    return None


if __name__ == "__main__":
    main()
