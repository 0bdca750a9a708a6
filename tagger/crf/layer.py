"""The CRF as a torch layer. Its input is small, so any device hands it to the CPU once a batch."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from tagger.crf import kernels
from tagger.crf.lattice import Lattice


class CRF(nn.Module):
    forbidden: Tensor

    def __init__(self, allowed: np.ndarray) -> None:
        """`allowed` is [K + 2, K + 2] booleans, with START and END after the K tags."""
        super().__init__()
        self.transitions = nn.Parameter(torch.zeros(allowed.shape))
        self.register_buffer("forbidden", torch.from_numpy(~allowed), persistent=False)

    def loss(
        self,
        emissions: Tensor,
        offsets: np.ndarray,
        gold: np.ndarray,
        costs: np.ndarray | float = 0,
    ) -> Tensor:
        """The negative log-likelihood of the gold tags, summed over the batch.

        `gold` is [N, K]: 0 for a token's right tag and -inf for the others. Where several tags
        are left finite, the likelihood sums over them. `costs` are added to the rivals' scores,
        so that the gold has to win by that margin.
        """
        steps = self._masked_transitions()
        loss: Tensor = _Loss.apply(emissions, steps, offsets, gold, costs)  # type: ignore[no-untyped-call]
        return loss

    def decode(self, emissions: Tensor, offsets: np.ndarray) -> np.ndarray:
        """[N]: the Viterbi path."""
        return kernels.viterbi(_to_numpy(emissions), _to_numpy(self._masked_transitions()), offsets)

    def lattice(self, emissions: Tensor, offsets: np.ndarray) -> Lattice:
        return Lattice(_to_numpy(emissions), _to_numpy(self._masked_transitions()), offsets)

    def _masked_transitions(self) -> Tensor:
        return self.transitions.masked_fill(self.forbidden, -torch.inf)


class _Loss(torch.autograd.Function):
    """The gradient is what the model expects, less what it expects given the gold."""

    @staticmethod
    def forward(
        ctx: Any,
        emissions: Tensor,
        transitions: Tensor,
        offsets: np.ndarray,
        gold: np.ndarray,
        costs: np.ndarray | float,
    ) -> Tensor:
        scores, steps = _to_numpy(emissions), _to_numpy(transitions)
        free = Lattice(scores + costs, steps, offsets)
        bound = Lattice(scores + gold, steps, offsets)
        ctx.save_for_backward(
            _like(emissions, free.marginals() - bound.marginals()),
            _like(transitions, free.transition_counts() - bound.transition_counts()),
        )
        return emissions.new_tensor(float((free.log_partition - bound.log_partition).sum()))

    @staticmethod
    def backward(ctx: Any, *upstream: Tensor) -> tuple[Tensor | None, ...]:
        by_emission, by_transition = ctx.saved_tensors
        return upstream[0] * by_emission, upstream[0] * by_transition, None, None, None


def _to_numpy(tensor: Tensor) -> np.ndarray:
    return tensor.detach().cpu().contiguous().numpy()


def _like(tensor: Tensor, values: np.ndarray) -> Tensor:
    # The type changes first, because MPS has no float64.
    return torch.from_numpy(values).to(tensor.dtype).to(tensor.device)
