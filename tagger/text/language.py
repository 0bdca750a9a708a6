"""Telling which language a text is in."""

from collections.abc import Sequence

import py3langid

_SAMPLE_TEXTS = 200
_SAMPLE_CHARACTERS = 300
_CHINESE_VARIETIES = {"wuu", "yue"}


def detect_language(texts: Sequence[str]) -> str:
    """The ISO 639 code of the language that an even sample of the texts is in."""
    step = max(1, len(texts) // _SAMPLE_TEXTS)
    sample = "\n".join(text[:_SAMPLE_CHARACTERS] for text in texts[::step])
    language: str = py3langid.classify(sample)[0]
    return "zh" if language in _CHINESE_VARIETIES else language
