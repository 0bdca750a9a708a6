"""The layers that give each token a state from its neighbours: [N, inputs] to [N, width]."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import layer_norm, relu, scaled_dot_product_attention

_HEADS = 4
_DILATIONS = (1, 2, 4)


class Grid:
    """Where a batch's tokens lie in a padded [steps, sentences] grid, read in either direction."""

    def __init__(self, offsets: np.ndarray) -> None:
        self.lengths = np.diff(offsets)
        self.shape = int(self.lengths.max()), len(self.lengths)
        self.owners = np.repeat(np.arange(len(self.lengths)), self.lengths)
        ahead = np.arange(len(self.owners)) - offsets[self.owners]
        self.steps = ahead, self.lengths[self.owners] - 1 - ahead

    def padded(self, rows: Tensor, direction: int = 0) -> Tensor:
        """[N, W] to [T, B, W]"""
        grid = rows.new_zeros(self.shape[0] * self.shape[1], rows.shape[1])
        return grid.index_copy(0, self._cells(direction, rows), rows).view(*self.shape, -1)

    def flat(self, grid: Tensor, direction: int = 0) -> Tensor:
        return grid.flatten(0, 1).index_select(0, self._cells(direction, grid))

    def _cells(self, direction: int, like: Tensor) -> Tensor:
        return torch.from_numpy(self.steps[direction] * self.shape[1] + self.owners).to(like.device)


class Recurrent(nn.Module):
    """One-way LSTMs over padded batches: on a CPU, far quicker than a packed two-way one."""

    def __init__(self, inputs: int, hidden: int, directions: int = 2) -> None:
        super().__init__()
        self.width = directions * hidden
        self.directions = nn.ModuleList(nn.LSTM(inputs, hidden) for _ in range(directions))

    def forward(self, rows: Tensor, grid: Grid) -> Tensor:
        ways = enumerate(self.directions)
        return torch.cat([grid.flat(lstm(grid.padded(rows, way))[0], way) for way, lstm in ways], 1)


class Attending(nn.Module):
    """Self-attention above a BiLSTM, added to its states."""

    def __init__(self, inputs: int, hidden: int) -> None:
        super().__init__()
        self.below = Recurrent(inputs, hidden)
        self.width = self.below.width
        self.questions = nn.Linear(self.width, 3 * self.width)
        self.answers = nn.Linear(self.width, self.width)

    def forward(self, rows: Tensor, grid: Grid) -> Tensor:
        states: Tensor = self.below(rows, grid)
        asked = grid.padded(self.questions(layer_norm(states, (self.width,))))
        query, key, value = asked.unflatten(2, (3, _HEADS, -1)).permute(
            2, 1, 3, 0, 4
        )  # [B, heads, T, W]
        is_token = torch.from_numpy(np.arange(grid.shape[0]) < grid.lengths[:, None])
        mask = is_token[:, None, None].to(rows.device)
        heard = scaled_dot_product_attention(query, key, value, mask).permute(2, 0, 1, 3).flatten(2)
        return states + torch.tanh(self.answers(grid.flat(heard)))


class Convolutional(nn.Module):
    """Dilated convolutions three tokens wide, each added to its input."""

    def __init__(self, inputs: int, hidden: int) -> None:
        super().__init__()
        self.width = hidden
        self.first = nn.Linear(inputs, hidden)
        self.layers = nn.ModuleList(nn.Linear(3 * hidden, hidden) for _ in _DILATIONS)

    def forward(self, rows: Tensor, grid: Grid) -> Tensor:
        states: Tensor = self.first(rows)
        for layer, reach in zip(self.layers, _DILATIONS, strict=True):
            before, after = (
                states.roll(shift, 0) * torch.from_numpy(steps >= reach)[:, None].to(rows.device)
                for shift, steps in zip((reach, -reach), grid.steps, strict=True)
            )
            states = states + relu(layer(torch.cat([before, states, after], 1)))
        return states
