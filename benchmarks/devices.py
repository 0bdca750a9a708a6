"""The same work on a machine's GPU and on its CPU, on conll2003."""

import argparse

import tagger
from benchmarks import corpora
from benchmarks.family import f1
from benchmarks.rounds import timed
from benchmarks.selection import ROUND
from benchmarks.table import print_header, print_row
from tagger.learning.updating import update


def measure(device, encoder):
    """The seconds that each piece of work takes, by its name."""
    gold, test = corpora.sample("conll2003", 1000, 0), corpora.load("conll2003", "test")
    texts, seconds = [sentence.text for sentence in test], {}

    def train(recipe, sentences):
        return tagger.train(sentences, recipe, language="en", encoder=encoder, device=device)

    train("quick", gold).tag(texts[:100])  # loads the encoder, and caches the gold's vectors
    model, seconds["`quick` afresh, 1,000 sentences"] = timed(train, "quick", gold[:-ROUND])
    _, seconds["a round of `quick`"] = timed(update, model, gold, len(gold))
    _, seconds[f"`quick` tags {len(texts):,} sentences"] = timed(model.tag, texts)
    _, seconds["`thorough`, 200 sentences"] = timed(train, "thorough", gold[:200])
    for recipe in ("crf", "bilstm-crf", "cnn-crf"):
        model, seconds[f"`{recipe}`, 1,000 sentences"] = timed(train, recipe, gold)
        _, seconds[f"`{recipe}` tags them"] = timed(model.tag, texts)
        score = f1(lambda test, model=model: [one.spans for one in model.predict(test)], test)
        print(f"{recipe} on {device}: F1 {score:.1f}")
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--encoder", help="a hub name or a folder")
    encoder = parser.parse_args().encoder
    gpu, cpu = (measure(device, encoder) for device in ("auto", "cpu"))
    print_header("seconds", "CPU", "GPU", "times faster")
    for name in gpu:
        print_row(name, f"{cpu[name]:.2f}", f"{gpu[name]:.2f}", cpu[name] / gpu[name])


if __name__ == "__main__":
    main()
