"""The peer for a round: spaCy's `ner` from a blank pipeline, with its default model."""

import random

import spacy
from spacy.tokens import Doc
from spacy.training import Example

from tagger.text.schemes import spans_to_bio

EPOCHS = 20
BATCH = 32


def train(training, seed=0):
    spacy.util.fix_random_seed(seed)
    pipeline = spacy.blank("xx")
    pipeline.add_pipe("ner")
    examples = []
    for sentence in training:
        words = [sentence.text[start:end] for start, end in sentence.tokens]
        gold = Doc(pipeline.vocab, words, ents=spans_to_bio(sentence.spans, sentence.tokens))
        examples.append(Example(Doc(pipeline.vocab, words), gold))
    optimiser, dice = pipeline.initialize(lambda: examples), random.Random(seed)
    # Ten passes are enough once there are a thousand sentences.
    for _ in range(EPOCHS if len(examples) < 1000 else EPOCHS // 2):
        dice.shuffle(examples)
        for batch in spacy.util.minibatch(examples, BATCH):
            pipeline.update(batch, drop=0.1, sgd=optimiser)
    return pipeline
