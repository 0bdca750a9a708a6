"""A paired bootstrap: is one tagger worse than another, or only unlucky on these sentences?"""

from collections.abc import Sequence

import numpy as np

from tagger.scoring.scores import comparable_spans
from tagger.text.documents import Sentence
from tagger.text.spans import Span

_RESAMPLES = 1000
_CERTAINTY = 0.95


def is_clearly_worse(
    gold: Sequence[Sentence],
    challenger: Sequence[Sequence[Span]],
    champion: Sequence[Sequence[Span]],
) -> bool:
    """Whether the challenger's F1 is the lower in nearly every resample of the sentences."""
    counts = np.hstack([_counts(gold, challenger), _counts(gold, champion)])
    if not len(counts):
        return False
    # Sentences with equal counts are interchangeable, so resampling need not grow with the set.
    kinds, frequency = np.unique(counts, axis=0, return_counts=True)
    draws = np.random.default_rng(0).multinomial(len(counts), frequency / len(counts), _RESAMPLES)
    totals = draws @ kinds
    half_f1 = totals[:, 0::2] / np.maximum(totals[:, 1::2], 1)
    return bool(np.mean(half_f1[:, 0] < half_f1[:, 1]) >= _CERTAINTY)


def _counts(gold: Sequence[Sentence], predicted: Sequence[Sequence[Span]]) -> np.ndarray:
    """[sentences, 2]: the correct spans, and the gold and found ones together."""
    pairs = comparable_spans(gold, predicted)
    rows = [(len(truth & guess), len(truth) + len(guess)) for truth, guess in pairs]
    return np.array(rows, dtype=np.int64).reshape(-1, 2)
