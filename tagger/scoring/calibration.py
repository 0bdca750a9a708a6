"""Making a span's confidence the chance that it is right."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import exp, log

import numpy as np

from tagger.scoring.scores import comparable_spans
from tagger.text.documents import Sentence
from tagger.text.spans import Span

_EDGE = 1e-7
_BINS = 10
_USUAL = np.array([0.55, -0.5])
_PULL = np.diag([20.0, 2.0])
_NEWTON_STEPS = 20
_LEAST_SLOPE = 0.1  # a surer span must stay the surer one


@dataclass(frozen=True)
class Calibration:
    """A line from the CRF's log-odds to the true ones."""

    slope: float = 1.0
    shift: float = 0.0

    @classmethod
    def fitted_to(cls, judged: np.ndarray) -> "Calibration":
        """Logistic regression on `outcomes`, which stays near the usual line while they are few."""
        odds = np.array([(log_odds(chance), 1.0) for chance in judged[:, 0]]).reshape(-1, 2)
        line = np.zeros(2)
        for _ in range(_NEWTON_STEPS):
            expected = 1 / (1 + np.exp(-odds @ line))
            gradient = odds.T @ (judged[:, 1] - expected) + _PULL @ (_USUAL - line)
            line += np.linalg.solve(odds.T * expected * (1 - expected) @ odds + _PULL, gradient)
        return cls(max(float(line[0]), _LEAST_SLOPE), float(line[1]))

    def apply(self, chance: float) -> float:
        return 1 / (1 + exp(-self.slope * log_odds(chance) - self.shift))


def outcomes(gold: Sequence[Sentence], predicted: Sequence[Sequence[Span]]) -> np.ndarray:
    """[spans, 2]: each predicted span's confidence, and whether it is right."""
    pairs = comparable_spans(gold, predicted)
    rows = [(span.confidence, span in truth) for truth, guess in pairs for span in sorted(guess)]
    return np.array(rows, dtype=float).reshape(-1, 2)


def calibration_error(gold: Sequence[Sentence], predicted: Sequence[Sequence[Span]]) -> float:
    """The mean gap between confidence and the share that is right, over ten bins of confidence."""
    confidence, right = outcomes(gold, predicted).T
    bins = np.minimum(confidence * _BINS, _BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, confidence - right)).sum() / max(len(right), 1))


def log_odds(chance: float) -> float:
    chance = min(max(chance, _EDGE), 1 - _EDGE)
    return log(chance / (1 - chance))
