"""Which transitions a tag scheme allows."""

from collections.abc import Sequence

import numpy as np


def bio_transitions(tags: Sequence[str]) -> np.ndarray:
    """[from, to] booleans, START and END last: I-X may follow only B-X or I-X."""
    start, end = len(tags), len(tags) + 1
    allowed = np.ones((len(tags) + 2, len(tags) + 2), dtype=bool)
    allowed[:, start] = allowed[end, :] = allowed[start, end] = False
    for target, tag in enumerate(tags):
        if tag.startswith("I-"):
            allowed[:, target] = [source[1:] == tag[1:] for source in tags] + [False, False]
    return allowed
