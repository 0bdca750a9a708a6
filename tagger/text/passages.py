"""A passage is several sentences as one, with offsets that count from its start."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import chain

from tagger.text.documents import Sentence
from tagger.text.spans import Range, Span


def join_passage(text: str, start: int, sentences: Sequence[Sentence]) -> Sentence:
    """`text` holds the sentences, and begins at `start` in their document."""

    def joined(each: Sequence[list[Span] | None]) -> list[Span] | None:
        pairs = zip(sentences, each, strict=True)
        spans = [span.moved(one.start - start) for one, own in pairs for span in own or ()]
        return None if all(own is None for own in each) else spans

    passage = Sentence(text, joined([one.spans for one in sentences]), start=start)
    passage.known_labels = sentences[0].known_labels
    passage.suggestions = joined([one.suggestions for one in sentences])
    if any(one.tokens for one in sentences):
        passage.tokens = [
            (left + one.start - start, right + one.start - start)
            for one in sentences
            for left, right in one.token_ranges()
        ]
    answers = [one.answers or {} for one in sentences]
    passage.answers = {name: joined([own[name] for own in answers]) or [] for name in answers[0]}
    return passage


def split_passage(passage: Sentence, ranges: Iterable[Range]) -> list[Sentence]:
    """A sentence for each range. Those that a span or a token lies across stay together."""
    answers = passage.answers or {}
    spans = chain(passage.spans or (), passage.suggestions or (), *answers.values())
    merged: list[Range] = []
    for start, end in sorted(
        [*ranges, *(passage.tokens or ()), *((s.start, s.end) for s in spans)]
    ):
        if merged and start < merged[-1][1]:
            start, before = merged.pop()
            end = max(end, before)
        merged.append((start, end))
    return [_part(passage, *one) for one in merged if passage.text[slice(*one)].strip()]


def _part(passage: Sentence, start: int, end: int) -> Sentence:
    def within(spans: list[Span]) -> list[Span]:
        first, stop = (bisect_left(spans, edge, key=lambda s: s.start) for edge in (start, end))
        return [span.moved(-start) for span in spans[first:stop]]

    tokens = passage.tokens or []
    own_tokens = tokens[bisect_left(tokens, (start,)) : bisect_left(tokens, (end,))]
    return Sentence(
        passage.text[start:end],
        None if passage.spans is None else within(passage.spans),
        [(left - start, right - start) for left, right in own_tokens] or None,
        start=start,
        known_labels=passage.known_labels,
        suggestions=None if passage.suggestions is None else within(passage.suggestions),
        answers={name: within(own) for name, own in (passage.answers or {}).items()} or None,
    )
