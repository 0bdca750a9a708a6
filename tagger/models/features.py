"""Spelling and context features, each hashed to a 64-bit key.

Saved models hold these keys, so any change here needs a new format version in `storage`.
"""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from hashlib import blake2b
from itertools import groupby

import numpy as np

_LOWER, _SHAPE, _SHORT_SHAPE, _PREFIX_2, _PREFIX_3, _SUFFIX_2, _SUFFIX_3, _SUFFIX_4 = range(8)

# A feature joins one or more (distance, attribute) pairs.
_TEMPLATES = (
    *([(0, attribute)] for attribute in range(8)),
    *([(distance, _LOWER)] for distance in (-2, -1, 1, 2)),
    *([(distance, _SHORT_SHAPE)] for distance in (-1, 1)),
    [(-1, _LOWER), (0, _LOWER)],
    [(0, _LOWER), (1, _LOWER)],
    [(-1, _SHORT_SHAPE), (0, _SHORT_SHAPE), (1, _SHORT_SHAPE)],
)
_REACH = 2
_MIXER = 0x100000001B3


def feature_keys(sentences: Sequence[Sequence[str]]) -> np.ndarray:
    """[tokens, features] for all the sentences' words, end to end."""
    edge = [""] * _REACH
    words = [word for sentence in sentences for word in (*edge, *sentence)] + edge
    attributes = np.frombuffer(b"".join(map(_attributes, words)), "<i8").reshape(len(words), -1)
    positions = np.flatnonzero([bool(word) for word in words])
    keys = np.empty((len(positions), len(_TEMPLATES)), np.int64)
    for number, template in enumerate(_TEMPLATES):
        key = np.full(len(positions), number + 1, np.int64)
        for distance, attribute in template:
            key = key * _MIXER + attributes[positions + distance, attribute]
        keys[:, number] = key
    return keys


def feature_ids(keys: np.ndarray, vocabulary: np.ndarray) -> np.ndarray:
    """Each key's place in the sorted vocabulary, counted from 1; 0 if it is not there."""
    places = np.searchsorted(vocabulary, keys).clip(max=len(vocabulary) - 1)
    return np.where(vocabulary[places] == keys, places + 1, 0)


@lru_cache(maxsize=200_000)
def _attributes(word: str) -> bytes:
    lower = word.lower()
    kinds = [_kind(character) for character in word]
    shape, short_shape = "".join(kinds[:6]), "".join(kind for kind, _ in groupby(kinds))
    # An affix as long as its word would count the word again: five times, for a Chinese character.
    affixes = [
        a if a != lower else "" for a in (lower[:2], lower[:3], lower[-2:], lower[-3:], lower[-4:])
    ]
    values = (lower, shape, short_shape, *affixes)
    return b"".join(blake2b(value.encode(), digest_size=8).digest() for value in values)


def _kind(character: str) -> str:
    category = unicodedata.category(character)
    return {"Lu": "X", "Ll": "x", "Lo": "o", "Nd": "d"}.get(category, character)
