"""The network: features wired straight to the output, beside a BiLSTM over encoder vectors."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import torch
from numpy.random import Generator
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
        self.context = BiLSTM(vector_width, len(tags), recipe) if vector_width else None
        self.crf = CRF(bio_transitions(tags))

    def forward(self, batch: Batch, random: Generator | None = None) -> Tensor:
        """[N, K]: the emission scores; with `random`, under the noise and dropout of training.

        torch's own generator is not used, because other threads may be training too.
        """
        emissions: Tensor = self.features(batch.features, random)
        if self.context is not None:
            emissions = emissions + self.context(batch.vectors, batch.offsets, random)
        return emissions

    def set_features(self, vocabulary: np.ndarray, weight: Tensor) -> None:
        self.vocabulary = torch.from_numpy(vocabulary).to(weight.device)
        self.features.weight = nn.Parameter(weight.detach())


class FeatureScores(nn.Module):
    def __init__(self, features: int, tags: int, dropout: float) -> None:
        super().__init__()
        # Row 0 stands for features never seen in training, so it stays zero.
        self.weight = nn.Parameter(torch.zeros(features + 1, tags))
        self.bias = nn.Parameter(torch.zeros(tags))
        self._kept = 1 - dropout

    def forward(self, ids: Tensor, random: Generator | None) -> Tensor:
        scores = self.weight.index_select(0, ids.flatten()).view(*ids.shape, -1)  # [N, F, K]
        if random is None:
            return scores.sum(1) + self.bias
        kept = _dropout_mask((len(ids), 1, ids.shape[1]), self._kept, random).to(ids.device)
        return torch.bmm(kept, scores)[:, 0] + self.bias


class BiLSTM(nn.Module):
    """Two one-way LSTMs over padded batches: on a CPU, far quicker than a packed two-way one."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, width: int, tags: int, recipe: Recipe) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("deviation", torch.ones(width))
        self._noise, self._kept = recipe.noise, 1 - recipe.dropout
        self.projection = nn.Linear(width, _PROJECTION)
        self.directions = nn.ModuleList(nn.LSTM(_PROJECTION, _HIDDEN) for _ in range(2))
        self.output = nn.Linear(2 * _HIDDEN, tags)
        self.skip = nn.Linear(width, tags, bias=False)

    @torch.no_grad()
    def initialise(self, sample: Tensor, random: Generator) -> None:
        """Standardise to a sample of vectors, and draw the first weights as torch would."""
        self.mean.copy_(sample.mean(0))
        self.deviation.copy_((sample.var(0, correction=0) + 1e-3).sqrt())
        layers = (
            (self.projection, len(self.mean)),
            (self.directions, _HIDDEN),
            (self.output, 2 * _HIDDEN),
        )
        for layer, inputs in layers:
            for weight in layer.parameters():
                weight.copy_(torch.from_numpy(random.uniform(-1, 1, weight.shape) / inputs**0.5))
        self.skip.weight.zero_()

    def forward(self, vectors: Tensor, offsets: np.ndarray, random: Generator | None) -> Tensor:
        lengths = np.diff(offsets)
        owners = np.repeat(np.arange(len(lengths)), lengths)
        ahead = np.arange(len(owners)) - offsets[owners]
        behind = lengths[owners] - 1 - ahead

        vectors = torch.addcmul(-self.mean / self.deviation, vectors, 1 / self.deviation)
        if random is not None:
            noise = _noise_rows(len(self.mean), vectors.device)
            rows = torch.from_numpy(random.integers(len(noise), size=len(vectors))).to(
                vectors.device
            )
            vectors = vectors.add_(noise.index_select(0, rows), alpha=self._noise)
        projected = self.projection(vectors)
        halves = []
        for lstm, steps in zip(self.directions, (ahead, behind), strict=True):
            cells = torch.from_numpy(steps * len(lengths) + owners).to(vectors.device)
            grid = projected.new_zeros(int(lengths.max()) * len(lengths), _PROJECTION)
            grid = grid.index_copy(0, cells, projected).view(-1, len(lengths), _PROJECTION)
            halves.append(lstm(grid)[0].flatten(0, 1).index_select(0, cells))  # [T, B, H] to [N, H]
        states = torch.cat(halves, 1)
        if random is not None:  # locked dropout: one mask for all the tokens of a sentence
            masks = _dropout_mask((len(lengths), 2 * _HIDDEN), self._kept, random)
            states = states * masks[owners].to(states.device)
        emissions: Tensor = self.output(states) + self.skip(vectors)
        return emissions


def _dropout_mask(shape: tuple[int, ...], kept: float, random: Generator) -> Tensor:
    return torch.from_numpy((random.random(shape, np.float32) < kept) / np.float32(kept))


@cache
def _noise_rows(width: int, device: torch.device) -> Tensor:
    """Drawing rows from a table is several times quicker than drawing each number."""
    return torch.randn(8192, width, generator=torch.Generator().manual_seed(0)).to(device)
