"""Suggesting phrases that were labelled before: help that needs no training."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain

from tagger.text.documents import Sentence
from tagger.text.spans import Range, Span


class PhraseMemory:
    def __init__(self, labelled: Sequence[Sentence]) -> None:
        self._labelled = labelled
        self._labels: dict[str, Counter[str]] = {}
        for sentence in labelled:
            for span in sentence.spans or ():
                phrase = sentence.text[span.start : span.end]
                self._labels.setdefault(phrase, Counter())[span.label] += 1

    def add_matches(self, sentence: Sentence, spans: Sequence[Span]) -> list[Span]:
        """The spans, and the remembered phrases that fit between them, longest first."""
        found = list(spans)
        phrases = [phrase for phrase in self._labels if phrase in sentence.text]
        edges = set(chain(*sentence.token_ranges())) if phrases else set()
        for phrase in sorted(phrases, key=len, reverse=True):
            label, count = self._labels[phrase].most_common(1)[0]
            confidence = count / (self._labels[phrase].total() + self._times_left_alone(phrase) + 1)
            if confidence < 0.5:
                continue
            for start, end in _occurrences(phrase, sentence.text):
                match = Span(start, end, label, confidence)
                if {start, end} <= edges and not any(map(match.overlaps, found)):
                    found.append(match)
        return sorted(found)

    def _times_left_alone(self, phrase: str) -> int:
        count = 0
        for sentence in self._labelled:
            if phrase in sentence.text:
                edges = set(chain(*sentence.token_ranges()))
                for start, end in _occurrences(phrase, sentence.text):
                    labelled = any(map(Span(start, end, "").overlaps, sentence.spans or ()))
                    count += {start, end} <= edges and not labelled
        return count


def _occurrences(phrase: str, text: str) -> Iterator[Range]:
    start = text.find(phrase)
    while start >= 0:
        yield start, start + len(phrase)
        start = text.find(phrase, start + 1)
