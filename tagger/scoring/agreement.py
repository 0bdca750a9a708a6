"""How far people agree, on the sentences that several of them have answered."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import NamedTuple

from tagger.scoring.consensus import Answers
from tagger.text.schemes import spans_to_bio
from tagger.text.spans import Range, Span, overlapping

NO_LABEL = ""


class Difference(NamedTuple):
    """Two people and the labels that they gave one place, each pair in sorted order."""

    first: str
    second: str
    label: str
    other_label: str
    """The same where only the edges differ. Where one marked nothing, `label` is `NO_LABEL`."""


@dataclass
class Overlap:
    sentences: int = 0
    same: int = 0
    marked: int = 0

    @property
    def f1(self) -> float | None:
        return 2 * self.same / self.marked if self.marked else None

    def add(self, first: set[Span], second: set[Span]) -> None:
        self.sentences += 1
        self.same += len(first & second)
        self.marked += len(first) + len(second)


@dataclass
class Agreement:
    sentences: int = 0
    overall: Overlap = field(default_factory=Overlap)
    pairs: defaultdict[tuple[str, str], Overlap] = field(
        default_factory=lambda: defaultdict(Overlap)
    )
    people: defaultdict[str, Overlap] = field(default_factory=lambda: defaultdict(Overlap))
    labels: defaultdict[str, Overlap] = field(default_factory=lambda: defaultdict(Overlap))
    _tokens: Counter[tuple[str, ...]] = field(default_factory=Counter)

    def add(self, answers: Answers, tokens: Sequence[Range]) -> None:
        self.sentences += 1
        for pair in combinations(sorted(answers), 2):
            first, second = (set(answers[person]) for person in pair)
            for overlap in (self.overall, self.pairs[pair], *(self.people[p] for p in pair)):
                overlap.add(first, second)
            for label in {span.label for span in first | second}:
                self.labels[label].add(
                    *({s for s in own if s.label == label} for own in (first, second))
                )
        tags = (spans_to_bio(spans, tokens) for spans in answers.values())
        self._tokens.update(zip(*tags, strict=True))

    @property
    def alpha(self) -> float | None:
        """Krippendorff's, with each token as a unit and its BIO tag as a nominal value."""
        totals, differing = Counter[str](), 0.0
        for tags, times in self._tokens.items():
            counts = Counter(tags)
            differing += times * _unlike_pairs(counts) / (len(tags) - 1)
            totals.update({tag: times * count for tag, count in counts.items()})
        by_chance = _unlike_pairs(totals)
        return 1 - differing * (totals.total() - 1) / by_chance if by_chance else None


def _unlike_pairs(counts: Counter[str]) -> int:
    return counts.total() ** 2 - sum(count**2 for count in counts.values())


def differences(answers: Answers) -> Iterator[Difference]:
    for first, second in combinations(sorted(answers), 2):
        for one, other in ((first, second), (second, first)):
            for span in answers[one]:
                rival = overlapping(span, answers[other])
                if rival != span:
                    labels = sorted([span.label, rival.label if rival else NO_LABEL])
                    yield Difference(first, second, *labels)
