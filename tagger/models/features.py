"""Feature templates, each feature hashed to a 64-bit key.

Saved models hold these keys, so any change here needs a new format version in `folder`.
"""

import struct
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import groupby
from zlib import crc32

import numpy as np

Template = Sequence[tuple[int, int]]
"""A feature joins one or more (distance, attribute) pairs."""

(
    _LOWER,
    _SHAPE,
    _SHORT_SHAPE,
    _PREFIX_2,
    _PREFIX_3,
    _SUFFIX_2,
    _SUFFIX_3,
    _SUFFIX_4,
    _PREFIX_1,
    _PREFIX_4,
    _SUFFIX_1,
    _SUFFIX_5,
    _WORD,
    _SPELLING,
) = range(14)
# These come from the sentence, and not from the word.
GLUED, MATCH, *COLUMNS = range(_SPELLING, _SPELLING + 4)
MISSING = 0
"""The value of a column that a sentence does not have, and the key of a feature that reads it."""

_REACH = 2
_MIXER = 0x100000001B3
_PACKING = struct.Struct(f"<{_SPELLING}I")


def _grams(attribute: int, size: int, starts: Iterable[int]) -> list[Template]:
    return [[(start + step, attribute) for step in range(size)] for start in starts]


_FEW: list[Template] = [
    *([(0, attribute)] for attribute in range(_PREFIX_1)),
    *_grams(_LOWER, 1, (-2, -1, 1, 2)),
    *_grams(_SHORT_SHAPE, 1, (-1, 1)),
    *_grams(_LOWER, 2, (-1, 0)),
    *_grams(_SHORT_SHAPE, 3, [-1]),
]
WORD_CLASSES = (_SHORT_SHAPE, _SUFFIX_2, _SUFFIX_3, _WORD)
_TEMPLATES: dict[str, list[Template]] = {
    "none": [],
    "few": _FEW,
    "many": [
        *_FEW,
        *([(0, attribute)] for attribute in range(_PREFIX_1, _SPELLING)),
        *_grams(_SUFFIX_3, 1, (-1, 1)),
        *_grams(_SHORT_SHAPE, 2, (-2, -1, 0, 1)),
        *_grams(_LOWER, 2, (-2, 1)),
        [(-1, _LOWER), (0, _SHORT_SHAPE)],
        [(0, _SHORT_SHAPE), (1, _LOWER)],
        [(0, GLUED), (1, GLUED)],
    ],
    # Each is narrower than the one before, down to the word itself.
    "word classes": [[(0, one) for one in WORD_CLASSES[: n + 1]] for n in range(len(WORD_CLASSES))],
}


def templates(kind: str, matches: bool, columns: int) -> list[Template]:
    found = list(_TEMPLATES[kind])
    if matches:
        found += _grams(MATCH, 1, [0])
        if kind in ("few", "many"):
            found += [*_grams(MATCH, 1, (-1, 1)), [(0, MATCH), (0, _SHORT_SHAPE)]]
    for column in COLUMNS[:columns]:
        found += [*_grams(column, 1, range(-2, 3)), *_grams(column, 2, range(-2, 2))]
        found += [*_grams(column, 3, range(-2, 1)), [(0, column), (0, GLUED)]]
        found += [[(0, _LOWER), (distance, column)] for distance in (-1, 0, 1)]
    return found


def embedded_templates(matches: bool, columns: int) -> list[Template]:
    """What a token's embedding is the sum of."""
    own = [_LOWER, _SHORT_SHAPE, _SUFFIX_3, GLUED, *[MATCH] * matches, *COLUMNS[:columns]]
    return [[(0, attribute)] for attribute in own]


def reads_columns(template: Template) -> bool:
    return any(attribute in COLUMNS for _, attribute in template)


class Attributes:
    """The hashed attributes of all the sentences' tokens, with blanks between the sentences."""

    def __init__(
        self,
        distinct: Sequence[str],
        words: np.ndarray,
        lengths: np.ndarray,
        others: Mapping[int, np.ndarray],
    ) -> None:
        """`words` gives each token's place in `distinct`, and `others` a value for each token."""
        packed = b"".join(map(_hashed_spellings, [*distinct, ""]))
        by_word = np.frombuffer(packed, "<u4").reshape(-1, _SPELLING).T.astype(np.int64)
        gaps = _REACH * np.repeat(np.arange(1, len(lengths) + 1), lengths)
        self._places = np.arange(len(words)) + gaps
        padded = np.full(len(words) + _REACH * (len(lengths) + 1), len(distinct))
        padded[self._places] = words
        self._values = dict(enumerate(by_word[:, padded]))
        for attribute, values in others.items():
            self._values[attribute] = np.full(len(padded), -1)
            self._values[attribute][self._places] = values

    def keys(self, templates: Sequence[Template]) -> np.ndarray:
        """[templates, tokens]"""
        keys = np.empty((len(templates), len(self._places)), np.int64)
        for number, template in enumerate(templates):
            keys[number] = number + 1
            for distance, attribute in template:
                keys[number] *= _MIXER
                keys[number] += self._values[attribute][self._places + distance]
            for column in {attribute for _, attribute in template}.intersection(COLUMNS):
                keys[number, self._values[column][self._places] == MISSING] = MISSING
        return keys


def hashed(values: Iterable[str]) -> np.ndarray:
    return np.fromiter((1 + crc32(value.encode()) for value in values), np.int64)


def first_template_keys(values: np.ndarray) -> np.ndarray:
    """The keys that these values have, where the first template reads just their attribute."""
    return np.asarray(_MIXER + values)


def vocabulary_of(keys: np.ndarray) -> np.ndarray:
    return np.unique(keys[keys != MISSING], sorted=True)


def feature_ids(keys: np.ndarray, vocabulary: np.ndarray) -> np.ndarray:
    """Each key's place in the sorted vocabulary, counted from 1; 0 if it is not there."""
    if not len(vocabulary):
        return np.zeros(keys.shape, np.int64)
    # Looking up each key once, and in order, is several times quicker.
    distinct, back = np.unique(keys, return_inverse=True)
    places = np.searchsorted(vocabulary, distinct).clip(max=len(vocabulary) - 1)
    return np.where(vocabulary[places] == distinct, places + 1, 0)[back].reshape(keys.shape)


def spellings(word: str) -> tuple[str, ...]:
    """Its value of each attribute that comes from a word."""
    lower = word.lower()
    kinds = [_kind(character) for character in word]
    shape, short_shape = "".join(kinds[:6]), "".join(kind for kind, _ in groupby(kinds))
    affixes = lower[:2], lower[:3], lower[-2:], lower[-3:], lower[-4:]
    rarer = lower[:1], lower[:4], lower[-1:], lower[-5:]
    # An affix as long as its word would count the word again: nine times, for a Chinese character.
    return (lower, shape, short_shape, *("" if a == lower else a for a in affixes + rarer), word)


@lru_cache(maxsize=200_000)
def _hashed_spellings(word: str) -> bytes:
    return _PACKING.pack(*[crc32(value.encode()) for value in spellings(word)])


@lru_cache(maxsize=20_000)
def _kind(character: str) -> str:
    category = unicodedata.category(character)
    return {"Lu": "X", "Ll": "x", "Lo": "o", "Nd": "d"}.get(category, character)
