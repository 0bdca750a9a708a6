"""Sentences as a network takes them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from tagger.models import features
from tagger.models.recipes import Recipe
from tagger.models.sources import Sources
from tagger.progress import Progress, unreported
from tagger.text.documents import NO_CONTEXT, Sentence
from tagger.text.lexicon import Match, longest
from tagger.text.schemes import OUTSIDE
from tagger.text.spans import Range

CHARACTERS = 512
_CHARACTERS_AT_EACH_END = 7
# Training hides a file's columns from some sentences, so that the model can tag raw text too.
_SHARE_WITHOUT_COLUMNS = 0.2


class Vocabularies(NamedTuple):
    """Sorted keys. None is those of the sentences at hand."""

    features: np.ndarray | None = None
    embedded: np.ndarray | None = None


class Words(NamedTuple):
    """The lexicon's words in a batch, for a lattice."""

    first: np.ndarray
    last: np.ndarray
    """[W]: rows of the batch."""
    embedded: Tensor
    vectors: Tensor | None


@dataclass(frozen=True)
class Batch:
    """Sentences end to end: sentence b is rows offsets[b]:offsets[b + 1]."""

    offsets: np.ndarray
    rows: np.ndarray
    """[N]: where each token is among all the inputs' tokens."""
    features: Tensor
    vectors: Tensor | None
    embedded: Tensor
    spellings: tuple[Tensor, Tensor] | None
    """[distinct words, characters], and each token's row in that."""
    words: Words | None


class Inputs:
    def __init__(
        self,
        sentences: Sequence[Sentence],
        recipe: Recipe,
        sources: Sources,
        known: Vocabularies | None = None,
        also: Vocabularies | None = None,
    ) -> None:
        """Where no vocabulary is `known`, it is these sentences' features, and `also` those."""
        self.sentences, self._sources = sentences, sources
        self.tokens = [sources.tokens(sentence) for sentence in sentences]
        self.lengths = np.array([len(tokens) for tokens in self.tokens], dtype=np.int64)
        self._starts = np.cumsum(self.lengths) - self.lengths
        pairs, numbers = list(zip(sentences, self.tokens, strict=True)), dict[str, int]()
        words = (s.text[start:end] for s, tokens in pairs for start, end in tokens)
        self._words = np.array([numbers.setdefault(word, len(numbers)) for word in words], np.int64)
        lexicon = sources.lexicon_for(recipe)
        matches = [lexicon.matches(s.text, tokens) if lexicon else [] for s, tokens in pairs]

        wired, embedded = sources.templates(recipe)
        read = {attribute for template in (*wired, *embedded) for _, attribute in template}
        others = {name: self._values(name, matches) for name in read if name >= features.GLUED}
        attributes = features.Attributes([*numbers], self._words, self.lengths, others)
        self._lattice = _Lattice(matches, sources) if recipe.context == "lattice" else None
        keys = attributes.keys(wired), attributes.keys(embedded)
        of_words = self._lattice.keys if self._lattice else np.empty(0, np.int64)
        known, also = known or Vocabularies(), also or Vocabularies()
        self.vocabulary = _vocabulary(known.features, keys[0], also.features)
        self.embedded_vocabulary = _vocabulary(known.embedded, keys[1], of_words, also.embedded)
        self.features = features.feature_ids(keys[0], self.vocabulary).T.astype(np.int32, order="C")
        self._embedded = features.feature_ids(keys[1], self.embedded_vocabulary).T
        self._word_ids = features.feature_ids(of_words, self.embedded_vocabulary)
        self._of_columns = [
            np.array([*map(features.reads_columns, own)], bool) for own in (wired, embedded)
        ]
        self._characters = _characters([*numbers]) if embedded else None
        self._static = sources.vectors.lookup([*numbers]) if sources.vectors else None
        self.vectors: list[Tensor] | None = None

    def encode(
        self, progress: Progress = unreported, *, remember: bool = True, in_context: bool = False
    ) -> "Inputs":
        if encoder := self._sources.encoder:
            read = self.for_encoder(range(len(self.sentences)), in_context)
            self.vectors = encoder.encode(read, progress, remember)
        return self

    def for_encoder(self, chosen: Sequence[int], in_context: bool) -> list[Sentence]:
        return [
            Sentence(
                one.text, tokens=self.tokens[n], context=one.context if in_context else NO_CONTEXT
            )
            for n, one in ((n, self.sentences[n]) for n in chosen)
        ]

    def batch(
        self, sentences: np.ndarray, device: torch.device, random: Generator | None = None
    ) -> Batch:
        """With `random`, a batch for training."""
        lengths = self.lengths[sentences]
        offsets = np.concatenate([[0], np.cumsum(lengths)])
        rows = np.arange(offsets[-1]) + np.repeat(self._starts[sentences] - offsets[:-1], lengths)
        ids = self.features[rows], self._embedded[rows]
        if random is not None and self._sources.columns:
            hidden = np.repeat(random.random(len(sentences)) < _SHARE_WITHOUT_COLUMNS, lengths)
            for own, of_columns in zip(ids, self._of_columns, strict=True):
                own[np.ix_(hidden, of_columns)] = 0
        wired, embedded = (torch.from_numpy(own).to(device) for own in ids)
        vectors = spellings = words = None
        if self.vectors is not None:
            vectors = torch.cat([self.vectors[index] for index in sentences]).to(device).float()
        elif self._static is not None:
            vectors = self._static[self._words[rows]].to(device).float()
        if self._characters is not None:
            distinct, places = np.unique(self._words[rows], return_inverse=True)
            characters = self._characters[distinct]
            used = torch.from_numpy(characters[:, : max(characters.any(0).sum(), 1)])
            spellings = used.to(device), torch.from_numpy(places).to(device)
        if self._lattice:
            words = self._lattice.words(sentences, offsets, self._word_ids, device)
        return Batch(offsets, rows, wired, vectors, embedded, spellings, words)

    def _values(self, attribute: int, matches: Sequence[Sequence[Match]]) -> np.ndarray:
        """[tokens]: an attribute that comes from the sentence, and not from the word."""
        if attribute == features.GLUED:
            edges = np.fromiter(chain.from_iterable(chain(*self.tokens)), np.int64)
            return np.asarray(edges[::2] == np.append(-1, edges[1::2])[:-1])
        if attribute == features.MATCH:
            return features.hashed(chain(*map(_match_tags, matches, self.lengths)))
        name = self._sources.columns[features.COLUMNS.index(attribute)]
        cells = (
            _cells(one, name, own) for one, own in zip(self.sentences, self.tokens, strict=True)
        )
        return np.concatenate([np.empty(0, np.int64), *cells])


