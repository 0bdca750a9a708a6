"""`bilstm-crf` beside the same network on pytorch-crf, and `crf` beside python-crfsuite."""

import timeit
from copy import deepcopy
from dataclasses import replace
from functools import cache

import numpy as np
import torch
import torchcrf
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

import tagger
from benchmarks import corpora, crfsuite
from benchmarks.table import print_header, print_row
from tagger.learning.fitting import fit
from tagger.learning.targets import possible_tags
from tagger.models import features
from tagger.models.contexts import Grid
from tagger.models.recipes import BILSTM_CRF
from tagger.progress import unreported
from tagger.text.documents import Sentence


class PackedLSTM(torch.nn.Module):
    def __init__(self, like):
        super().__init__()
        self.lstm = torch.nn.LSTM(like.input_size, like.hidden_size, bidirectional=True)

    def forward(self, rows, grid):
        packed = pack_padded_sequence(grid.padded(rows), grid.lengths, enforce_sorted=False)
        return grid.flat(pad_packed_sequence(self.lstm(packed)[0])[0])


class PeerCRF(torchcrf.CRF):
    def loss(self, emissions, offsets, gold, costs):
        grid = Grid(offsets)
        tags = grid.padded(torch.from_numpy(gold.argmax(1))[:, None])[..., 0]
        mask = torch.arange(grid.shape[0])[:, None] < torch.from_numpy(grid.lengths)
        return -self(grid.padded(emissions), tags, mask)


def best_times(*works):
    """Taken in turns, so that a busy moment cannot favour one."""
    return np.min([[timeit.timeit(work, number=1) for work in works] for _ in range(3)], axis=0)


def training(corpus):
    """One epoch. Only the LSTM and the CRF differ: the batches and the optimiser are the same."""
    gold = corpora.sample(corpus, 4000, 0)
    epoch = replace(BILSTM_CRF.schedule, epochs=1, min_steps=1)
    ours = tagger.train(gold, replace(BILSTM_CRF, schedule=epoch))
    peer = replace(ours, network=deepcopy(ours.network))
    peer.network.context = PackedLSTM(ours.network.context.directions[0])
    peer.network.crf = PeerCRF(len(ours.network.tags))
    inputs = ours.inputs(gold)
    given = inputs, possible_tags(inputs, ours), np.arange(len(gold)), epoch

    def learning(model):
        return lambda: fit(model, *given, np.random.default_rng(0), unreported)

    theirs, own = len(gold) / best_times(learning(peer), learning(ours))
    print_row(f"training, {corpus}", f"{theirs:,.0f}", f"{own:,.0f}", own / theirs)


def same_features(sentence):
    """The templates of `crf`, as strings, with each word's spellings cached."""
    tokens = sentence.token_ranges()
    glued = [str(n and tokens[n - 1][1] == start) for n, (start, _) in enumerate(tokens)]
    rows = [(*_spellings(sentence.text[a:b]), g) for (a, b), g in zip(tokens, glued, strict=True)]
    columns = list(
        zip(*[(*_spellings(""), "")] * 2, *rows, *[(*_spellings(""), "")] * 2, strict=True)
    )
    by_template = (
        map(
            "|".join,
            zip([str(n)] * len(rows), *(columns[a][2 + d :] for d, a in own), strict=False),
        )
        for n, own in enumerate(features.templates("many", False, 0))
    )
    return list(zip(*by_template, strict=True))


_spellings = cache(features.spellings)


def tagging(corpus):
    gold, test = corpora.load(corpus, "train"), corpora.load(corpus, "test")
    texts, ours = [one.text for one in test], tagger.train(gold, "crf", columns=False)
    peer = crfsuite.train(gold, corpora.language(corpus), 0, same_features)

    def by_peer():
        return peer([Sentence(text) for text in texts])

    theirs, own = len(texts) / best_times(by_peer, lambda: ours.tag(texts))
    print_row(f"tagging, {corpus}", f"{theirs:,.0f}", f"{own:,.0f}", own / theirs)


def main(options=None):
    print_header("sentences a second", "peer", "ours", "times faster")
    for measure in (training, tagging):
        for corpus in ("conll2003", "resume"):
            measure(corpus)
