"""A round that starts from the last model. Its cost follows what is new, not all of the gold."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace

import numpy as np
import torch

from tagger.learning.fitting import fit_further
from tagger.learning.targets import possible_tags
from tagger.learning.training import digests_of, labels_of
from tagger.models.features import feature_ids
from tagger.models.inputs import Inputs
from tagger.models.network import Network
from tagger.models.tagger import Tagger
from tagger.progress import Progress, unreported
from tagger.text.documents import Sentence

_GROWTH_BEFORE_AFRESH = 1.5
_OLD_SENTENCES = 800
_OLD_PER_NEW = 6
_TRUST_PER_SHARE = 2


def update(
    last: Tagger, labelled: Sequence[Sentence], seed: int = 0, progress: Progress = unreported
) -> Tagger | None:
    """A model of all these sentences, or None if it has to be trained afresh.

    It has to once the gold has grown by half, has other labels, or has lost a sentence.
    """
    digests = digests_of(labelled)
    if (
        last.recipe.learning != "gradient"
        or len(labelled) > _GROWTH_BEFORE_AFRESH * last.lessons.afresh_on
        or labels_of(labelled) != last.labels
        or not np.isin(last.lessons.digests[:, 0], digests[:, 0]).all()
    ):
        return None
    random = np.random.default_rng(seed)
    is_old = np.isin(digests[:, 1], last.lessons.digests[:, 1])
    new = np.flatnonzero(~is_old)
    old = random.permutation(np.flatnonzero(is_old))[: max(_OLD_SENTENCES, _OLD_PER_NEW * len(new))]
    # A round is over a frozen encoder, also where that one was fine-tuned.
    recipe, chosen = last.recipe.in_rounds, [labelled[index] for index in (*new, *old)]
    embedded = last.network.vocabularies._replace(features=None)
    inputs = Inputs(chosen, recipe, last.sources, embedded).encode(progress)

    lessons = replace(last.lessons, digests=digests)
    network = _narrowed(last.network, inputs.vocabulary)
    tagger = replace(last, recipe=recipe, network=network, lessons=lessons)
    fresh, known = np.split(np.arange(len(new) + len(old)), [len(new)])
    corrects = bool(np.isin(digests[new, 0], last.lessons.digests[:, 0]).any())
    possible = possible_tags(inputs, last)
    before = [weight.detach().clone() for weight in network.parameters()]
    fit_further(tagger, inputs, possible, fresh, known, random, progress, unlearning=corrects)
    # A round that has seen a small part of the gold pulls the model towards that part.
    trust = _TRUST_PER_SHARE * len(inputs.sentences) / len(labelled)
    if trust < 1 and not corrects:
        for weight, earlier in zip(network.parameters(), before, strict=True):
            weight.data.lerp_(earlier, 1 - trust)
    _widen(tagger.network, last.network)
    return tagger


def _narrowed(network: Network, vocabulary: np.ndarray) -> Network:
    """A copy with only these features, because each step costs time for every feature."""
    shared = [network.features.vocabulary, network.features.weight]
    copy = deepcopy(network, {id(tensor): tensor for tensor in shared})
    rows = feature_ids(vocabulary, network.features.keys)
    copy.features.set_rows(vocabulary, network.features.weight[np.concatenate([[0], rows])])
    return copy


def _widen(narrow: Network, whole: Network) -> None:
    """Give back the features that were left out."""
    learned, earlier = narrow.features.keys, whole.features.keys
    left_out = np.flatnonzero(feature_ids(earlier, learned) == 0)
    vocabulary = np.concatenate([learned, earlier[left_out]])
    order = np.argsort(vocabulary, kind="stable")
    weight = torch.cat([narrow.features.weight, whole.features.weight[left_out + 1]])
    narrow.features.set_rows(vocabulary[order], weight[np.concatenate([[0], order + 1])])
