"""The CRF's speed beside pytorch-crf, on the same batches of 32 sentences."""

import timeit

import numpy as np
import torch
import torchcrf

from benchmarks.table import print_header, print_row
from tagger.crf.constraints import bio_transitions
from tagger.crf.layer import CRF
from tagger.text.schemes import bio_tags

BATCH = 32


def seconds(work):
    work()
    number = max(1, int(0.1 / timeit.timeit(work, number=1)))
    return min(timeit.repeat(work, number=number, repeat=7)) / number


def measure(labels, longest):
    random = np.random.default_rng(0)
    tags = bio_tags(map(str, range(labels)))
    # Batches are of like length, as in training, so the peer computes little padding.
    lengths = np.sort(random.integers(longest * 4 // 5, longest + 1, BATCH))[::-1]
    offsets = np.concatenate([[0], np.cumsum(lengths)])
    mask = torch.arange(lengths[0]) < torch.tensor(lengths.copy())[:, None]
    # Scores are spread about as a trained model's are.
    padded = (3 * torch.randn(*mask.shape, len(tags))).requires_grad_()
    flat = padded.detach()[mask].requires_grad_()
    ours, peer = CRF(bio_transitions(tags)), torchcrf.CRF(len(tags), batch_first=True)
    torch.nn.init.normal_(ours.transitions, std=0.5)
    gold = ours.decode(torch.randn_like(flat), offsets)
    padded_gold = torch.zeros(mask.shape, dtype=torch.long).masked_scatter(mask, torch.tensor(gold))
    possible = np.eye(len(tags), dtype=bool)[gold]
    times = [
        seconds(lambda: peer(padded, padded_gold, mask).backward()),
        seconds(lambda: ours.loss(flat, offsets, possible).backward()),
    ]
    with torch.no_grad():
        times.append(seconds(lambda: peer.decode(padded, mask)))
        times.append(seconds(lambda: ours.decode(flat, offsets)))
    cells = [len(tags), longest]
    for theirs, own in (times[:2], times[2:]):
        cells += [f"{1000 * theirs:.2f}", f"{1000 * own:.3f}", theirs / own]
    print_row(*cells)


def main():
    compared = ["pytorch-crf, ms", "ours, ms", "times faster"]
    print_header(
        "tags", "tokens", *(f"{what}: {c}" for what in ("loss", "Viterbi") for c in compared)
    )
    for labels in (4, 40):
        for longest in (15, 150):
            measure(labels, longest)


if __name__ == "__main__":
    main()
