"""The distribution over a batch's tag sequences, after forward-backward."""

import numpy as np

from tagger.crf import kernels


class Lattice:
    def __init__(self, emissions: np.ndarray, transitions: np.ndarray, offsets: np.ndarray) -> None:
        """See `kernels` for the shapes. A score of -inf forbids its tag or transition."""
        peaks = emissions.max(axis=1, keepdims=True)
        potentials = np.exp(emissions - peaks, dtype=np.float64)
        self._offsets = offsets
        self._weights = np.exp(transitions, dtype=np.float64)
        self._alpha, self._beta, self._onward, scale = kernels.forward_backward(
            potentials, self._weights, offsets
        )
        self.log_partition: np.ndarray = np.add.reduceat(np.log(scale) + peaks[:, 0], offsets[:-1])

    def marginals(self) -> np.ndarray:
        """[N, K]: the chance of each tag at each token."""
        marginals: np.ndarray = self._alpha * self._beta
        return marginals

    def transition_counts(self) -> np.ndarray:
        return kernels.transition_counts(self._alpha, self._onward, self._weights, self._offsets)

    def step_chances(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """[N]: given tag sources[t] at token t, the chance of targets[t] at the token after it.

        It is 0 at a sentence's last token.
        """
        here = np.arange(len(sources))
        after = np.roll(here, -1)
        taken = self._weights[sources, targets] * self._onward[after, targets]
        chances: np.ndarray = taken / self._beta[here, sources]
        chances[self._offsets[1:] - 1] = 0.0
        return chances
