"""From several people's answers to the likeliest truth, trusting each as far as they deserve.

Whole spans are voted on. A vote counts more from someone who usually agrees with others, and
silence counts little, least from someone who misses much. How a phrase was marked in the other
sentences is a vote too, so a span that everyone here missed can still be proposed.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import permutations
from typing import NamedTuple

from tagger.text.documents import Sentence
from tagger.text.predictions import Prediction
from tagger.text.spans import Span, overlapping

Answers = Mapping[str, Sequence[Span]]
"""One sentence's, by person."""

_USUAL, _USUAL_WEIGHT = 0.7, 10  # what a stranger is taken for, and as how many spans
_SHARPNESS = 4
_SILENCE = 0.3
_PHRASE_VOTES = 3
_LONGEST_PHRASE = 8
_LEAST_SHARE = 0.3


class Reliability(NamedTuple):
    accuracy: float = _USUAL
    """How often their span is a colleague's exactly, where both marked something."""
    recall: float = _USUAL
    """How often they marked something where a colleague did."""

    @property
    def weight(self) -> float:
        return float(self.accuracy**_SHARPNESS)


@dataclass
class Consensus:
    people: dict[str, Reliability] = field(default_factory=dict)
    _marked: dict[str, dict[str, float]] = field(default_factory=dict)
    """By phrase, the votes for each label."""
    _cast: dict[str, float] = field(default_factory=dict)
    """By phrase, all the votes wherever it stands."""

    @classmethod
    def learned_from(cls, sentences: Sequence[Sentence]) -> "Consensus":
        """From their `answers` alone."""
        marked, cast = dict[str, dict[str, float]](), defaultdict[str, float](float)
        consensus = cls(_reliabilities(one.answers or {} for one in sentences), marked, cast)
        for sentence in sentences:
            for person, spans in (sentence.answers or {}).items():
                for span in spans:
                    votes = marked.setdefault(_phrase(sentence, span), defaultdict(float))
                    votes[span.label] += consensus._of(person).weight
        for sentence in sentences:
            for place in consensus._places(sentence):
                cast[_phrase(sentence, place)] += consensus._votes(sentence, place)[1]
        return consensus

    def propose(self, sentence: Sentence) -> list[Span]:
        """Each span's confidence is its share of the votes."""
        spans = dict.fromkeys(span for own in (sentence.answers or {}).values() for span in own)
        for place in self._places(sentence):
            labels = self._marked.get(_phrase(sentence, place), ())
            spans |= dict.fromkeys(Span(place.start, place.end, label) for label in labels)
        rivals = [Span(s.start, s.end, s.label, self._share(sentence, s)) for s in spans]
        return Prediction(rivals=rivals).filled(_LEAST_SHARE).spans

    def _of(self, person: str) -> Reliability:
        return self.people.get(person, Reliability())

    def _places(self, sentence: Sentence) -> Iterator[Span]:
        """Where someone has marked something here, or a phrase stands that was marked anywhere."""
        tokens, text = sentence.token_ranges(), sentence.text
        places = {(s.start, s.end) for own in (sentence.answers or {}).values() for s in own}
        for index, (start, _) in enumerate(tokens):
            ends = (end for _, end in tokens[index : index + _LONGEST_PHRASE])
            places.update((start, end) for end in ends if text[start:end].lower() in self._marked)
        return (Span(start, end, "") for start, end in sorted(places))

    def _votes(self, sentence: Sentence, span: Span) -> tuple[float, float]:
        """Those for the span, and all."""
        in_favour = cast = 0.0
        for person, own in (sentence.answers or {}).items():
            trust, rival = self._of(person), overlapping(span, own)
            in_favour += trust.weight * (rival == span)
            cast += trust.weight * (1 if rival else _SILENCE * trust.recall)
        return in_favour, cast

    def _share(self, sentence: Sentence, span: Span) -> float:
        (in_favour, cast), phrase = self._votes(sentence, span), _phrase(sentence, span)
        elsewhere = self._cast.get(phrase, 0) - cast
        if elsewhere > 1e-9:
            usual = Reliability().weight
            votes = _PHRASE_VOTES * usual * elsewhere / (elsewhere + usual / 2)
            in_favour += votes * (self._marked[phrase].get(span.label, 0) - in_favour) / elsewhere
            cast += votes
        return min(1.0, max(0.0, in_favour / cast))


def _phrase(sentence: Sentence, span: Span) -> str:
    return sentence.text[span.start : span.end].lower()


def _reliabilities(sentences: Iterable[Answers]) -> dict[str, Reliability]:
    chances, met, same = Counter[str](), Counter[str](), Counter[str]()
    for answers in sentences:
        for person, colleague in permutations(answers, 2):
            for span in answers[colleague]:
                own = overlapping(span, answers[person])
                chances[person] += 1
                met[person] += own is not None
                same[person] += own == span

    def share(part: int, whole: int) -> float:
        return (part + _USUAL * _USUAL_WEIGHT) / (whole + _USUAL_WEIGHT)

    return {p: Reliability(share(same[p], met[p]), share(met[p], chances[p])) for p in chances}
