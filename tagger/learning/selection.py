"""Choosing what to label."""

from math import exp

from tagger.models.tagger import Prediction
from tagger.text.documents import Sentence

# Looking at a sentence and saving it costs about as much as reading this many tokens.
_OVERHEAD_TOKENS = 30


def worth(sentence: Sentence, prediction: Prediction) -> float:
    """What a sentence would teach for its effort: the chance that the model is wrong, per token."""
    doubt = 1 - exp(prediction.log_probability)
    return doubt / (_OVERHEAD_TOKENS + len(sentence.token_ranges()))
