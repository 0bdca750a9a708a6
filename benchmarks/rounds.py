"""One retrain in the loop: its time beside spaCy's, and its F1 beside training afresh.

From three quarters of the size, the model grows by 25 sentences a round. The last round is timed.
"""

import argparse
import time
from statistics import mean

import tagger
from benchmarks import corpora, spacy_ner
from benchmarks.selection import ROUND, f1
from benchmarks.table import print_header, print_row
from benchmarks.vectors import encode_ahead
from tagger.learning.updating import update


def timed(work, *arguments, **options):
    started = time.perf_counter()
    return work(*arguments, **options), time.perf_counter() - started


def measure(corpus, size, split, seed):
    training, language = corpora.sample(corpus, size, seed), corpora.language(corpus)
    encode_ahead(training, corpus)
    first = size * 3 // 4
    model = tagger.train(training[:first], language=language, seed=seed)
    for labelled in range(first + ROUND, size + 1, ROUND):
        model, seconds = timed(update, model, training[:labelled], labelled)
        if model is None:  # a label has come up for the first time
            model, seconds = timed(tagger.train, training[:labelled], language=language, seed=seed)
    afresh, afresh_seconds = timed(tagger.train, training, language=language, seed=seed)
    test = corpora.load(corpus, split)
    return seconds, afresh_seconds, f1(model, test), f1(afresh, test)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", type=int, default=[200, 1000])
    parser.add_argument("--corpora", nargs="+", default=corpora.NAMES)
    parser.add_argument("--seeds", type=int, default=3, help="spaCy is timed on the first alone")
    parser.add_argument("--split", choices=["dev", "test"], default="test", help="choose on dev")
    options = parser.parse_args()
    print_header(
        "sentences",
        "spaCy, s",
        "round, s",
        "times faster",
        "afresh, s",
        "F1 of rounds",
        "F1 afresh",
    )
    for size in options.sizes:
        peer, runs = [], []
        for corpus in options.corpora:
            peer.append(timed(spacy_ner.train, corpora.sample(corpus, size, 0))[1])
            runs += [measure(corpus, size, options.split, seed) for seed in range(options.seeds)]
        seconds, *others = map(mean, zip(*runs, strict=True))
        print_row(size, mean(peer), f"{seconds:.2f}", mean(peer) / seconds, *others)


if __name__ == "__main__":
    main()
