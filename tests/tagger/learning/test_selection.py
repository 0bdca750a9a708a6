import numpy as np

from tagger.learning.selection import MAX_INTAKE, WINDOW_SIZE, intake, worths
from tagger.text.documents import Sentence
from tagger.text.predictions import Prediction
from tagger.text.spans import Span


def typical_worths(*cases):
    """Each case is a text, with the label and confidence suggested for its first word."""
    sentences = [Sentence(text) for text, _, _ in cases]
    found = [Prediction([Span(0, text.index(" "), label, sure)]) for text, label, sure in cases]
    random, seen = np.random.default_rng(0), {"PER": 100, "LAW": 4}
    return np.median([worths(sentences, found, seen, random) for _ in range(200)], axis=0)


def test_doubt_brevity_and_a_rare_label_each_add_worth():
    plain, surer, longer, rarer = typical_worths(
        ("Ada left", "PER", 0.6),
        ("Bo left", "PER", 0.95),
        ("Cy left" + " and left" * 20, "PER", 0.6),
        ("Act passed", "LAW", 0.6),
    )
    assert rarer > 1.2 * plain > 2 * max(surer, longer)


def test_the_same_doubt_raised_again_is_worth_less():
    *repeats, single = typical_worths(*[("Ada left", "PER", 0.6)] * 5, ("Bo left", "PER", 0.6))
    assert single > 2 * max(repeats)


def test_the_window_takes_in_sentences_as_fast_as_they_are_answered():
    assert [intake(WINDOW_SIZE - answered) for answered in (0, 1, 500)] == [0, 6, MAX_INTAKE]
