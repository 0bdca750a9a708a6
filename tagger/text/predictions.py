"""What a model makes of a sentence, and the ways to read that without the model."""

from bisect import bisect
from dataclasses import dataclass, field

from tagger.text.spans import Span

# From the most recall to the most precision. At 0, the spans are the model's best reading.
CAUTION_LEVELS = range(-4, 5)
_RIVALS_FROM = {-4: 0.0, -3: 0.1, -2: 0.15, -1: 0.2}
_SPANS_FROM = {1: 0.45, 2: 0.6, 3: 0.8, 4: 0.9}

_LEAST_RUNNER_UP = 0.05


@dataclass(frozen=True)
class Reading:
    spans: list[Span]
    confidence: float
    """That it is right where it differs from the best reading."""


@dataclass(frozen=True)
class Prediction:
    spans: list[Span] = field(default_factory=list)
    """The model's best reading."""
    rivals: list[Span] = field(default_factory=list)
    """Other spans that have some chance. They may overlap anything."""

    def filled(self, least: float) -> "Prediction":
        """With the rivals of at least this confidence that fit between the spans taken in."""
        spans = _filled(self.spans, self.rivals, least)
        if len(spans) == len(self.spans):
            return self
        return self.with_spans(spans)

    def with_spans(self, spans: list[Span]) -> "Prediction":
        chosen = set(spans)
        return Prediction(spans, [rival for rival in self.rivals if rival not in chosen])

    def at_caution(self, level: int) -> list[Span]:
        if level >= 0:
            return [span for span in self.spans if _chance(span) >= _SPANS_FROM.get(level, 0)]
        return _filled(self.spans, self.rivals, _RIVALS_FROM[level])

    def runners_up(self, count: int = 3) -> list[Reading]:
        """The likeliest other readings of the whole sentence, each different in one place."""
        readings = []
        for span in sorted(self.spans, key=_chance)[: 2 * count]:
            others = sum(_chance(rival) for rival in self.rivals if rival.overlaps(span))
            without = [kept for kept in self.spans if kept != span]
            readings.append(Reading(without, 1 - _chance(span) - others))
        for rival in sorted(self.rivals, key=_chance, reverse=True)[: 2 * count]:
            displaced = [span for span in self.spans if span.overlaps(rival)]
            kept = [span for span in self.spans if span not in displaced]
            # Cutting one span in two takes both halves.
            near = [other for other in self.rivals if any(map(other.overlaps, displaced))]
            spans = _filled([*kept, rival], near, _chance(rival) / 2)
            if all(spans != reading.spans for reading in readings):
                readings.append(Reading(spans, _chance(rival)))
        likely = [reading for reading in readings if reading.confidence >= _LEAST_RUNNER_UP]
        return sorted(likely, key=lambda reading: -reading.confidence)[:count]


def _filled(spans: list[Span], rivals: list[Span], least: float) -> list[Span]:
    """The spans, and the rivals that fit between them, likeliest first."""
    filled = sorted(spans)
    for rival in sorted((r for r in rivals if _chance(r) >= least), key=_chance, reverse=True):
        place = bisect(filled, rival)
        if not any(map(rival.overlaps, filled[max(0, place - 1) : place + 1])):
            filled.insert(place, rival)
    return filled


def _chance(span: Span) -> float:
    return 1.0 if span.confidence is None else span.confidence
