"""Every recipe on whole corpora, beside the published figures."""

import argparse
import time
from functools import partial
from statistics import mean

import tagger
from benchmarks import corpora, crfsuite, family_speed
from benchmarks.table import print_header, print_row
from benchmarks.vectors import encode_ahead
from tagger.models.recipes import RECIPES
from tagger.scoring.scores import score
from tagger.text.lexicon import Lexicon, parse_entry

CORPORA = ["conll2003", "conll2000", "ud_en_ewt"]
WITH_VECTORS = "bilstm-crf, static vectors"
# Huang, Xu and Yu (2015); for fine-tuning, Devlin and others (2019).
PUBLISHED = {
    "cnn-crf": (81.47, 90.33),
    "lstm": (79.82, 92.88),
    "bilstm": (81.11, 93.64),
    "crf": (83.02, 93.69),
    "lstm-crf": (84.10, 93.80),
    "bilstm-crf": (84.26, 94.13),
    WITH_VECTORS: (88.83, 94.46),
    "quick": (90.10, 94.46),
    "thorough": (92.4, ""),
    "bert-crf": (92.4, ""),
}
# Zhang and Yang (2018), who also had pretrained vectors.
PUBLISHED_CHINESE = {"bilstm-crf": (93.48, 52.77), "lattice-lstm-crf": (94.46, 58.79)}
NEWS_RULES = {
    r"/(?:President|Minister|spokesman|Mr\.?) (?P<span>[A-Z][a-z]+ [A-Z][a-z]+)/": "PER",
    r"/[A-Z][a-z]+ [A-Z][a-z]+(?= (?:said|told|\())/": "PER",
    r"/(?:[A-Z]\w+ )+(?:Inc|Corp|Co|Ltd|Party|Bank|Association)\b/": "ORG",
    r"/\b(?:in|from|near) (?!\w+(?:ber|ary|ust|day)\b)(?P<span>[A-Z][a-z]+)(?! [A-Z])/": "LOC",
    r"/^[A-Z]{3,}(?: [A-Z]+)?(?= \d{4}-\d\d-\d\d)/": "LOC",
    r"/\b[A-Z][a-z]+(?:ian|ese|ish)\b/": "MISC",
}


def spanloop(recipe, training, language, seed, **options):
    model = tagger.train(training, recipe, language=language, seed=seed, **options)
    return lambda test: [prediction.spans for prediction in model.predict(test)]


SYSTEMS = {name: partial(spanloop, name) for name in RECIPES if "lattice" not in name} | {
    "rules": partial(
        spanloop, "rules", lexicon=Lexicon(map(parse_entry, NEWS_RULES, NEWS_RULES.values()))
    ),
    WITH_VECTORS: partial(spanloop, "bilstm-crf", vectors="encoder"),
    "CRFsuite": crfsuite.train,
}


def f1(tag, test):
    return 100 * score(test, tag(test)).overall.f1


def run(system, corpus, seed=0):
    """F1, and the CPU seconds that training took."""
    training, began = corpora.load(corpus, "train"), time.process_time()
    tag = system(training, corpora.language(corpus), seed)
    seconds = time.process_time() - began
    return f1(tag, corpora.load(corpus, "test")), seconds


def recipes(options):
    print_header("recipe", "conll2003", "published", "training, s", "conll2000", "published", "POS")
    for system in options.systems:
        wanted = ["conll2003"] if system == "rules" else options.corpora
        found = {corpus: run(SYSTEMS[system], corpus) for corpus in wanted}
        entities, chunks, tags = (f"{found[c][0]:.2f}" if c in found else "" for c in CORPORA)
        seconds = f"{found['conll2003'][1]:,.0f}" if entities else ""
        first, second = PUBLISHED.get(system, ("", ""))
        print_row(system, entities, str(first), seconds, chunks, str(second), tags)


def lattice(options):
    print_header("recipe", "resume", "seeds", "published", "weibo", "seeds", "published")
    for system, published in PUBLISHED_CHINESE.items():
        cells = []
        for corpus, theirs in zip(("resume", "weibo"), published, strict=True):
            scores = [run(partial(spanloop, system), corpus, seed)[0] for seed in range(3)]
            cells += [mean(scores), ", ".join(f"{one:.1f}" for one in scores), str(theirs)]
        print_row(system, *cells)


def transfer(options):
    print_header("50 sentences of crossner_ai", "from nothing", "from conll2003")
    news, test = corpora.load("conll2003", "train"), corpora.load("crossner_ai", "test")
    encode_ahead(test, "crossner_ai")
    for recipe in ("quick", "bilstm-crf", "crf"):
        samples = [corpora.sample("crossner_ai", 50, seed) for seed in range(3)]
        scores = (
            mean(f1(spanloop(recipe, s, "en", n, start=start), test) for n, s in enumerate(samples))
            for start in (None, tagger.train(news, recipe))
        )
        print_row(recipe, *scores)


PARTS = {"recipes": recipes, "lattice": lattice, "transfer": transfer, "speed": family_speed.main}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, default=SYSTEMS)
    parser.add_argument("--corpora", nargs="+", choices=CORPORA, default=CORPORA)
    parser.add_argument("--vectors", default="encoder", help="or a file, for the static vectors")
    options = parser.parse_args()
    SYSTEMS[WITH_VECTORS] = partial(SYSTEMS[WITH_VECTORS], vectors=options.vectors)
    for part in options.parts:
        PARTS[part](options)
        print()


if __name__ == "__main__":
    main()
