"""Train and run sequence taggers. Importing this package does not import torch."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tagger.errors import TaggerError
    from tagger.formats.files import read
    from tagger.formats.word_lists import read_lexicon
    from tagger.learning.training import train
    from tagger.models.storage import load
    from tagger.text.documents import Sentence
    from tagger.text.spans import Span

__all__ = ["Sentence", "Span", "TaggerError", "load", "read", "read_lexicon", "train"]

_HOMES = {
    "Sentence": "tagger.text.documents",
    "Span": "tagger.text.spans",
    "TaggerError": "tagger.errors",
    "load": "tagger.models.storage",
    "read": "tagger.formats.files",
    "read_lexicon": "tagger.formats.word_lists",
    "train": "tagger.learning.training",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'tagger' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
