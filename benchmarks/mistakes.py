"""How many of the first 100 likely mistakes are sentences that were damaged on purpose."""

import argparse
import random
from dataclasses import replace

import tagger
from benchmarks import corpora
from benchmarks.table import print_header, print_row
from benchmarks.vectors import encode_ahead
from tagger import Span
from tagger.learning.auditing import audit
from tagger.text.schemes import tokens_touched

SIZE, DAMAGED_SHARE, LOOKED_AT = 2000, 0.05, 100


def harmed(span, sentence, labels, dice):
    """Dropped (None), relabelled, or with one edge moved by a token."""
    tokens, own = sentence.tokens, tokens_touched(span, sentence.tokens)
    edges = [(own[0] + a, own[-1] + b) for a, b in ((-1, 0), (1, 0), (0, -1), (0, 1))]
    moved = [
        Span(tokens[a][0], tokens[b][1], span.label) for a, b in edges if 0 <= a <= b < len(tokens)
    ]
    free = [one for one in moved if not any(one.overlaps(s) for s in sentence.spans if s != span)]
    relabelled = [replace(span, label=label) for label in labels if label != span.label]
    return dice.choice(dice.choice([kind for kind in ([None], relabelled, free) if kind]))


def damage(sentences, seed):
    dice, sentences = random.Random(seed), list(sentences)
    entities = [(n, span) for n, one in enumerate(sentences) for span in one.spans]
    labels = sorted({span.label for _, span in entities})
    for number, span in dice.sample(entities, round(DAMAGED_SHARE * len(entities))):
        one = sentences[number]
        spans = [harmed(span, one, labels, dice) if own == span else own for own in one.spans]
        sentences[number] = replace(one, spans=sorted(filter(None, spans)))
    return sentences


def ranked(corpus, sentences):
    encode_ahead(sentences, corpus)
    language = corpora.language(corpus)
    found = audit(sentences, [], lambda some, _: tagger.train(some, language=language))
    return sorted(enumerate(found), key=lambda pair: -pair[1].strength)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", nargs="+", default=["conll2003", "ncbi", "resume"])
    parser.add_argument("--seed", type=int, default=0, help="choose settings on another")
    parser.add_argument("--read", type=int, help="print so many, with nothing damaged")
    options = parser.parse_args()
    print_header("corpus", "damaged sentences", "of the first 100", "of those, fixed exactly")
    for corpus in options.corpora:
        clean = corpora.sample(corpus, SIZE, options.seed)
        if options.read:
            for number, suspicion in ranked(corpus, clean)[: options.read]:
                text, gold, fix = clean[number].text, set(clean[number].spans), set(suspicion.fix)
                print(
                    text,
                    *(
                        [(text[s.start : s.end], s.label) for s in own]
                        for own in (gold - fix, fix - gold)
                    ),
                )
            continue
        given = damage(clean, options.seed)
        hits = [(n, one) for n, one in ranked(corpus, given)[:LOOKED_AT] if given[n] != clean[n]]
        damaged = sum(one != other for one, other in zip(given, clean, strict=True))
        print_row(corpus, damaged, len(hits), sum(one.fix == clean[n].spans for n, one in hits))


if __name__ == "__main__":
    main()
