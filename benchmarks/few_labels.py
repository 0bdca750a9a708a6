"""Entity F1 after training on a few random sentences, beside CRFsuite."""

import argparse
from statistics import mean

import tagger
from benchmarks import corpora, crfsuite
from tagger.scoring.scores import score


def spanloop(recipe):
    def train_and_tag(training, test):
        return [prediction.spans for prediction in tagger.train(training, recipe).predict(test)]

    return train_and_tag


SYSTEMS = {
    "quick": spanloop("quick"),
    "features": spanloop("features"),
    "CRFsuite": crfsuite.train_and_tag,
}


def mean_f1(system, corpus, size, split, seeds):
    test = corpora.load(corpus, split)
    runs = (SYSTEMS[system](corpora.sample(corpus, size, seed), test) for seed in range(seeds))
    return 100 * mean(score(test, predicted).overall.f1 for predicted in runs)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", type=int, default=[200])
    parser.add_argument("--corpora", nargs="+", default=corpora.NAMES)
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, default=list(SYSTEMS))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--split", choices=["dev", "test"], default="test", help="choose on dev")
    options = parser.parse_args()
    print(f"| sentences | system | {' | '.join(options.corpora)} | mean |")
    print("|---" * (len(options.corpora) + 3) + "|")
    for size in options.sizes:
        for system in options.systems:
            row = [mean_f1(system, c, size, options.split, options.seeds) for c in options.corpora]
            cells = " | ".join(f"{f1:.1f}" for f1 in [*row, mean(row)])
            print(f"| {size} | {system} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
