"""Finding gold that is likely wrong, with models that have not learned from it."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from math import exp, log
from typing import NamedTuple
from zlib import crc32

from tagger.models.tagger import Tagger
from tagger.progress import Progress, unreported
from tagger.scoring.calibration import log_odds
from tagger.text.documents import Sentence
from tagger.text.predictions import Prediction
from tagger.text.spans import Span, overlapping

Trainer = Callable[[Sequence[Sentence], Progress], Tagger]

_FOLDS = 5
_LONGEST_PHRASE = 10
_PHRASE_WEIGHT = 0.5
# Models miss rare names more often than people invent them.
_UNSEEN_ODDS = 0.0


class Suspicion(NamedTuple):
    strength: float
    """From 0 to 1."""
    fix: list[Span]
    """The gold, with its most doubtful place as the model has it."""


def cross_predict(
    training: Sequence[Sentence], others: Sequence[Sentence], train: Trainer, progress: Progress
) -> list[Prediction]:
    """For the training sentences and then the others. Copies of a text share a fold."""
    sentences = [*training, *others]
    folds = [crc32(sentence.text.encode()) % _FOLDS for sentence in sentences]
    found = [Prediction()] * len(sentences)

    def report(fold: int, stage: str, share: float) -> None:
        progress(stage, share if stage != "Training" else (fold + share) / _FOLDS)

    for fold in range(_FOLDS):
        rest = [one for one, own in zip(training, folds, strict=False) if own != fold]
        held = [index for index, own in enumerate(folds) if own == fold]
        if held and any(one.spans for one in rest):
            model = train(rest, partial(report, fold))
            for index, one in zip(held, model.predict([sentences[n] for n in held]), strict=True):
                found[index] = one
    return found


def audit(
    training: Sequence[Sentence],
    others: Sequence[Sentence],
    train: Trainer,
    progress: Progress = unreported,
) -> list[Suspicion]:
    """For the training sentences and then the others."""
    sentences, found = [*training, *others], cross_predict(training, others, train, progress)
    usage = _Usage(sentences, found)
    return [_suspicion(one, own, usage) for one, own in zip(sentences, found, strict=True)]


class _Usage:
    """How often the gold marks each phrase that is in question, and how often it could have."""

    def __init__(self, sentences: Sequence[Sentence], found: Sequence[Prediction]) -> None:
        self.marked = Counter(
            (_phrase(one, s), s.label) for one in sentences for s in one.spans or ()
        )
        self.places = Counter[str]()
        wanted = {
            _phrase(one, s) for one, own in zip(sentences, found, strict=True) for s in own.spans
        }
        for sentence in sentences:
            tokens = sentence.token_ranges()
            for index, (start, _) in enumerate(tokens):
                for _, end in tokens[index : index + _LONGEST_PHRASE]:
                    if (phrase := sentence.text[start:end].lower()) in wanted:
                        span = overlapping(Span(start, end, ""), sentence.spans or ())
                        self.places[phrase] += span is None or start <= span.start < span.end <= end


def _phrase(sentence: Sentence, span: Span) -> str:
    return sentence.text[span.start : span.end].lower()


def _suspicion(sentence: Sentence, found: Prediction, usage: _Usage) -> Suspicion:
    gold, known = sentence.spans or [], sentence.known_labels
    chances = {span: span.confidence or 0 for span in (*found.rivals, *found.spans)}

    def support(span: Span) -> float:
        """What the same phrase's other marks say for a span of the gold."""
        return log(usage.marked[_phrase(sentence, span), span.label])

    doubts: dict[Span, float] = {}
    for span in found.spans:
        if span not in gold and (known is None or span.label in known):
            marked = usage.marked[phrase := _phrase(sentence, span), span.label]
            unmarked = max(0, usage.places[phrase] - 1 - marked)
            doubts[span] = (
                log_odds(chances[span])
                + _PHRASE_WEIGHT * log((marked + 0.5) / (unmarked + 0.5))
                - min((support(own) for own in gold if own.overlaps(span)), default=0)
            )
    for span in gold:
        if not any(map(span.overlaps, chances)):  # the model sees nothing there at all
            doubts[span] = _UNSEEN_ODDS - support(span)
    if not doubts:
        return Suspicion(0, gold)
    worst = max(doubts, key=doubts.__getitem__)
    kept = [span for span in gold if not span.overlaps(worst)]
    # A wrong span may have covered two right ones.
    near = [
        s
        for s in found.spans
        if s == worst or any(s.overlaps(g) and g.overlaps(worst) for g in gold)
    ]
    return Suspicion(1 / (1 + exp(-doubts[worst])), Prediction(kept, near).filled(0).spans)
