"""Learning from the model's own reading of unlabelled sentences, under the noise of training."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tagger.learning.fitting import fit_further
from tagger.learning.targets import possible_tags
from tagger.models.tagger import Tagger
from tagger.progress import Progress
from tagger.text.documents import Sentence

PAYS_UP_TO = 300
"""Its gain shrinks as labels grow, and is within noise at 200 sentences."""

_MOST_UNLABELLED = 500
_FEWEST_UNLABELLED = 50


def self_train(
    tagger: Tagger,
    labelled: Sequence[Sentence],
    unlabelled: Sequence[Sentence],
    random: np.random.Generator,
    progress: Progress,
) -> None:
    if len(labelled) > PAYS_UP_TO or len(unlabelled) < _FEWEST_UNLABELLED:
        return
    chosen = [unlabelled[i] for i in random.permutation(len(unlabelled))[:_MOST_UNLABELLED]]
    pairs = zip(chosen, tagger.predict(chosen, progress), strict=True)
    guessed = [replace(sentence, spans=found.spans, known_labels=None) for sentence, found in pairs]
    inputs = tagger.inputs([*labelled, *guessed]).encode(progress)
    real, own = np.split(np.arange(len(inputs.sentences)), [len(labelled)])
    fit_further(tagger, inputs, possible_tags(inputs, tagger), real, own, random, progress)