class _Lattice:
    """The matches of more than one token, sentence by sentence."""

    def __init__(self, matches: Sequence[Sequence[Match]], sources: Sources) -> None:
        long = [[match for match in own if match.stop - match.first > 1] for own in matches]
        self._counts = np.array([len(own) for own in long], np.int64)
        self._starts = np.cumsum(self._counts) - self._counts
        every = list(chain(*long))
        self._edges = np.array([(first, stop - 1) for first, stop, _ in every], int).reshape(-1, 2)
        described = (
            (f"word {entry.pattern}", f"label {entry.label}", f"length {stop - first}")
            for first, stop, entry in every
        )
        self.keys = features.hashed(chain(*described)).reshape(-1, 3)
        phrases = [match.entry.pattern for match in every]
        self._static = sources.vectors.lookup(phrases) if sources.vectors else None

    def words(
        self, sentences: np.ndarray, offsets: np.ndarray, ids: np.ndarray, device: torch.device
    ) -> Words:
        counts = self._counts[sentences]
        chosen = np.arange(counts.sum()) + np.repeat(
            self._starts[sentences] - (np.cumsum(counts) - counts), counts
        )
        first, last = self._edges[chosen].T + np.repeat(offsets[:-1], counts)
        vectors = None if self._static is None else self._static[chosen].to(device).float()
        return Words(first, last, torch.from_numpy(ids[chosen]).to(device), vectors)


def _vocabulary(known: np.ndarray | None, *keys: np.ndarray | None) -> np.ndarray:
    if known is not None:
        return known
    return features.vocabulary_of(np.concatenate([k.ravel() for k in keys if k is not None]))


def match_tag(role: str, label: str) -> str:
    return f"{role}-{label}"


def _match_tags(matches: Sequence[Match], length: int) -> list[str]:
    tags = [OUTSIDE] * length
    for first, stop, entry in longest(matches):
        roles = "S" if stop - first == 1 else f"B{'I' * (stop - first - 2)}E"
        tags[first:stop] = [match_tag(role, entry.label) for role in roles]
    return tags


def _cells(sentence: Sentence, column: str, tokens: Sequence[Range]) -> np.ndarray:
    """Each of the model's tokens has the cell of the file's token in which it starts."""
    cells, given = (sentence.columns or {}).get(column), sentence.tokens
    if not (cells and given and len(cells) == len(given)):
        return np.full(len(tokens), features.MISSING)
    owners = np.searchsorted([start for start, _ in given], [start for start, _ in tokens], "right")
    values: np.ndarray = features.hashed(cells)[owners - 1]
    return values


def _characters(words: Sequence[str]) -> np.ndarray:
    """[words, characters], padded with 0. A long word loses its middle."""
    reach = _CHARACTERS_AT_EACH_END
    short = [word if len(word) <= 2 * reach else word[:reach] + word[-reach:] for word in words]
    codes = np.array(short, f"<U{2 * reach}").view(np.uint32).reshape(-1, 2 * reach)
    return np.where(codes, 1 + codes % (CHARACTERS - 1), 0).astype(np.int64)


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
