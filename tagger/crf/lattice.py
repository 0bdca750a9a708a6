"""The distribution over a batch's tag sequences, after forward-backward."""

import numpy as np

from tagger.crf import kernels


class Lattice:
    def __init__(self, emissions: np.ndarray, transitions: np.ndarray, offsets: np.ndarray) -> None:
        """See `kernels` for the shapes. A score of -inf forbids its tag or transition."""
        shifted, peaks = kernels.below_peaks(emissions)
        self._offsets = offsets
        self._weights = np.exp(transitions).astype(np.float64)
        self._alpha, self._beta, self._onward, scale = kernels.forward_backward(
            np.exp(shifted, out=shifted), self._weights, offsets
        )
        self.log_partition: np.ndarray = np.add.reduceat(np.log(scale) + peaks, offsets[:-1])

    def marginals(self) -> np.ndarray:
        """[N, K]: the chance of each tag at each token."""
        marginals: np.ndarray = self._alpha * self._beta
        return marginals

    def transition_counts(self) -> np.ndarray:
        return kernels.transition_counts(self._alpha, self._onward, self._weights, self._offsets)

    def likely_spans(self, path: np.ndarray, floor: float) -> list[kernels.LikelySpan]:
        """The BIO spans on the path, and every other with at least this chance, in order."""
        return kernels.likely_spans(
            self._alpha, self._beta, self._onward, self._weights, self._offsets, path, floor
        )

    def likely_tags(self, path: np.ndarray, floor: float) -> list[kernels.LikelySpan]:
        """The same, where each token's tag is a span of its own."""
        chances = self.marginals()
        on_path = path[:, None] == np.arange(chances.shape[1])
        rows, tags = np.nonzero(on_path | (chances >= floor))
        sentences = np.searchsorted(self._offsets, rows, "right") - 1
        places = rows - self._offsets[sentences]
        found = sentences, places, places, tags, chances[rows, tags], on_path[rows, tags]
        return list(zip(*(column.tolist() for column in found), strict=True))
