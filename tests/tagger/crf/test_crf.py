"""The CRF against enumeration of every tag sequence, and its gradient against autograd."""

from itertools import pairwise, product

import numpy as np
import pytest
import torch

from tagger.crf.constraints import bio_transitions
from tagger.crf.layer import CRF
from tagger.text.schemes import bio_tags

TAGS = bio_tags(["A", "B"])
K = len(TAGS)
OFFSETS = np.array([0, 1, 5, 7, 10])
SENTENCES = list(pairwise(OFFSETS))


def is_legal(path):
    names = ["O", *(TAGS[tag] for tag in path)]
    return all(tag[0] != "I" or before[2:] == tag[2:] for before, tag in pairwise(names))


def enumerate_paths(crf, emissions):
    """Every legal path of one sentence, and its score as torch would differentiate it."""
    paths = torch.tensor([p for p in product(range(K), repeat=len(emissions)) if is_legal(p)])
    scores = emissions[torch.arange(len(emissions)), paths].sum(1)
    scores = scores + crf.transitions[paths[:, :-1], paths[:, 1:]].sum(1)
    return paths, scores + crf.transitions[K, paths[:, 0]] + crf.transitions[paths[:, -1], K + 1]


@pytest.fixture(params=range(5))
def case(request):
    torch.manual_seed(request.param)
    crf = CRF(bio_transitions(TAGS)).double()
    torch.nn.init.normal_(crf.transitions)
    return crf, (3 * torch.randn(OFFSETS[-1], K, dtype=torch.float64)).requires_grad_()


def test_viterbi_finds_the_best_legal_path(case):
    crf, emissions = case
    decoded = crf.decode(emissions, OFFSETS)
    for first, stop in SENTENCES:
        paths, scores = enumerate_paths(crf, emissions[first:stop])
        assert decoded[first:stop].tolist() == paths[scores.argmax()].tolist()


def test_the_partition_function_and_marginals_sum_over_all_legal_paths(case):
    crf, emissions = case
    lattice = crf.lattice(emissions, OFFSETS)
    for number, (first, stop) in enumerate(SENTENCES):
        paths, scores = enumerate_paths(crf, emissions[first:stop])
        assert lattice.log_partition[number] == pytest.approx(scores.logsumexp(0).item())
        marginals = (torch.eye(K)[paths] * scores.softmax(0)[:, None, None]).sum(0)
        np.testing.assert_allclose(lattice.marginals()[first:stop], marginals.detach(), atol=1e-9)


@pytest.mark.parametrize("unknown_share", [0, 0.4])
def test_the_loss_and_its_gradient_match_autograd(case, unknown_share):
    crf, emissions = case
    random = np.random.default_rng(0)
    gold = np.eye(K, dtype=bool)[[1, 0, 3, 4, 1, 1, 2, 0, 0, 3]]
    gold |= random.random(gold.shape) < unknown_share
    costs = random.random(gold.shape)
    expected = 0
    for first, stop in SENTENCES:
        for extra, sign in ((costs, 1), (np.where(gold, 0, -np.inf), -1)):
            shifted = emissions[first:stop] + torch.from_numpy(extra[first:stop])
            expected = expected + sign * enumerate_paths(crf, shifted)[1].logsumexp(0)
    loss = crf.loss(emissions, OFFSETS, gold, costs)
    assert loss.item() == pytest.approx(expected.item())
    inputs = (emissions, crf.transitions)
    torch.testing.assert_close(
        torch.autograd.grad(2 * loss, inputs), torch.autograd.grad(2 * expected, inputs)
    )


def test_illegal_bio_is_impossible_however_much_the_emissions_want_it():
    crf = CRF(bio_transitions(TAGS))
    emissions = torch.zeros(OFFSETS[-1], K)
    emissions[0::2, TAGS.index("I-A")] = emissions[1::2, TAGS.index("I-B")] = 80
    decoded = crf.decode(emissions, OFFSETS)
    assert all(is_legal(decoded[first:stop]) for first, stop in SENTENCES)
    assert not crf.lattice(emissions, OFFSETS).marginals()[OFFSETS[:-1]][:, [2, 4]].any()


def test_a_very_long_sentence_does_not_underflow():
    torch.manual_seed(0)
    lattice = CRF(bio_transitions(TAGS)).lattice(20 * torch.randn(20_000, K), np.array([0, 20_000]))
    np.testing.assert_allclose(lattice.marginals().sum(1), 1)


@pytest.mark.parametrize("seed", range(3))
def test_many_tags_and_long_sentences_match_the_plain_recursions(seed):
    torch.manual_seed(seed)
    crf = CRF(bio_transitions(bio_tags("ABCDEFGHIJ"))).double()
    torch.nn.init.normal_(crf.transitions)
    emissions = (2 * torch.randn(60, 21, dtype=torch.float64)).requires_grad_()
    steps = crf.transitions.masked_fill(torch.from_numpy(~crf.allowed), -1e4)

    def over_paths(combine):
        scores = steps[21, :21] + emissions[0]
        for row in emissions[1:]:
            scores = combine(scores[:, None] + steps[:21, :21], 0) + row
        return combine(scores + steps[:21, 22], 0)

    offsets = np.array([0, 60])
    loss = crf.loss(emissions, offsets, np.eye(21, dtype=bool)[crf.decode(emissions, offsets)])
    expected = over_paths(torch.logsumexp) - over_paths(torch.amax)
    assert loss.item() == pytest.approx(expected.item())
    inputs = (emissions, crf.transitions)
    torch.testing.assert_close(
        torch.autograd.grad(loss, inputs), torch.autograd.grad(expected, inputs)
    )
