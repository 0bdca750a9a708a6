"""Gold spans as the CRF's loss takes them."""

from collections.abc import Sequence

import numpy as np

from tagger.text.documents import Sentence
from tagger.text.schemes import bio_tags, spans_to_bio
from tagger.text.spans import Range


class Targets:
    def __init__(
        self, sentences: Sequence[Sentence], tokens: Sequence[list[Range]], labels: Sequence[str]
    ) -> None:
        numbers = {tag: number for number, tag in enumerate(bio_tags(labels))}
        # A row of scores for each known tag, then one for O under each incomplete label set.
        rows = list(np.where(np.eye(len(numbers)), 0, -np.inf))
        outside_rows: dict[frozenset[str] | None, int] = {None: 0}
        choices = []
        for sentence, ranges in zip(sentences, tokens, strict=True):
            known = sentence.known_labels
            if known is not None and known not in outside_rows:
                outside_rows[known] = len(rows)
                others = [-np.inf if label in known else 0 for label in labels]
                rows.append(np.concatenate([[0], np.repeat(others, 2)]))
            tags = spans_to_bio(sentence.spans or (), ranges)
            choices += [numbers[tag] or outside_rows[known] for tag in tags]
        self._scores = np.array(rows, dtype=np.float32)
        self._choices = np.array(choices)

    def gold(self, rows: np.ndarray) -> np.ndarray:
        """[N, K]: 0 for each tag that may be right, and -inf for the others."""
        gold: np.ndarray = self._scores[self._choices[rows]]
        return gold


def miss_costs(gold: np.ndarray, cost: float) -> np.ndarray:
    """[N, K]: the cost of tagging O a token that belongs to an entity."""
    costs = np.zeros_like(gold)
    costs[:, 0] = cost * np.isinf(gold[:, 0])
    return costs
