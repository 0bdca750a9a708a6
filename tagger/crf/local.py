"""Decoders that normalise at each token. Each is the CRF under other scores."""

import numpy as np
import torch
from torch import Tensor

from tagger.crf import kernels
from tagger.crf.layer import CRF, to_numpy


class Softmax(CRF):
    """Each token learns alone. Decoding still picks the likeliest legal sequence."""

    def __init__(self, allowed: np.ndarray) -> None:
        super().__init__(allowed)
        self.transitions.requires_grad_(False)

    def loss(
        self,
        emissions: Tensor,
        offsets: np.ndarray,
        gold: np.ndarray,
        costs: np.ndarray | None = None,
    ) -> Tensor:
        wrong = torch.from_numpy(~gold).to(emissions.device)
        free = emissions if costs is None else emissions + torch.from_numpy(costs).to(wrong.device)
        return (free.logsumexp(1) - emissions.masked_fill(wrong, -torch.inf).logsumexp(1)).sum()


class MEMM(CRF):
    """A softmax over each tag, given the one before.

    A step's normaliser depends only on the tag before, so it is taken from that tag's score. The
    chain's paths then have chances that sum to one, and the CRF's loops serve as they are.
    """

    def potentials(self, emissions: Tensor, offsets: np.ndarray) -> Tensor:
        size = emissions.shape[1]
        allowed = torch.from_numpy(self.allowed[: size + 1, :size]).to(emissions.device)
        weights = self.transitions[: size + 1, :size].exp() * allowed
        peaks = emissions.detach().amax(1, keepdim=True)
        shifted = (emissions - peaks).clamp(min=kernels.LOWEST)
        normalisers = (shifted.exp() @ weights.T).log()  # [N, K + 1]: by the tag before
        is_first = torch.zeros(len(emissions), 1, dtype=torch.bool, device=emissions.device)
        is_first[offsets[:-1]] = True
        # A last token has no next one; it gives back END's score, which this model does not use.
        following = torch.where(is_first, self.transitions[:size, -1], normalisers[:, :size])
        return shifted - following.roll(-1, 0) - is_first * normalisers[:, size:]

    def beam(self, emissions: Tensor, offsets: np.ndarray, width: int) -> np.ndarray:
        """[N]: the best path when only `width` tags go on from each token."""
        return kernels.local_beam(to_numpy(emissions), self.steps(), offsets, width)
