"""The peer: CRFsuite with the usual word, shape, affix and context features."""

import re
from tempfile import NamedTemporaryFile

import pycrfsuite

from tagger.text.documents import Sentence
from tagger.text.schemes import parse_tag, spans_to_bio, tags_to_spans


def train(training, language, seed, features=None):
    features = features or _features
    trainer = pycrfsuite.Trainer(
        params={"c1": 0.1, "c2": 0.1, "max_iterations": 100}, verbose=False
    )
    trainer.set("feature.possible_transitions", True)
    for one in training:
        tags = spans_to_bio(one.spans, one.tokens)  # with token tags, each is a B-
        trainer.append(features(one), tags)
    tagger = pycrfsuite.Tagger()
    with NamedTemporaryFile() as model:
        trainer.train(model.name)
        tagger.open(model.name)

    def tag(sentence):
        tokens = sentence.token_ranges()
        tags = tagger.tag(features(Sentence(sentence.text, tokens=tokens)))
        return tags_to_spans(map(parse_tag, tags), tokens)

    return lambda test: [*map(tag, test)]


def _features(sentence):
    words = (
        ["<s>"] * 2 + [sentence.text[start:end] for start, end in sentence.tokens] + ["</s>"] * 2
    )
    lower = [word.lower() for word in words]
    shapes = [_shape(word) for word in words]
    return [
        [
            "bias",
            *(f"word{step}={lower[i + step]}" for step in range(-2, 3)),
            *(f"shape{step}={shapes[i + step]}" for step in range(-1, 2)),
            *(f"prefix{size}={lower[i][:size]}" for size in (2, 3)),
            *(f"suffix{size}={lower[i][-size:]}" for size in (2, 3)),
            f"before={lower[i - 1]}|{lower[i]}",
            f"after={lower[i]}|{lower[i + 1]}",
        ]
        for i in range(2, len(words) - 2)
    ]


def _shape(word):
    for pattern, kind in (
        ("[A-Z]+", "X"),
        ("[a-z]+", "x"),
        (r"\d+", "0"),
        ("[\u4e00-\u9fff]+", "h"),
    ):
        word = re.sub(pattern, kind, word)
    return word
