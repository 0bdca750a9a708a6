"""Starting from another model, whose labels may differ."""

from dataclasses import replace

import numpy as np
import torch

from tagger.models.features import feature_ids
from tagger.models.inputs import Inputs, group_by_length
from tagger.models.tables import FeatureTable
from tagger.models.tagger import Tagger

_SAMPLE = 1000
_BY_TAG = ("bias", "skip.weight", "output.weight", "output.bias")
_CONTEXT = ("vectors.", "projection.", "context.")


@torch.no_grad()
def take_over(blank: Tagger, start: Tagger, inputs: Inputs, possible: np.ndarray) -> None:
    """Copy a model's weights into a new one of the same recipe.

    A tag that it has too keeps its weights. Any other starts as the mixture of the old tags that
    the old model sees in its place, so that `researcher` starts from `PER`.
    """
    new, old = blank.network, start.network
    mixture = torch.from_numpy(_mixture(blank, start, inputs, possible)).float().to(blank.device)
    ends = torch.block_diag(mixture, torch.eye(2, device=blank.device))
    given, own = old.state_dict(), new.state_dict()
    shared = {*map(str.casefold, blank.labels)} & {*map(str.casefold, start.labels)}
    if blank.encoder and 2 * len(shared) < len(blank.labels):
        # The encoder knows more of the new labels than a context layer that has learned others.
        given = {name: weight for name, weight in given.items() if not name.startswith(_CONTEXT)}
    for name in own.keys() & given.keys():
        if name in _BY_TAG:
            own[name].copy_(mixture @ given[name])
        elif name == "crf.transitions":
            own[name].copy_(ends @ given[name] @ ends.T)
        elif not name.startswith(("features.", "embeddings.")):
            own[name].copy_(given[name])
    _copy_rows(new.features, old.features, old.features.weight @ mixture.T)
    if new.embeddings and old.embeddings:
        _copy_rows(new.embeddings, old.embeddings, old.embeddings.weight)


def _copy_rows(new: FeatureTable, old: FeatureTable, weights: torch.Tensor) -> None:
    rows = feature_ids(new.keys, old.keys)
    new.weight[1 + np.flatnonzero(rows)] = weights[rows[rows > 0]]


def _mixture(blank: Tagger, start: Tagger, inputs: Inputs, possible: np.ndarray) -> np.ndarray:
    """[new tags, old tags], each row summing to one."""
    new, old = blank.network.tags, start.network.tags
    seen = np.full((len(new), len(old)), 1e-3)
    # The tokens are the new model's, so that they line up with its gold.
    reader = replace(start, sources=replace(start.sources, task=blank.sources.task))
    sample = reader.inputs(inputs.sentences[:_SAMPLE]).encode()
    for group in group_by_length(np.argsort(sample.lengths), sample.lengths, 128):
        batch = sample.batch(group, start.device)
        gold = possible[batch.rows]
        seen += (gold & (gold.sum(1, keepdims=True) == 1)).T @ start.read(batch)[2].marginals()
    for number, tag in enumerate(new):
        if tag in old:
            seen[number] = np.arange(len(old)) == old.index(tag)
    return np.asarray(seen / seen.sum(1, keepdims=True))
