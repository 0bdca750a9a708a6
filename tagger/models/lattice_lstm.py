"""Zhang and Yang's lattice LSTM (2018), over a whole batch at each step."""

from collections import defaultdict

import numpy as np
import torch
from torch import Tensor, nn

from tagger.models.contexts import Grid


class LatticeLSTM(nn.Module):
    def __init__(self, inputs: int, word_inputs: int, hidden: int) -> None:
        super().__init__()
        self.width = 2 * hidden
        self.directions = nn.ModuleList(_OneWay(inputs, word_inputs, hidden) for _ in range(2))

    def forward(
        self, rows: Tensor, grid: Grid, words: Tensor, first: np.ndarray, last: np.ndarray
    ) -> Tensor:
        """`words` is [W, word inputs]; each runs from row `first` to row `last`."""
        halves = []
        for way, (begin, end) in enumerate([(first, last), (last, first)]):
            places = np.stack([grid.steps[way][begin], grid.steps[way][end], grid.owners[begin]])
            states = self.directions[way](grid.padded(rows, way), words, places)
            halves.append(grid.flat(states, way))
        return torch.cat(halves, 1)


class _OneWay(nn.Module):
    """A word gets a cell from the state at its first character, which is gated in at its last."""

    def __init__(self, inputs: int, word_inputs: int, hidden: int) -> None:
        super().__init__()
        self._hidden = hidden
        self.from_character = nn.Linear(inputs, 5 * hidden)  # an LSTM's four gates, and the link's
        self.from_state = nn.Linear(hidden, 4 * hidden, bias=False)
        self.from_word = nn.Linear(word_inputs, 3 * hidden)
        self.word_from_state = nn.Linear(hidden, 3 * hidden, bias=False)
        self.link_from_cell = nn.Linear(hidden, hidden, bias=False)

    def forward(self, characters: Tensor, words: Tensor, places: np.ndarray) -> Tensor:
        """`places` is [3, W]: each word's first step, last step and sentence."""
        order = np.lexsort(places[1::-1])
        begins, ends, owners = places[:, order]
        counts = np.bincount(begins, minlength=len(characters)).tolist()
        starting = zip(
            self.from_word(words[order]).split(counts),
            torch.from_numpy(owners).to(words.device).split(counts),
            np.split(ends, np.cumsum(counts)[:-1]),
            strict=True,
        )
        own_gates, links = self.from_character(characters).split(4 * self._hidden, 2)
        state = cell = characters.new_zeros(characters.shape[1], self._hidden)
        ending, states = defaultdict[int, list[tuple[Tensor, Tensor]]](list), []
        for step, (own, link, new) in enumerate(zip(own_gates, links, starting, strict=True)):
            gates, fresh = torch.addmm(own, state, self.from_state.weight.T).split(
                3 * self._hidden, 1
            )
            (opening, keeping, showing), fresh = gates.sigmoid().chunk(3, 1), fresh.tanh()
            cell = torch.addcmul(keeping * cell, opening, fresh)
            if step in ending:
                cell = self._joined(cell, opening, fresh, link, ending.pop(step))
            states.append(state := showing * cell.tanh())
            word_gates, sentences, last_steps = new
            if len(last_steps):
                cells = self._word_cells(word_gates, state, cell, sentences)
                steps, sizes = (a.tolist() for a in np.unique(last_steps, return_counts=True))
                for end, *part in zip(
                    steps, cells.split(sizes), sentences.split(sizes), strict=True
                ):
                    ending[end].append((part[0], part[1]))
        return torch.stack(states)

    def _word_cells(self, own: Tensor, state: Tensor, cell: Tensor, sentences: Tensor) -> Tensor:
        summed = torch.addmm(own, state.index_select(0, sentences), self.word_from_state.weight.T)
        gates, fresh = summed.split(2 * self._hidden, 1)
        opening, keeping = gates.sigmoid().chunk(2, 1)
        return torch.addcmul(keeping * cell.index_select(0, sentences), opening, fresh.tanh())

    def _joined(
        self,
        cell: Tensor,
        opening: Tensor,
        fresh: Tensor,
        link: Tensor,
        ending: list[tuple[Tensor, Tensor]],
    ) -> Tensor:
        """Where words end, the cell is a softmax mixture of theirs and the character's own."""
        cells, sentences = (torch.cat(parts) for parts in zip(*ending, strict=True))
        gates = torch.addmm(link.index_select(0, sentences), cells, self.link_from_cell.weight.T)
        shares, own = gates.sigmoid().exp(), opening.exp()
        mixed = (own * fresh).index_add(0, sentences, shares * cells) / own.index_add(
            0, sentences, shares
        )
        has_word = torch.zeros(len(cell), 1, dtype=torch.bool, device=cell.device)
        return torch.where(has_word.index_fill_(0, sentences, True), mixed, cell)
