"""What is labelled: entities, chunks, or a tag on every token. All three are kept as spans."""

from collections.abc import Iterable, Sequence
from typing import Literal, get_args

from tagger.text.schemes import tokens_touched
from tagger.text.spans import Range, Span

Task = Literal["entities", "chunks", "tags"]

TASKS: tuple[Task, ...] = get_args(Task)
UNTAGGED = "_"
"""In a file of token tags, a token whose tag is not known."""


def token_labels(spans: Iterable[Span], tokens: Sequence[Range]) -> list[Span | None]:
    """For each token, the first span that touches it."""
    found: list[Span | None] = [None] * len(tokens)
    for span in spans:
        for index in tokens_touched(span, tokens):
            found[index] = found[index] or span
    return found


def token_spans(spans: Iterable[Span], tokens: Sequence[Range]) -> list[Span]:
    """A span for each token that has a tag."""
    pairs = zip(tokens, token_labels(spans, tokens), strict=True)
    return [Span(start, end, span.label, span.confidence) for (start, end), span in pairs if span]
