"""A learned row for each hashed feature, summed over a token's features."""

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn.functional import embedding_bag

_FIRST_SQUARES = 0.01


class FeatureTable(nn.Module):
    vocabulary: Tensor

    def __init__(self, vocabulary: Tensor, width: int, dropout: float, is_large: bool) -> None:
        """A large table has no gradient. Its rows learn in `step`, only where a batch used them."""
        super().__init__()
        self.register_buffer("vocabulary", vocabulary)
        # Row 0 stands for features never seen in training, so it stays zero.
        self.weight = nn.Parameter(torch.zeros(len(vocabulary) + 1, width), not is_large)
        self._kept, self._is_large = 1 - dropout, is_large
        self._used: list[tuple[Tensor, Tensor, Tensor]] = []
        self._squares: Tensor | None = None

    @property
    def keys(self) -> np.ndarray:
        return self.vocabulary.cpu().numpy()

    def set_rows(self, keys: np.ndarray, weight: Tensor) -> None:
        self.vocabulary = torch.from_numpy(keys).to(weight.device)
        self.weight = nn.Parameter(weight.detach(), not self._is_large)

    def prune(self, least: float) -> None:
        """Drop the features that have next to no say."""
        kept = np.flatnonzero(self.weight[1:].detach().abs().amax(1).cpu().numpy() >= least)
        self.set_rows(self.keys[kept], self.weight[np.append(0, kept + 1)])

    def forward(self, ids: Tensor, random: Generator | None) -> Tensor:
        """[N, features] to [N, width]; with `random`, under dropout."""
        if not ids.numel():
            return self.weight.new_zeros(len(ids), self.weight.shape[1])
        if random is None:
            return embedding_bag(ids, self.weight, mode="sum")
        kept = dropout_mask(tuple(ids.shape), self._kept, random).to(ids.device) * (ids > 0)
        if not self._is_large:  # embedding_bag's own gradient sorts, which takes longer
            rows = self.weight.index_select(0, ids.flatten()).view(*ids.shape, -1)
            return torch.bmm(kept[:, None], rows)[:, 0]
        sums = embedding_bag(ids, self.weight, mode="sum", per_sample_weights=kept)
        self._used.append((ids, kept, sums.requires_grad_()))
        return sums

    def forget_gradients(self) -> None:
        self._used.clear()

    def end_training(self) -> None:
        self._used, self._squares = [], None

    @torch.no_grad()
    def step(self, rate: float, batch_size: int) -> None:
        """Adagrad with one sum of squares a row, so that a step costs what the batch used."""
        if self._squares is None:
            self._squares = torch.full_like(self.weight[:, 0], _FIRST_SQUARES)
        for ids, kept, sums in self._used:
            if sums.grad is not None:
                _adagrad(self.weight, self._squares, ids, kept, sums.grad * batch_size, rate)


def _adagrad(
    weight: Tensor, squares: Tensor, ids: Tensor, kept: Tensor, gradient: Tensor, rate: float
) -> None:
    tokens, slots = kept.nonzero(as_tuple=True)
    rows = ids[tokens, slots].long()
    squares.index_add_(0, rows, gradient.square().sum(1)[tokens])
    weight.index_add_(
        0, rows, gradient.index_select(0, tokens) * (-rate * squares[rows].rsqrt())[:, None]
    )


def dropout_mask(shape: tuple[int, ...], kept: float, random: Generator) -> Tensor:
    return torch.from_numpy((random.random(shape, np.float32) < kept) / np.float32(kept))
