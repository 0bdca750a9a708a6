"""How many words it takes to reach the F1 that 1,000 random sentences give.

It plays the loop without the app: a window of the pile is ranked, the best 25 are labelled from the
gold, and a round follows. The check set, which costs both orders the same share, is left out.
"""

import argparse
from statistics import mean

import numpy as np

import tagger
from benchmarks import corpora
from benchmarks.table import print_header, print_row
from benchmarks.vectors import encode_ahead
from tagger.learning.selection import WINDOW_SIZE, intake, label_counts, worths
from tagger.learning.updating import update
from tagger.scoring.scores import score

ROUND = 25
SCORED_EVERY = 50
RANDOM_SENTENCES = 1000


def words(sentences):
    return sum(len(sentence.tokens) for sentence in sentences)


def f1(model, test):
    return 100 * score(test, [found.spans for found in model.predict(test)]).overall.f1


def loop(corpus, seed):
    """Yield the model and what has been labelled, after each round."""
    random = np.random.default_rng(seed)
    pile = corpora.sample(corpus, 10**9, seed)
    labelled, pile, window, model = pile[:ROUND], pile[ROUND:], [], None
    while pile or window:
        model = model and update(model, labelled, len(labelled))
        model = model or tagger.train(labelled, language=corpora.language(corpus), seed=seed)
        yield model, labelled
        fresh = pile[: intake(len(window))]
        kept = WINDOW_SIZE - len(fresh)
        window, pile = window[:kept] + fresh, pile[len(fresh) :] + window[kept:]
        values = worths(window, model.predict(window), label_counts(labelled), random)
        window = [window[index] for index in np.argsort(values)[::-1]]
        labelled, window = labelled + window[:ROUND], window[ROUND:]


def curve(corpus, seed, test, budget, goal):
    """Words read and F1, until the budget is spent or the goal is well passed."""
    points = []
    for model, labelled in loop(corpus, seed):
        if len(labelled) % SCORED_EVERY == 0:
            points.append((words(labelled), f1(model, test)))
            passed = len(points) > 2 and all(value >= goal for _, value in points[-3:])
            if passed or points[-1][0] >= budget:
                break
    return np.array(points).T


def share_of_words(corpus, split, seeds):
    """Curves are averaged over the seeds before they are read, so that no lucky point decides."""
    test = corpora.load(corpus, split)
    encode_ahead(corpora.load(corpus, "train"), corpus)
    samples = [corpora.sample(corpus, RANDOM_SENTENCES, seed) for seed in range(seeds)]
    language = corpora.language(corpus)
    goal = mean(f1(tagger.train(s, language=language, seed=n), test) for n, s in enumerate(samples))
    budget = mean(map(words, samples))
    shares = np.arange(5, 121)
    curves = [curve(corpus, seed, test, 1.2 * budget, goal) for seed in range(seeds)]
    average = np.mean([np.interp(shares * budget / 100, *points) for points in curves], axis=0)
    reached = shares[average >= goal]
    share = reached[0] if len(reached) else None
    at_40 = float(average[shares == 40][0])
    print_row(corpus, goal, f"{budget:,.0f}", f"{share}%" if share else "over 120%", at_40)
    return share


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", nargs="+", default=corpora.NAMES)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--split", choices=["dev", "test"], default="test", help="choose on dev")
    options = parser.parse_args()
    print_header("corpus", "F1 of 1,000 random", "their words", "share to reach it", "F1 at 40%")
    shares = [share_of_words(corpus, options.split, options.seeds) for corpus in options.corpora]
    if all(shares):
        print_row("mean", "", "", f"{np.mean(shares):.0f}%", "")


if __name__ == "__main__":
    main()
