"""The CRF's loops, compiled by numba.

A batch is flat: sentence b is rows offsets[b]:offsets[b + 1] of an [N, K] array, so nothing is
padded. Transitions are [K + 2, K + 2], indexed [from, to], with START at K and END at K + 1.
"""

import numpy as np
from numba import njit

LikelySpan = tuple[int, int, int, int, float, bool]
"""A span's sentence, first and last token, label and chance, and whether it is on the path."""

# Lets sums vectorise. Full fastmath would assume that there are no infinities.
_REORDER = {"reassoc", "contract", "nsz"}
# A tag this far below its token's best still has a chance that float32 can hold.
LOWEST = -85.0
_TOKENS_IN_CACHE = 24


@njit(cache=True, nogil=True)
def below_peaks(emissions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each score less its token's highest, so that it can be exponentiated; and those highest."""
    shifted, peaks = np.empty_like(emissions), np.empty(len(emissions))
    lowest = emissions.dtype.type(LOWEST)
    for t in range(len(emissions)):
        peak = emissions[t, 0]
        for tag in range(emissions.shape[1]):
            peak = max(peak, emissions[t, tag])
        for tag in range(emissions.shape[1]):
            score = emissions[t, tag] - peak
            shifted[t, tag] = lowest if -np.inf < score < lowest else score
        peaks[t] = peak
    return shifted, peaks


@njit(cache=True, nogil=True)
def _split(
    steps: np.ndarray, forbidden: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The open tags, which may follow any other; and the other steps' sources, targets and values.

    Half of BIO's tags may follow only two others, so treating them apart halves the work.
    """
    size = len(steps) - 2
    opened, values = np.empty(size, np.uint32), np.empty(size * size, steps.dtype)
    sources, targets = np.empty(size * size, np.uint32), np.empty(size * size, np.uint32)
    open_tags = listed = 0
    for target in range(size):
        before = listed
        for source in range(size):
            if steps[source, target] != forbidden:
                sources[listed], targets[listed] = source, target
                values[listed] = steps[source, target]
                listed += 1
        if listed - before == size:
            opened[open_tags], listed = target, before
            open_tags += 1
    return opened[:open_tags], sources[:listed], targets[:listed], values[:listed]


@njit(cache=True, nogil=True)
def _columns(steps: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """[K, targets]: the steps from every tag to these."""
    columns = np.empty((len(steps) - 2, len(targets)), steps.dtype)
    for source in range(len(columns)):
        for column in range(len(targets)):
            columns[source, column] = steps[source, targets[column]]
    return columns


@njit(cache=True, nogil=True, fastmath=_REORDER, error_model="numpy")
def _add_product(vector: np.ndarray, matrix: np.ndarray, out: np.ndarray) -> None:
    """Four rows at a time, because storing each sum takes longer than computing it."""
    for four in range(len(vector) // 4):
        row = 4 * four
        a, b, c, d = vector[row], vector[row + 1], vector[row + 2], vector[row + 3]
        for k in range(len(out)):
            out[k] += (
                a * matrix[row, k]
                + b * matrix[row + 1, k]
                + c * matrix[row + 2, k]
                + d * matrix[row + 3, k]
            )
    for row in range(len(vector) // 4 * 4, len(vector)):
        a = vector[row]
        for k in range(len(out)):
            out[k] += a * matrix[row, k]


@njit(cache=True, nogil=True, fastmath=_REORDER, error_model="numpy")
def forward_backward(
    potentials: np.ndarray, weights: np.ndarray, offsets: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Run both passes on exponentiated scores, rescaled at each token.

    Returns alpha and beta, whose product is the marginals; onward, which is the potential times
    beta over the scale; and the scales, whose product over a sentence is its partition function.
    """
    tokens, size = potentials.shape
    alpha, beta = np.zeros((tokens, size)), np.zeros((tokens, size))
    onward, scale = np.empty((tokens, size)), np.empty(tokens)
    opened, sources, targets, few = _split(weights, 0.0)
    to_open = _columns(weights, opened)
    from_open, at_open = to_open.T.copy(), np.empty(len(opened))
    for sentence in range(len(offsets) - 1):
        first, last = offsets[sentence], offsets[sentence + 1] - 1
        for tag in range(size):
            alpha[first, tag], beta[last, tag] = weights[size, tag], weights[tag, size + 1]
        for t in range(first, last + 1):
            if t > first:
                at_open[:] = 0.0
                _add_product(alpha[t - 1], to_open, at_open)
                for column in range(len(opened)):
                    alpha[t, opened[column]] = at_open[column]
                for step in range(len(few)):
                    alpha[t, targets[step]] += alpha[t - 1, sources[step]] * few[step]
            total = 0.0
            for tag in range(size):
                alpha[t, tag] *= potentials[t, tag]
                total += alpha[t, tag] * (beta[t, tag] if t == last else 1.0)
            scale[t], inverse = total, 1.0 / total
            for tag in range(size):
                alpha[t, tag] *= inverse
        for t in range(last, first - 1, -1):
            if t < last:
                for column in range(len(opened)):
                    at_open[column] = onward[t + 1, opened[column]]
                _add_product(at_open, from_open, beta[t])
                for step in range(len(few)):
                    beta[t, sources[step]] += onward[t + 1, targets[step]] * few[step]
            inverse = 1.0 / scale[t]
            for tag in range(size):
                onward[t, tag] = potentials[t, tag] * beta[t, tag] * inverse
    return alpha, beta, onward, scale


@njit(cache=True, nogil=True, fastmath=_REORDER, error_model="numpy")
def transition_counts(
    alpha: np.ndarray, onward: np.ndarray, weights: np.ndarray, offsets: np.ndarray
) -> np.ndarray:
    """How often each transition is expected to be taken, over the whole batch."""
    size = alpha.shape[1]
    opened, sources, targets, _ = _split(weights, 0.0)
    into = np.zeros_like(weights)  # [to, from]
    for sentence in range(len(offsets) - 1):
        first, last = offsets[sentence], offsets[sentence + 1] - 1
        for tag in range(size):
            into[tag, size] += onward[first, tag]
            into[size + 1, tag] += alpha[last, tag]
        for start in range(first, last, _TOKENS_IN_CACHE):
            stop = min(start + _TOKENS_IN_CACHE, last)
            for tag in opened:
                _add_product(onward[start + 1 : stop + 1, tag], alpha[start:stop], into[tag, :size])
        for t in range(first, last):
            for step in range(len(sources)):
                source, target = sources[step], targets[step]
                into[target, source] += alpha[t, source] * onward[t + 1, target]
    counts: np.ndarray = weights * into.T
    return counts


@njit(cache=True, nogil=True)
def subtract_path(
    path: np.ndarray,
    emissions: np.ndarray,
    transitions: np.ndarray,
    offsets: np.ndarray,
    marginals: np.ndarray,
    counts: np.ndarray,
) -> float:
    """Take one known path's tags and transitions from the expected ones, and return its score."""
    size, score = emissions.shape[1], 0.0
    for sentence in range(len(offsets) - 1):
        previous = size
        for t in range(offsets[sentence], offsets[sentence + 1]):
            score += emissions[t, path[t]] + transitions[previous, path[t]]
            marginals[t, path[t]] -= 1
            counts[previous, path[t]] -= 1
            previous = path[t]
        score += transitions[previous, size + 1]
        counts[previous, size + 1] -= 1
    return score


@njit(cache=True, nogil=True)
def viterbi(emissions: np.ndarray, transitions: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """The best tag of each token. Back-pointers are found on the way back, for the path alone."""
    size = emissions.shape[1]
    best = np.full(emissions.shape, -np.inf, emissions.dtype)
    path = np.empty(len(emissions), np.int64)
    opened, sources, targets, few = _split(transitions, -np.inf)
    incoming = transitions.T.copy()
    to_open = _columns(transitions, opened)
    highest, lowest = np.empty(size, emissions.dtype), np.empty(size, emissions.dtype)
    for source in range(size):
        highest[source], lowest[source] = to_open[source].max(), to_open[source].min()
    reached = np.empty(len(opened), emissions.dtype)
    for sentence in range(len(offsets) - 1):
        first, last = offsets[sentence], offsets[sentence + 1] - 1
        for tag in range(size):
            best[first, tag] = transitions[size, tag]
        assured = lowest[0]
        for t in range(first, last + 1):
            if t > first:
                reached[:] = -np.inf
                for source in range(size):
                    # A source is passed over if its best step loses to another source's worst.
                    so_far = best[t - 1, source]
                    if so_far + highest[source] >= assured:
                        for column in range(len(opened)):
                            reached[column] = max(reached[column], so_far + to_open[source, column])
                for column in range(len(opened)):
                    best[t, opened[column]] = reached[column]
                for step in range(len(few)):
                    candidate = best[t - 1, sources[step]] + few[step]
                    best[t, targets[step]] = max(best[t, targets[step]], candidate)
            assured = best[t, 0] + emissions[t, 0] + lowest[0]
            for tag in range(size):
                best[t, tag] += emissions[t, tag]
                assured = max(assured, best[t, tag] + lowest[tag])
        following = size + 1
        for t in range(last, first - 1, -1):
            winner, top = 0, best[t, 0] + incoming[following, 0]
            for source in range(size):
                candidate = best[t, source] + incoming[following, source]
                if candidate > top:
                    winner, top = source, candidate
            path[t] = following = winner
    return path


@njit(cache=True, nogil=True)
def local_beam(
    emissions: np.ndarray, transitions: np.ndarray, offsets: np.ndarray, width: int
) -> np.ndarray:
    """Beam search over a softmax at each step."""
    size = emissions.shape[1]
    path, before = np.empty(len(emissions), np.int64), np.zeros(emissions.shape, np.int64)
    for sentence in range(len(offsets) - 1):
        best = np.full(size + 1, -np.inf)
        best[size] = 0.0
        for t in range(offsets[sentence], offsets[sentence + 1]):
            reached = np.full(size + 1, -np.inf)
            for source in np.argsort(-best)[:width]:
                scores = emissions[t] + transitions[source, :size]
                scores -= scores.max()
                so_far = best[source] - np.log(np.exp(scores).sum())
                for tag in range(size):
                    if so_far + scores[tag] > reached[tag]:
                        reached[tag], before[t, tag] = so_far + scores[tag], source
            best = reached
        last = best.argmax()
        for t in range(offsets[sentence + 1] - 1, offsets[sentence] - 1, -1):
            path[t], last = last, before[t, last]
    return path


@njit(cache=True, nogil=True)
def likely_spans(
    alpha: np.ndarray,
    beta: np.ndarray,
    onward: np.ndarray,
    weights: np.ndarray,
    offsets: np.ndarray,
    path: np.ndarray,
    floor: float,
) -> list[LikelySpan]:
    """Tag 2i + 1 is B- and tag 2i + 2 is I- of label i."""
    found = []
    for sentence in range(len(offsets) - 1):
        start, stop = offsets[sentence], offsets[sentence + 1]
        for first in range(start, stop):
            for opening in range(1, alpha.shape[1], 2):
                tag, inside, last = opening, opening + 1, first
                chance, on_path = alpha[first, tag] * beta[first, tag], path[first] == tag
                while on_path or chance >= floor:
                    goes_on, path_goes_on = 0.0, False
                    if last + 1 < stop:
                        goes_on = weights[tag, inside] * onward[last + 1, inside] / beta[last, tag]
                        path_goes_on = on_path and path[last + 1] == inside
                    ends, chosen = chance * (1 - goes_on), on_path and not path_goes_on
                    if chosen or ends >= floor:
                        found.append(
                            (sentence, first - start, last - start, opening // 2, ends, chosen)
                        )
                    tag, last, chance, on_path = inside, last + 1, chance * goes_on, path_goes_on
    return found
