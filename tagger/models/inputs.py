"""Sentences as a network takes them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from tagger.models.encoder import Encoder
from tagger.models.features import feature_ids, feature_keys
from tagger.progress import Progress, unreported
from tagger.text.documents import NO_CONTEXT, Sentence
from tagger.text.tokens import tokenize


@dataclass(frozen=True)
class Batch:
    """Sentences end to end: sentence b is rows offsets[b]:offsets[b + 1]."""

    offsets: np.ndarray
    rows: np.ndarray
    """[N]: where each token is among all the inputs' tokens."""
    features: Tensor
    vectors: Tensor | None


class Inputs:
    """A model cuts every text into tokens its own way, whatever tokens a file gave it.

    So it tags raw text as well as it tags the corpus that it learned from.
    """

    def __init__(self, sentences: Sequence[Sentence], vocabulary: np.ndarray | None = None) -> None:
        """Without a vocabulary, the features of these sentences become it."""
        self.sentences = sentences
        self.tokens = [tokenize(sentence.text) for sentence in sentences]
        self.lengths = np.array([len(tokens) for tokens in self.tokens], dtype=np.int64)
        self.vectors: list[Tensor] | None = None
        pairs = zip(sentences, self.tokens, strict=True)
        keys = feature_keys([[s.text[start:end] for start, end in tokens] for s, tokens in pairs])
        # Looking up each key once, and in order, is several times quicker.
        distinct, places = np.unique(keys, return_inverse=True)
        self.vocabulary = distinct if vocabulary is None else vocabulary
        self._features = feature_ids(distinct, self.vocabulary)[places].reshape(keys.shape)
        self._starts = np.cumsum(self.lengths) - self.lengths

    def encode(
        self,
        encoder: Encoder | None,
        progress: Progress = unreported,
        *,
        remember: bool = True,
        in_context: bool = False,
    ) -> "Inputs":
        if encoder:
            read = self.sentences if in_context else [alone(s) for s in self.sentences]
            self.vectors = encoder.encode(read, progress, remember)
        return self

    def batch(self, sentences: np.ndarray, device: torch.device) -> Batch:
        lengths = self.lengths[sentences]
        offsets = np.concatenate([[0], np.cumsum(lengths)])
        rows = np.arange(offsets[-1]) + np.repeat(self._starts[sentences] - offsets[:-1], lengths)
        vectors = None
        if self.vectors is not None:
            vectors = torch.cat([self.vectors[index] for index in sentences]).to(device).float()
        return Batch(offsets, rows, torch.from_numpy(self._features[rows]).to(device), vectors)


def alone(sentence: Sentence) -> Sentence:
    return sentence if sentence.context == NO_CONTEXT else replace(sentence, context=NO_CONTEXT)


def group_by_length(
    order: np.ndarray, lengths: np.ndarray, max_sentences: int, max_tokens: int = 8192
) -> list[np.ndarray]:
    """Cut sentences, given shortest first, into batches. Those with no tokens are left out."""
    order = order[lengths[order] > 0]
    groups, first = [], 0
    for stop in range(1, len(order) + 1):
        size = stop - first
        if stop == len(order) or size == max_sentences or size * lengths[order[stop]] > max_tokens:
            groups.append(order[first:stop])
            first = stop
    return groups
