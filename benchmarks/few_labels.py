"""Entity F1 after training on some random sentences, beside CRFsuite and ordinary fine-tuning."""

import argparse
import time
from functools import partial
from statistics import mean

import tagger
from benchmarks import corpora, crfsuite, fine_tuning
from benchmarks.family import spanloop
from benchmarks.table import print_header, print_row
from benchmarks.vectors import encode_ahead
from tagger.models.recipes import RECIPES
from tagger.scoring.calibration import calibration_error
from tagger.scoring.scores import score

PEERS = {"CRFsuite": crfsuite.train, "fine-tuning": fine_tuning.train}
SYSTEMS = {recipe: partial(spanloop, recipe) for recipe in RECIPES} | PEERS


def run(system, corpus, size, split, seed):
    """F1, calibration error and the seconds that training took."""
    training, test = corpora.sample(corpus, size, seed), corpora.load(corpus, split)
    if system in ("quick", "compact"):
        encode_ahead(training, corpus, system)
    started = time.perf_counter()
    tag = SYSTEMS[system](training, corpora.language(corpus), seed)
    seconds = time.perf_counter() - started
    predicted = tag(test)
    error = 0 if system in PEERS else calibration_error(test, predicted)
    return 100 * score(test, predicted).overall.f1, error, seconds


def measure(system, size, options):
    by_corpus = []
    for corpus in options.corpora:
        runs = [run(system, corpus, size, options.split, seed) for seed in range(options.seeds)]
        by_corpus.append([mean(figures) for figures in zip(*runs, strict=True)])
    f1, errors, seconds = zip(*by_corpus, strict=True)
    calibration = "" if system in PEERS else f"{mean(errors):.3f} ({max(errors):.3f})"
    print_row(size, system, *f1, mean(f1), mean(seconds), calibration)
    return mean(f1)


def plot(curves, path):
    import pygal
    from pygal.style import Style

    chart = pygal.Line(
        width=640,
        height=340,
        range=(20, 90),
        x_title="Sentences labelled",
        y_title="Mean F1",
        legend_at_bottom=True,
        legend_at_bottom_columns=len(curves),
        style=Style(background="white", font_family="sans-serif", label_font_size=13),
        js=[],
    )
    for system, by_size in curves.items():
        chart.x_labels = [f"{size:,}" for size in by_size]
        chart.add(system, [round(f1, 1) for f1 in by_size.values()])
    chart.render_to_file(path)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", type=int, default=[50, 200, 1000])
    parser.add_argument("--corpora", nargs="+", default=corpora.NAMES)
    parser.add_argument(
        "--systems", nargs="+", choices=SYSTEMS, default=["quick", "features", "CRFsuite"]
    )
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--split", choices=["dev", "test"], default="test", help="choose on dev")
    parser.add_argument("--plot", help="write an SVG of F1 against sentences here")
    options = parser.parse_args()
    tagger.train(corpora.sample(options.corpora[0], 20, 0), "features")  # compiles the CRF
    print_header(
        "sentences",
        "system",
        *options.corpora,
        "mean",
        "training, s",
        "calibration error (worst corpus)",
    )
    curves = {system: {} for system in options.systems}
    for size in options.sizes:
        for system in options.systems:
            curves[system][size] = measure(system, size, options)
    if options.plot:
        plot(curves, options.plot)


if __name__ == "__main__":
    main()
