"""What a model reads besides a sentence's words."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from tagger.models import features
from tagger.models.encoder import Encoder
from tagger.models.recipes import Recipe
from tagger.models.word_vectors import WordVectors
from tagger.text.documents import Sentence
from tagger.text.lexicon import Entry, Lexicon
from tagger.text.schemes import OUTSIDE
from tagger.text.spans import Range
from tagger.text.tasks import Task, token_labels
from tagger.text.tokens import tokenize

_COLUMN_SAMPLE = 500
_MOST_COLUMN_VALUES = 200
_GIVEAWAY = 0.9


@dataclass(frozen=True)
class Sources:
    task: Task = "entities"
    encoder: Encoder | None = None
    vectors: WordVectors | None = None
    lexicon: Lexicon | None = None
    columns: tuple[str, ...] = ()

    @property
    def vector_width(self) -> int:
        return self.encoder.width if self.encoder else self.vectors.width if self.vectors else 0

    def tokens(self, sentence: Sentence) -> list[Range]:
        """A model cuts a text its own way, so that it tags raw text as well as its corpus.

        Token tags belong to the tokens that a sentence came with.
        """
        return sentence.token_ranges() if self.task == "tags" else tokenize(sentence.text)

    def lexicon_for(self, recipe: Recipe) -> Lexicon | None:
        return self.lexicon or (_chinese_words() if recipe.context == "lattice" else None)

    def templates(self, recipe: Recipe) -> tuple[list[features.Template], list[features.Template]]:
        """Those wired straight to the output, and those that are embedded."""
        given = recipe.only_matches or bool(self.lexicon_for(recipe)), len(self.columns)
        embedded = features.embedded_templates(*given) if recipe.inputs == "embeddings" else []
        return features.templates(recipe.features, *given), embedded


def usable_columns(labelled: Sequence[Sentence]) -> tuple[str, ...]:
    """A CoNLL file's columns of classes, such as parts of speech, unless they give the answer."""
    sample = labelled[:: len(labelled) // _COLUMN_SAMPLE + 1]
    # Beside token tags, such a column is another set of them.
    given = sample[0].columns if sample and sample[0].task != "tags" else None
    names = (name for name in given or () if name.isdecimal())
    return tuple(name for name in names if _is_usable(name, sample))[: len(features.COLUMNS)]


def _is_usable(column: str, sample: Sequence[Sentence]) -> bool:
    pairs = [
        (cell, span.label if span else OUTSIDE)
        for one in sample
        if one.columns and column in one.columns
        for cell, span in zip(
            one.columns[column], token_labels(one.spans or (), one.token_ranges()), strict=False
        )
    ]
    if not 1 < len({cell for cell, _ in pairs}) <= _MOST_COLUMN_VALUES:
        return False
    # Such as coarser labels for the same spans.
    marked = [(cell not in (OUTSIDE, "_", "-"), label != OUTSIDE) for cell, label in pairs]
    is_blank_anywhere = not all(in_column for in_column, _ in marked)
    return not (is_blank_anywhere and sum(map(all, marked)) >= _GIVEAWAY * sum(map(any, marked)))


@cache
def _chinese_words() -> Lexicon:
    """jieba's word list, with each word's part of speech for its label."""
    path = Path(str(distribution("jieba").locate_file("jieba/dict.txt")))
    rows = (line.split() for line in path.read_text(encoding="utf-8").splitlines())
    return Lexicon(Entry(word, kind) for word, _, kind in rows if len(word) > 1)
