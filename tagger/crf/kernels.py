"""The CRF's loops, compiled by numba.

A batch is flat: sentence b is rows offsets[b]:offsets[b + 1] of an [N, K] array, so nothing is
padded. Transitions are [K + 2, K + 2], indexed [from, to], with START at K and END at K + 1.
"""

import numpy as np
from numba import njit

# Lets sums vectorise. Full fastmath would assume that there are no infinities.
_REORDER = {"reassoc", "contract", "nsz"}


@njit(cache=True, nogil=True, fastmath=_REORDER)
def forward_backward(
    potentials: np.ndarray, weights: np.ndarray, offsets: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Run both passes on exponentiated scores, rescaled at each token.

    Returns alpha and beta, whose product is the marginals; onward, which is the potential times
    beta over the scale; and the scales, whose product over a sentence is its partition function.
    """
    size = potentials.shape[1]
    alpha, beta = np.zeros_like(potentials), np.zeros_like(potentials)
    onward, scale = np.empty_like(potentials), np.empty(len(potentials))
    outgoing = weights[:size, :size].copy()
    incoming = outgoing.T.copy()
    for sentence in range(len(offsets) - 1):
        first, last = offsets[sentence], offsets[sentence + 1] - 1
        for t in range(first, last + 1):
            if t == first:
                alpha[t] = weights[size, :size]
            else:
                _add_product(alpha[t - 1], outgoing, alpha[t])
            total = 0.0
            for tag in range(size):
                alpha[t, tag] *= potentials[t, tag]
                total += alpha[t, tag] * (weights[tag, size + 1] if t == last else 1.0)
            scale[t] = total
            for tag in range(size):
                alpha[t, tag] *= 1.0 / total
        for t in range(last, first - 1, -1):
            if t == last:
                beta[t] = weights[:size, size + 1]
            else:
                _add_product(onward[t + 1], incoming, beta[t])
            inverse = 1.0 / scale[t]
            for tag in range(size):
                onward[t, tag] = potentials[t, tag] * beta[t, tag] * inverse
    return alpha, beta, onward, scale


@njit(cache=True, nogil=True, fastmath=_REORDER, inline="always")
def _add_product(vector: np.ndarray, matrix: np.ndarray, out: np.ndarray) -> None:
    for row in range(len(vector)):
        factor = vector[row]
        # Where the gold tag is known, all rows but one are skipped.
        if factor != 0.0:
            for column in range(len(out)):
                out[column] += factor * matrix[row, column]


@njit(cache=True, nogil=True, fastmath=_REORDER)
def transition_counts(
    alpha: np.ndarray, onward: np.ndarray, weights: np.ndarray, offsets: np.ndarray
) -> np.ndarray:
    """How often each transition is expected to be taken, over the whole batch."""
    size = alpha.shape[1]
    counts = np.zeros_like(weights)
    for sentence in range(len(offsets) - 1):
        first, last = offsets[sentence], offsets[sentence + 1] - 1
        for tag in range(size):
            counts[size, tag] += onward[first, tag]
            counts[tag, size + 1] += alpha[last, tag]
        for t in range(first, last):
            for source in range(size):
                factor = alpha[t, source]
                if factor != 0.0:
                    for target in range(size):
                        counts[source, target] += factor * onward[t + 1, target]
    counts *= weights
    return counts


@njit(cache=True, nogil=True)
def viterbi(emissions: np.ndarray, transitions: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """The best tag of each token. Back-pointers are found on the way back, for the path alone."""
    size = emissions.shape[1]
    best = np.empty_like(emissions)
    path = np.empty(len(emissions), np.int64)
    for sentence in range(len(offsets) - 1):
        first, last = offsets[sentence], offsets[sentence + 1] - 1
        for t in range(first, last + 1):
            row = best[t]
            if t == first:
                row[:] = transitions[size, :size]
            else:
                row[:] = -np.inf
                for source in range(size):
                    so_far, steps = best[t - 1, source], transitions[source]
                    for target in range(size):
                        candidate = so_far + steps[target]
                        row[target] = candidate if candidate > row[target] else row[target]
            for tag in range(size):
                row[tag] += emissions[t, tag]
        following = size + 1
        for t in range(last, first - 1, -1):
            winner, top = 0, -np.inf
            for source in range(size):
                candidate = best[t, source] + transitions[source, following]
                if candidate > top:
                    winner, top = source, candidate
            path[t] = following = winner
    return path
