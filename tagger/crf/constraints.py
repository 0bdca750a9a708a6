"""Which transitions a tag scheme allows."""

from collections.abc import Sequence

import numpy as np


def any_transitions(tags: int) -> np.ndarray:
    """[from, to] booleans, START and END last."""
    start, end = tags, tags + 1
    allowed = np.ones((tags + 2, tags + 2), dtype=bool)
    allowed[:, start] = allowed[end, :] = allowed[start, end] = False
    return allowed


def bio_transitions(tags: Sequence[str]) -> np.ndarray:
    """I-X may follow only B-X or I-X."""
    allowed = any_transitions(len(tags))
    for target, tag in enumerate(tags):
        if tag.startswith("I-"):
            allowed[:, target] = [source[1:] == tag[1:] for source in tags] + [False, False]
    return allowed
