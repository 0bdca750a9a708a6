"""Entity-level scores: a span is right only if its edges and its label are."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from tagger.text.documents import Sentence
from tagger.text.spans import Span
from tagger.text.tasks import token_spans


@dataclass(frozen=True)
class Counts:
    correct: int
    found: int
    gold: int

    @property
    def precision(self) -> float:
        return self.correct / self.found if self.found else 0.0

    @property
    def recall(self) -> float:
        return self.correct / self.gold if self.gold else 0.0

    @property
    def f1(self) -> float:
        return 2 * self.correct / (self.found + self.gold) if self.correct else 0.0

    def as_dict(self) -> dict[str, Any]:
        return {
            "precision": self.precision,
            "recall": self.recall,
            "f1": self.f1,
            "support": self.gold,
        }


@dataclass(frozen=True)
class Scores:
    overall: Counts
    labels: dict[str, Counts]

    def as_dict(self) -> dict[str, Any]:
        labels = {label: counts.as_dict() for label, counts in self.labels.items()}
        return self.overall.as_dict() | {"labels": labels}


def comparable_spans(
    gold: Iterable[Sentence], predicted: Iterable[Sequence[Span]]
) -> Iterator[tuple[set[Span], set[Span]]]:
    """Gold and predicted spans by sentence, less predictions that the gold says nothing about."""
    for sentence, spans in zip(gold, predicted, strict=True):
        if sentence.spans is not None:
            if sentence.task == "tags":
                yield _on_tagged_tokens(sentence, spans)
                continue
            known = sentence.known_labels
            yield set(sentence.spans), {s for s in spans if known is None or s.label in known}


def _on_tagged_tokens(gold: Sentence, predicted: Sequence[Span]) -> tuple[set[Span], set[Span]]:
    """Where a model tags every token, precision, recall and F1 are then all its accuracy."""
    truth = token_spans(gold.spans or (), gold.token_ranges())
    return set(truth), set(token_spans(predicted, [(span.start, span.end) for span in truth]))


def score(gold: Iterable[Sentence], predicted: Iterable[Sequence[Span]]) -> Scores:
    correct, found, wanted = Counter[str](), Counter[str](), Counter[str]()
    for truth, guess in comparable_spans(gold, predicted):
        correct.update(span.label for span in truth & guess)
        found.update(span.label for span in guess)
        wanted.update(span.label for span in truth)
    return Scores(
        Counts(correct.total(), found.total(), wanted.total()),
        {name: Counts(correct[name], found[name], wanted[name]) for name in sorted(found + wanted)},
    )
