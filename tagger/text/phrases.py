"""Suggesting phrases that were labelled before: help that needs no training."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain

from tagger.text.documents import Sentence
from tagger.text.spans import Range, Span


class PhraseMemory:
    def __init__(self, labelled: Sequence[Sentence]) -> None:
        self._labelled = [Matcher(sentence, sentence.spans or ()) for sentence in labelled]
        self._labels: dict[str, Counter[str]] = {}
        self._left_alone: dict[str, int] = {}
        for sentence in labelled:
            for span in sentence.spans or ():
                phrase = sentence.text[span.start : span.end]
                self._labels.setdefault(phrase, Counter())[span.label] += 1

    def add_matches(self, sentence: Sentence, spans: Sequence[Span]) -> list[Span]:
        """The spans, and the remembered phrases that fit between them, longest first."""
        found, matcher = list(spans), Matcher(sentence, spans)
        for phrase in sorted(
            (p for p in self._labels if p in sentence.text), key=len, reverse=True
        ):
            for start, end in matcher.free_matches(phrase):
                label, confidence = self._reading(phrase)
                if confidence >= 0.5:
                    found.append(Span(start, end, label, confidence))
                    matcher.take(start, end)
        return sorted(found)

    def _reading(self, phrase: str) -> tuple[str, float]:
        """The phrase's usual label, and how often it has had it."""
        if phrase not in self._left_alone:
            matches = (match for text in self._labelled for match in text.free_matches(phrase))
            self._left_alone[phrase] = sum(1 for _ in matches)
        label, count = self._labels[phrase].most_common(1)[0]
        return label, count / (self._labels[phrase].total() + self._left_alone[phrase] + 1)


class Matcher:
    """Finds a phrase where it is whole tokens that no span has taken."""

    def __init__(self, sentence: Sentence, spans: Sequence[Span]) -> None:
        self._sentence = sentence
        self._taken = bytearray(len(sentence.text))
        for span in spans:
            self.take(span.start, span.end)

    def take(self, start: int, end: int) -> None:
        self._taken[start:end] = b"\1" * (end - start)

    def free_matches(self, phrase: str) -> Iterator[Range]:
        start = -1
        while (start := self._sentence.text.find(phrase, start + 1)) >= 0:
            end = start + len(phrase)
            if 1 not in self._taken[start:end] and {start, end} <= self._edges:
                yield start, end

    @cached_property
    def _edges(self) -> set[int]:
        return set(chain(*self._sentence.token_ranges()))
