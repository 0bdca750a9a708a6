"""Gold spans as the CRF's loss takes them."""

from collections.abc import Sequence

import numpy as np

from tagger.models.inputs import Inputs
from tagger.models.recipes import Recipe
from tagger.text.schemes import bio_tags, spans_to_bio


def possible_tags(inputs: Inputs, labels: Sequence[str]) -> np.ndarray:
    """[N, K]: whether each tag may be the right one at each token."""
    numbers = {tag: number for number, tag in enumerate(bio_tags(labels))}
    possible = np.zeros((inputs.lengths.sum(), len(numbers)), dtype=bool)
    first = 0
    for sentence, tokens in zip(inputs.sentences, inputs.tokens, strict=True):
        tags = np.array([numbers[tag] for tag in spans_to_bio(sentence.spans or (), tokens)], int)
        rows = possible[first : first + len(tags)]
        rows[np.arange(len(tags)), tags] = True
        if sentence.known_labels is not None:
            unknown = [label not in sentence.known_labels for label in labels]
            rows[tags == 0, 1:] = np.repeat(unknown, 2)
            # A span is known to end where it ends.
            rows[1:][(tags[1:] == 0) & (tags[:-1] != 0), 2::2] = False
        first += len(tags)
    return possible


def margins(possible: np.ndarray, recipe: Recipe) -> np.ndarray:
    """[N, K]: by how much the gold has to beat each tag."""
    costs = np.full(possible.shape[1], recipe.mistake_cost, np.float32)
    costs[0] = recipe.miss_cost
    wrong: np.ndarray = costs * ~possible
    return wrong
