"""The bootstrap: how far a score, or a difference between two, could be luck of the sentences."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from tagger.scoring.scores import comparable_spans
from tagger.text.documents import Sentence
from tagger.text.spans import Span

_RESAMPLES = 1000


def sentence_counts(gold: Sequence[Sentence], predicted: Sequence[Sequence[Span]]) -> np.ndarray:
    """[sentences, 2]: the correct spans, and the gold and found ones together."""
    pairs = comparable_spans(gold, predicted)
    rows = [(len(truth & guess), len(truth) + len(guess)) for truth, guess in pairs]
    return np.array(rows, dtype=np.int64).reshape(-1, 2)


def label_intervals(
    gold: Sequence[Sentence], predicted: Sequence[Sequence[Span]]
) -> dict[str, tuple[float, float]]:
    counts: defaultdict[str, np.ndarray] = defaultdict(lambda: np.zeros((len(gold), 2), np.int64))
    for number, (truth, guess) in enumerate(comparable_spans(gold, predicted)):
        for span in truth | guess:
            counts[span.label][number] += (1, 2) if span in truth and span in guess else (0, 1)
    return {label: f1_interval(rows) for label, rows in counts.items()}


def f1_interval(counts: np.ndarray) -> tuple[float, float]:
    """The range that holds 95% of the F1 scores of resampled sentences."""
    low, high = np.quantile(_resampled_f1(counts), [0.025, 0.975])
    return float(low), float(high)


def chance_of_being_worse(challenger: np.ndarray, champion: np.ndarray) -> float:
    """The share of paired resamples in which the challenger has the lower F1."""
    f1 = _resampled_f1(np.hstack([challenger, champion]))
    return float(np.mean(f1[:, 0] < f1[:, 1]))


def _resampled_f1(counts: np.ndarray) -> np.ndarray:
    """[resamples, taggers], from each tagger's two columns of counts."""
    if not len(counts):
        return np.zeros((1, counts.shape[1] // 2))
    # Sentences with equal counts are interchangeable, so resampling need not grow with the set.
    kinds, frequency = np.unique(counts, axis=0, return_counts=True)
    draws = np.random.default_rng(0).multinomial(len(counts), frequency / len(counts), _RESAMPLES)
    totals = draws @ kinds
    f1: np.ndarray = 2 * totals[:, 0::2] / np.maximum(totals[:, 1::2], 1)
    return f1
