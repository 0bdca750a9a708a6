"""The locally normalised decoders and the lattice, each against its definition."""

from itertools import pairwise, product

import numpy as np
import pytest
import torch

from tagger.crf.constraints import bio_transitions
from tagger.crf.local import MEMM, Softmax
from tagger.models.contexts import Grid
from tagger.models.lattice_lstm import LatticeLSTM
from tagger.text.schemes import bio_tags

TAGS = bio_tags(["A", "B"])
OFFSETS = np.array([0, 4, 5, 8])


def chances(memm, emissions):
    """Of every path, as a product of one softmax a token."""
    steps, paths = torch.from_numpy(memm.steps())[:, : len(TAGS)], {}
    for path in product(range(len(TAGS)), repeat=len(emissions)):
        each = (emissions + steps[[len(TAGS), *path[:-1]]]).softmax(1)
        paths[path] = each[range(len(path)), path].prod().item()
    return paths


@pytest.mark.parametrize("seed", range(5))
def test_a_memm_is_a_product_of_softmaxes(seed):
    torch.manual_seed(seed)
    memm, emissions = MEMM(bio_transitions(TAGS)), 2 * torch.randn(8, len(TAGS))
    torch.nn.init.normal_(memm.transitions)
    sentences = [chances(memm, part) for part in emissions.split(np.diff(OFFSETS).tolist())]
    best = [tag for paths in sentences for tag in max(paths, key=paths.get)]
    assert memm.decode(emissions, OFFSETS).tolist() == best
    assert memm.beam(emissions, OFFSETS, len(TAGS)).tolist() == best
    loss = memm.loss(emissions, OFFSETS, np.eye(len(TAGS), dtype=bool)[best])
    expected = -sum(np.log(max(paths.values())) for paths in sentences)
    assert loss.item() == pytest.approx(expected, abs=1e-3)
    greedy = [len(TAGS)]
    for scores in emissions[:4].numpy():
        greedy.append(int((scores + memm.steps()[greedy[-1], : len(TAGS)]).argmax()))
    assert memm.beam(emissions, OFFSETS, 1)[:4].tolist() == greedy[1:]


def test_a_softmax_has_the_usual_loss():
    emissions, gold = torch.randn(8, len(TAGS)), torch.arange(8) % len(TAGS)
    loss = Softmax(bio_transitions(TAGS)).loss(emissions, OFFSETS, np.eye(5, dtype=bool)[gold])
    usual = torch.nn.functional.cross_entropy(emissions, gold, reduction="sum")
    assert loss.item() == pytest.approx(usual.item())


def as_in_the_paper(way, characters, words):
    """Zhang and Yang's equations 11 to 16, for one sentence. `words` is by (first, last)."""
    zero = torch.zeros(way.from_state.in_features)
    states, cells = [zero], [zero]
    for step, character in enumerate(characters):
        *own, link = way.from_character(character).chunk(5)
        summed = torch.cat(own) + way.from_state(states[-1])
        opening, keeping, showing, _ = summed.sigmoid().chunk(4)
        candidates, gates = [summed.chunk(4)[3].tanh()], [opening]
        for (first, last), word in words.items():
            if last == step:
                i, f, fresh = (way.from_word(word) + way.word_from_state(states[first + 1])).chunk(
                    3
                )
                candidates.append(f.sigmoid() * cells[first + 1] + i.sigmoid() * fresh.tanh())
                gates.append((link + way.link_from_cell(candidates[-1])).sigmoid())
        mixed = (torch.stack(gates).softmax(0) * torch.stack(candidates)).sum(0)
        cells.append(mixed if len(gates) > 1 else keeping * cells[-1] + opening * candidates[0])
        states.append(showing * cells[-1].tanh())
    return torch.stack(states[1:])


def test_the_batched_lattice_follows_the_papers_equations():
    torch.manual_seed(0)
    lattice, rows, words = LatticeLSTM(3, 2, 4), torch.randn(8, 3), torch.randn(5, 2)
    first, last = np.array([0, 0, 2, 5, 6]), np.array([1, 3, 3, 7, 7])
    states = lattice(rows, Grid(OFFSETS), words, first, last)
    for start, stop in pairwise(OFFSETS):
        own = [(a, b, w) for a, b, w in zip(first, last, words, strict=True) if start <= a < stop]
        ahead = {(a - start, b - start): word for a, b, word in own}
        back = {(stop - 1 - b, stop - 1 - a): word for a, b, word in own}
        expected = [
            as_in_the_paper(lattice.directions[0], rows[start:stop], ahead),
            as_in_the_paper(lattice.directions[1], rows[start:stop].flip(0), back).flip(0),
        ]
        assert torch.allclose(states[start:stop], torch.cat(expected, 1), atol=1e-6)
