"""The network: features wired straight to the output, beside a BiLSTM over encoder vectors."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from tagger.crf.constraints import bio_transitions
from tagger.crf.layer import CRF
from tagger.models.inputs import Batch
from tagger.models.recipes import Recipe

_PROJECTION = 128
_HIDDEN = 64


class Network(nn.Module):
    vocabulary: Tensor

    def __init__(
        self, recipe: Recipe, tags: Sequence[str], vocabulary: Tensor, vector_width: int | None
    ) -> None:
        super().__init__()
        self.register_buffer("vocabulary", vocabulary)
        self.features = FeatureScores(len(vocabulary), len(tags), recipe.feature_dropout)
        self.context = BiLSTM(vector_width, len(tags), recipe.dropout) if vector_width else None
        self.crf = CRF(bio_transitions(tags))

    def forward(self, batch: Batch) -> Tensor:
        """[N, K]: the emission scores."""
        emissions: Tensor = self.features(batch.features)
        if self.context is not None:
            emissions = emissions + self.context(batch.vectors, batch.offsets)
        return emissions


class FeatureScores(nn.Module):
    def __init__(self, features: int, tags: int, dropout: float) -> None:
        super().__init__()
        # Row 0 stands for features never seen in training, so it stays zero.
        self.weight = nn.Parameter(torch.zeros(features + 1, tags))
        self.bias = nn.Parameter(torch.zeros(tags))
        self.dropout = nn.Dropout(dropout)

    def forward(self, ids: Tensor) -> Tensor:
        scores = self.weight.index_select(0, ids.flatten()).view(*ids.shape, -1)  # [N, F, K]
        kept: Tensor = self.dropout(scores.new_ones(*ids.shape, 1))
        return (scores * kept).sum(1) + self.bias


class BiLSTM(nn.Module):
    """Two one-way LSTMs over padded batches: on a CPU, far quicker than a packed two-way one."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, width: int, tags: int, dropout: float) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("deviation", torch.ones(width))
        self.dropout = nn.Dropout(dropout)
        self.projection = nn.Linear(width, _PROJECTION)
        self.directions = nn.ModuleList(nn.LSTM(_PROJECTION, _HIDDEN) for _ in range(2))
        self.output = nn.Linear(2 * _HIDDEN, tags)
        self.skip = nn.Linear(width, tags, bias=False)

    def standardise_to(self, sample: Tensor) -> None:
        self.mean.copy_(sample.mean(0))
        self.deviation.copy_((sample.var(0, correction=0) + 1e-3).sqrt())

    def forward(self, vectors: Tensor, offsets: np.ndarray) -> Tensor:
        lengths = np.diff(offsets)
        owners = np.repeat(np.arange(len(lengths)), lengths)
        ahead = np.arange(len(owners)) - offsets[owners]
        behind = lengths[owners] - 1 - ahead
        sentence = torch.from_numpy(owners).to(vectors.device)

        vectors = self._drop((vectors - self.mean) / self.deviation, sentence, len(lengths))
        projected = self.projection(vectors)
        states = []
        for lstm, steps in zip(self.directions, (ahead, behind), strict=True):
            cells = torch.from_numpy(steps * len(lengths) + owners).to(vectors.device)
            grid = projected.new_zeros(int(lengths.max()) * len(lengths), _PROJECTION)
            grid = grid.index_copy(0, cells, projected).view(-1, len(lengths), _PROJECTION)
            states.append(lstm(grid)[0].flatten(0, 1).index_select(0, cells))  # [T, B, H] to [N, H]
        context = self._drop(torch.cat(states, 1), sentence, len(lengths))
        emissions: Tensor = self.output(context) + self.skip(vectors)
        return emissions

    def _drop(self, rows: Tensor, sentence: Tensor, sentences: int) -> Tensor:
        """Locked dropout: one mask for all the tokens of a sentence."""
        if not self.training:
            return rows
        masks: Tensor = self.dropout(rows.new_ones(sentences, rows.shape[1]))
        return rows * masks.index_select(0, sentence)
