"""What a person had to do to turn suggestions into their answer."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass

from tagger.text.spans import Span


@dataclass(frozen=True)
class Edits:
    """A span that was both relabelled and moved counts as one removed and one added."""

    accepted: int = 0
    relabelled: int = 0
    moved: int = 0
    removed: int = 0
    added: int = 0

    @property
    def total(self) -> int:
        return self.relabelled + self.moved + self.removed + self.added

    @property
    def unaided(self) -> int:
        """The edits that the answer would have taken with no suggestions: one for each span."""
        return self.accepted + self.relabelled + self.moved + self.added


def edits_between(suggested: Iterable[Span], answer: Iterable[Span]) -> Edits:
    before, after = set(suggested), set(answer)
    wrong = {(span.start, span.end): span for span in before - after}
    missing = {(span.start, span.end): span for span in after - before}
    relabelled = wrong.keys() & missing.keys()
    moved = _moves(*(sorted(s[key] for key in s.keys() - relabelled) for s in (wrong, missing)))
    paired = len(relabelled) + moved
    return Edits(
        len(before & after), len(relabelled), moved, len(wrong) - paired, len(missing) - paired
    )


def _moves(wrong: list[Span], missing: list[Span]) -> int:
    first, second, moved = deque(wrong), deque(missing), 0
    while first and second:
        if first[0].label == second[0].label and first[0].overlaps(second[0]):
            first.popleft()
            second.popleft()
            moved += 1
        else:
            (first if first[0].end <= second[0].end else second).popleft()
    return moved
