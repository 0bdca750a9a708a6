"""Weights that are counted or simply set: a hidden Markov model's, and a matcher's."""

from dataclasses import replace
from math import log

import numpy as np
import torch

from tagger.models import features
from tagger.models.inputs import Inputs, match_tag
from tagger.models.tagger import Tagger
from tagger.text.lexicon import Lexicon, learned_entries
from tagger.text.schemes import OUTSIDE

# Words seen at most this often stand for those never seen, when classes are counted.
_RARE = 3
_TRANSITION_PRIOR = 0.1
_CLASS_PRIOR, _WORD_PRIOR = 5.0, 0.3
_MATCH_ODDS = 1000


@torch.no_grad()
def count(tagger: Tagger, inputs: Inputs, possible: np.ndarray, sentences: np.ndarray) -> None:
    """Make the network a hidden Markov model, in place.

    An emission is log P(tag | word) - log P(tag), which is log P(word | tag) but for a constant.
    Each class of word adds how it differs from the wider one, so an unknown word backs off.
    """
    network, size = tagger.network, possible.shape[1]
    batch = inputs.batch(sentences[inputs.lengths[sentences] > 0], tagger.device)
    ids, gold = inputs.features[batch.rows], possible[batch.rows]
    # Beside spans, a token that may be O counts as O. A token with no tag does not count.
    tags, counted = gold.argmax(1), np.ones(len(gold))
    if tagger.sources.task == "tags":
        counted *= gold.sum(1) == 1
    prior = (np.bincount(tags, counted, size) + 1) / (counted.sum() + size)
    weights = np.zeros((len(inputs.vocabulary) + 1, size))

    def refine(column: int, wider: np.ndarray, seen: np.ndarray, pull: float) -> np.ndarray:
        rows, first, back = np.unique(ids[:, column], return_index=True, return_inverse=True)
        counts = np.bincount(back * size + tags, seen, len(rows) * size).reshape(-1, size)
        chances: np.ndarray = counts + pull * wider[first]
        chances /= chances.sum(1, keepdims=True)
        weights[rows] = np.log(chances / wider[first])
        return np.asarray(chances[back])

    word, anywhere = len(features.WORD_CLASSES) - 1, np.broadcast_to(prior, gold.shape)
    rare, chances = counted * (np.bincount(ids[:, word])[ids[:, word]] <= _RARE), anywhere
    for column in range(word):
        chances = refine(column, chances, rare, _CLASS_PRIOR)
    refine(word, chances, counted, _WORD_PRIOR)
    for column in range(word + 1, ids.shape[1]):  # a lexicon's match is emitted apart from the word
        refine(column, anywhere, counted, _CLASS_PRIOR)
    weights[0] = 0
    network.features.weight.copy_(torch.from_numpy(weights))
    steps = _transitions(tags, counted, batch.offsets, network.crf.allowed)
    network.crf.transitions.copy_(torch.from_numpy(steps))


def _transitions(
    tags: np.ndarray, counted: np.ndarray, offsets: np.ndarray, allowed: np.ndarray
) -> np.ndarray:
    start, end = len(allowed) - 2, len(allowed) - 1
    before, both = np.roll(tags, 1), counted * np.roll(counted, 1)
    before[offsets[:-1]], both[offsets[:-1]] = start, counted[offsets[:-1]]
    counts = np.full(allowed.shape, _TRANSITION_PRIOR)
    np.add.at(counts, (before, tags), both)
    np.add.at(counts, (tags[offsets[1:] - 1], end), counted[offsets[1:] - 1])
    totals = np.maximum((counts * allowed).sum(1, keepdims=True), _TRANSITION_PRIOR)
    return np.asarray(np.log(counts / totals))


def matcher(tagger: Tagger, inputs: Inputs, sentences: np.ndarray) -> Tagger:
    """Make each match of the lexicon score its own tags. A dictionary also learns from the gold."""
    sources, network = tagger.sources, tagger.network
    if tagger.recipe.learning == "phrases":
        gold = [replace(inputs.sentences[n], tokens=inputs.tokens[n]) for n in sentences]
        given = sources.lexicon.entries if sources.lexicon else ()
        sources = replace(sources, lexicon=Lexicon([*given, *learned_entries(gold)]))
    by_token = sources.task == "tags"
    tag_of = {} if by_token else {OUTSIDE: OUTSIDE}
    for label in tagger.labels:
        for role, bio in zip("BIES", "BIIB", strict=True):
            tag_of[match_tag(role, label)] = label if by_token else f"{bio}-{label}"
    keys = features.first_template_keys(features.hashed(tag_of))
    order, weights = np.argsort(keys), torch.zeros(len(keys) + 1, len(network.tags))
    columns = np.array([network.tags.index(tag) for tag in tag_of.values()])
    weights[np.arange(1, len(keys) + 1), columns[order]] = log(_MATCH_ODDS * len(network.tags))
    network.features.set_rows(keys[order], weights.to(tagger.device))
    if by_token:  # a word that nothing matches gets the commonest tag
        labels = [span.label for n in sentences for span in inputs.sentences[n].spans or ()]
        seen = torch.tensor([1.0 + labels.count(tag) for tag in network.tags])
        network.bias.data.copy_(seen / seen.max())
    return replace(tagger, sources=sources)
