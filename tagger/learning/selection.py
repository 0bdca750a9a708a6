"""Choosing what to label."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from tagger.text.documents import Sentence
from tagger.text.predictions import Prediction

WINDOW_SIZE = 500
"""How many upcoming sentences are kept decoded and ranked."""
MAX_INTAKE = 150
_INTAKE_PER_ANSWER = 6

# Looking at a sentence and saving it costs about as much as reading this many tokens.
_OVERHEAD_TOKENS = 10
_REPEAT_DISCOUNT = 0.3
_RARITY = 0.5
_NOISE = 0.75
_LEAST_DOUBT = 0.01


def intake(left_in_window: int) -> int:
    """How many new sentences to bring into the window, in place of those worth least."""
    return min(MAX_INTAKE, _INTAKE_PER_ANSWER * max(0, WINDOW_SIZE - left_in_window))


def label_counts(labelled: Iterable[Sentence]) -> Counter[str]:
    return Counter(span.label for sentence in labelled for span in sentence.spans or ())


def worths(
    sentences: Sequence[Sentence],
    predictions: Sequence[Prediction],
    seen: Mapping[str, int],
    random: np.random.Generator,
) -> list[float]:
    """What each sentence would teach for its effort: the edits that it may need, per token.

    Labels that have been `seen` least count most. Doubt about a phrase counts less each time that
    a better sentence has raised it, and chance shakes the order so that no one kind fills it.
    """
    usual = sum(seen.values()) / max(len(seen), 1) or 1
    rarity = {label: (usual / count) ** _RARITY for label, count in seen.items() if count}
    doubts = [_doubts(s, p, rarity) for s, p in zip(sentences, predictions, strict=True)]
    effort = np.array([_OVERHEAD_TOKENS + len(s.token_ranges()) for s in sentences])
    scale = np.exp(_NOISE * random.gumbel(size=len(sentences))) / effort
    values = scale * [_LEAST_DOUBT + sum(doubt.values()) for doubt in doubts]
    raised = Counter[str]()
    for index in np.argsort(-values):
        fresh = sum(d * _REPEAT_DISCOUNT ** raised[phrase] for phrase, d in doubts[index].items())
        values[index] = scale[index] * (_LEAST_DOUBT + fresh)
        raised.update(doubts[index].keys())
    worth: list[float] = values.tolist()
    return worth


def _doubts(
    sentence: Sentence, prediction: Prediction, rarity: Mapping[str, float]
) -> dict[str, float]:
    """By phrase, the chance that a suggested span is wrong or that a rival is right."""
    doubts: dict[str, float] = {}
    for spans, suggested in ((prediction.spans, 1), (prediction.rivals, 0)):
        for span in spans:
            phrase = sentence.text[span.start : span.end].lower()
            doubt = abs(suggested - (span.confidence or 0)) * rarity.get(span.label, 1)
            doubts[phrase] = max(doubts.get(phrase, 0), doubt)
    return doubts
