"""What a tagger got wrong, span by span."""

from collections.abc import Iterator, Set

from tagger.text.spans import Span

Mistake = tuple[Span | None, Span | None]
"""A gold span and what was found in its place. None is nothing: a false find, or a miss."""


def mistakes(truth: Set[Span], guess: Set[Span]) -> Iterator[Mistake]:
    """Every wrong span once, paired with the gold span that it overlaps most, if any is left."""
    wrong = sorted(guess - truth)
    for wanted in sorted(truth - guess):
        shared = {f: min(f.end, wanted.end) - max(f.start, wanted.start) for f in wrong}
        found = max(filter(wanted.overlaps, wrong), key=shared.__getitem__, default=None)
        if found:
            wrong.remove(found)
        yield wanted, found
    yield from ((None, found) for found in wrong)
