"""The CRF as a torch layer. Its input is small, so any device hands it to the CPU once a batch."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from tagger.crf import kernels
from tagger.crf.lattice import Lattice


class CRF(nn.Module):
    def __init__(self, allowed: np.ndarray) -> None:
        """`allowed` is [K + 2, K + 2] booleans, with START and END after the K tags."""
        super().__init__()
        self.transitions = nn.Parameter(torch.zeros(allowed.shape))
        self.allowed = allowed

    def loss(
        self,
        emissions: Tensor,
        offsets: np.ndarray,
        gold: np.ndarray,
        costs: np.ndarray | None = None,
    ) -> Tensor:
        """The negative log-likelihood of the gold tags, summed over the batch.

        `gold` is [N, K] booleans: whether a tag may be its token's right one. Where several may,
        the likelihood sums over them. `costs` are added to the rivals' scores, so that the gold
        has to win by that margin.
        """
        scores = self.potentials(emissions, offsets)
        loss: Tensor = _Loss.apply(scores, self.transitions, self.steps(), offsets, gold, costs)  # type: ignore[no-untyped-call]
        return loss

    def decode(self, emissions: Tensor, offsets: np.ndarray) -> np.ndarray:
        """[N]: the Viterbi path."""
        return kernels.viterbi(to_numpy(self.potentials(emissions, offsets)), self.steps(), offsets)

    def lattice(self, emissions: Tensor, offsets: np.ndarray) -> Lattice:
        return Lattice(to_numpy(self.potentials(emissions, offsets)), self.steps(), offsets)

    def potentials(self, emissions: Tensor, offsets: np.ndarray) -> Tensor:
        """The scores that the chain's paths add up."""
        return emissions

    def steps(self) -> np.ndarray:
        return np.where(self.allowed, to_numpy(self.transitions), -np.inf)


class _Loss(torch.autograd.Function):
    """The gradient is what the model expects, less what it expects given the gold."""

    @staticmethod
    def forward(
        ctx: Any,
        emissions: Tensor,
        transitions: Tensor,
        steps: np.ndarray,
        offsets: np.ndarray,
        gold: np.ndarray,
        costs: np.ndarray | None,
    ) -> Tensor:
        scores = to_numpy(emissions)
        free = Lattice(scores if costs is None else scores + costs, steps, offsets)
        marginals, counts = free.marginals(), free.transition_counts()
        if np.count_nonzero(gold) == len(gold):
            gold_score = kernels.subtract_path(
                gold.argmax(1), scores, steps, offsets, marginals, counts
            )
        else:
            bound = Lattice(np.where(gold, scores, -np.inf), steps, offsets)
            marginals -= bound.marginals()
            counts -= bound.transition_counts()
            gold_score = bound.log_partition.sum()
        ctx.gradients, ctx.dtype, ctx.device = (marginals, counts), scores.dtype, emissions.device
        return emissions.new_full((), free.log_partition.sum() - gold_score)

    @staticmethod
    def backward(ctx: Any, *upstream: Tensor) -> tuple[Tensor | None, ...]:
        factor = upstream[0].item()
        by_emission, by_transition = (
            torch.from_numpy(np.multiply(gradient, factor, dtype=ctx.dtype)).to(ctx.device)
            for gradient in ctx.gradients
        )
        return by_emission, by_transition, None, None, None, None


def to_numpy(tensor: Tensor) -> np.ndarray:
    return np.ascontiguousarray(tensor.numpy(force=True))
