"""Gold spans as the CRF's loss takes them."""

import numpy as np

from tagger.models.inputs import Inputs
from tagger.models.tagger import Tagger
from tagger.text.documents import Sentence
from tagger.text.schemes import spans_to_bio
from tagger.text.spans import Range
from tagger.text.tasks import token_labels


def possible_tags(inputs: Inputs, tagger: Tagger) -> np.ndarray:
    """[N, K]: whether each tag may be the right one at each token."""
    numbers = {tag: number for number, tag in enumerate(tagger.network.tags)}
    possible = np.zeros((inputs.lengths.sum(), len(numbers)), dtype=bool)
    first = 0
    for sentence, tokens in zip(inputs.sentences, inputs.tokens, strict=True):
        rows = possible[first : first + len(tokens)]
        if tagger.sources.task == "tags":
            for row, span in zip(rows, token_labels(sentence.spans or (), tokens), strict=True):
                row[numbers[span.label] if span else slice(None)] = True
        else:
            _mark_bio(rows, sentence, tokens, numbers, tagger.labels)
        first += len(tokens)
    return possible


def _mark_bio(
    rows: np.ndarray,
    sentence: Sentence,
    tokens: list[Range],
    numbers: dict[str, int],
    labels: list[str],
) -> None:
    tags = np.array([numbers[tag] for tag in spans_to_bio(sentence.spans or (), tokens)], int)
    rows[np.arange(len(tags)), tags] = True
    if sentence.known_labels is not None:
        unknown = [label not in sentence.known_labels for label in labels]
        rows[tags == 0, 1:] = np.repeat(unknown, 2)
        # A span is known to end where it ends.
        rows[1:][(tags[1:] == 0) & (tags[:-1] != 0), 2::2] = False


def margins(possible: np.ndarray, tagger: Tagger) -> np.ndarray:
    """[N, K]: by how much the gold has to beat each tag."""
    costs = np.full(possible.shape[1], tagger.recipe.mistake_cost, np.float32)
    if tagger.sources.task != "tags":
        costs[0] = tagger.recipe.miss_cost
    wrong: np.ndarray = costs * ~possible
    return wrong
