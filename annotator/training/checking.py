"""Scoring a model on the check set, and the gate that keeps a clearly worse one from going live."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np

from annotator.labelling.models import Revision, Sentence
from annotator.labelling.queries import for_tagger, gold_sentences, published_sentences
from annotator.projects.labels import Labels
from annotator.projects.models import Project
from annotator.training.gold import in_test_split
from annotator.training.live import predict_check_set, tagger_of
from annotator.training.models import TrainedModel
from annotator.training.report import cell_of
from tagger.errors import TaggerError
from tagger.learning.training import digests_of
from tagger.progress import Progress
from tagger.scoring.bootstrap import (
    chance_of_being_worse,
    f1_interval,
    label_intervals,
    sentence_counts,
)
from tagger.scoring.mistakes import mistakes
from tagger.scoring.scores import comparable_spans, score
from tagger.text import documents
from tagger.text.predictions import CAUTION_LEVELS, Prediction

_CERTAINTY = 0.95
# The best of many models has been lucky, so falling short of it takes more proof.
_CERTAINTY_AGAINST_BEST = 0.995


@dataclass(frozen=True)
class CheckSet:
    rows: list[Sentence]
    gold: list[documents.Sentence]
    also_outside: set[int]
    """Digests of those with a copy elsewhere, which an earlier model may have learned from."""


@dataclass(frozen=True)
class Verdict:
    clearly_worse: bool
    matches_live: bool
    matches_best: bool


def load_check_set(project: Project, labels: Labels) -> CheckSet:
    gold = gold_sentences(project).exclude(in_test_split(project))
    held = published_sentences(project).filter(in_check_set=True)
    rows = list(gold.filter(pk__in=held).defer("columns").order_by("pk"))
    if project.start_model:
        rows = _new_to(project.start_model, rows, labels)
    copies = gold.filter(digest__in=held.values("digest"), in_check_set=False)
    outside = set(copies.values_list("digest", flat=True))
    return CheckSet(rows, [for_tagger(row, labels) for row in rows], outside)


def _new_to(start: TrainedModel, rows: list[Sentence], labels: Labels) -> list[Sentence]:
    """What a model has learned elsewhere would flatter it, and all that start from it."""
    try:
        learned = tagger_of(start).lessons.texts
    except TaggerError:  # then nothing starts from it
        return rows
    known = np.isin(digests_of([for_tagger(row, labels) for row in rows])[:, 0], learned)
    return list(compress(rows, ~known))


def score_model(model: TrainedModel, check: CheckSet, labels: Labels, progress: Progress) -> None:
    """Fill in the model's scores and mistakes."""
    found = predict_check_set(model, check.rows, labels, progress)
    predicted = [prediction.spans for prediction in found]
    scores = score(check.gold, predicted)
    pairs = zip(check.rows, comparable_spans(check.gold, predicted), strict=True)
    model.mistakes = [
        [row.pk, *(span and labels.pack([span])[0] for span in mistake)]
        for row, (truth, guess) in pairs
        for mistake in mistakes(truth, guess)
    ]
    confused = Counter(map(cell_of, model.mistakes))
    model.checked_on = len(check.rows)
    model.f1 = scores.overall.f1 if scores.overall.gold else None
    counts = sentence_counts(check.gold, predicted)
    model.scores = scores.as_dict() | {
        "interval": f1_interval(counts),
        "by_sight": _by_sight(check, counts),
        "confused": [[*pair, count] for pair, count in confused.items()],
        "by_caution": {level: _at_caution(check, found, level) for level in CAUTION_LEVELS},
    }
    for label, interval in label_intervals(check.gold, predicted).items():
        model.scores["labels"][label] |= {"interval": interval, "id": labels.ids[label]}


def _by_sight(check: CheckSet, counts: np.ndarray) -> dict[str, Any]:
    """On the blind sentences, and on the others that people answered."""
    work = Revision.objects.filter(sentence__in=check.rows, user__isnull=False, is_ruling=False)
    answered, groups = set(work.values_list("sentence", flat=True)), {}
    for name, blind in (("blind", True), ("shown", False)):
        own = counts[
            np.array([row.pk in answered and row.blind == blind for row in check.rows], bool)
        ]
        if own.any():
            groups[name] = {
                "sentences": len(own),
                "f1": 2 * _half_f1(own),
                "interval": f1_interval(own),
            }
    return groups


def _at_caution(check: CheckSet, found: Sequence[Prediction], level: int) -> dict[str, Any]:
    return score(check.gold, [one.at_caution(level) for one in found]).overall.as_dict()


def judge(model: TrainedModel, check: CheckSet, labels: Labels) -> Verdict:
    """Compare a model with the project's live one, and with its best so far."""
    live, best = model.project.live_model, model.project.best_model
    own = _counts(model, check, labels)
    loses_to_live, matches_live = _compare(own, live, check, labels, _CERTAINTY)
    if best == live:
        return Verdict(loses_to_live, matches_live, matches_live)
    loses_to_best, matches_best = _compare(own, best, check, labels, _CERTAINTY_AGAINST_BEST)
    return Verdict(loses_to_live or loses_to_best, matches_live, matches_best)


def _compare(
    own: np.ndarray, rival: TrainedModel | None, check: CheckSet, labels: Labels, certainty: float
) -> tuple[bool, bool]:
    """Whether the model is clearly worse than its rival, and whether it is at least as good."""
    try:
        if rival is None:
            return False, True
        other = _counts(rival, check, labels)
    except TaggerError:  # a rival that no longer loads is beaten by any other
        return False, True
    fair = np.array([row.digest not in check.also_outside for row in check.rows], dtype=bool)
    # A batch of bad labels puts its share in the check set too, where it would vouch for itself.
    earlier = [row.gold_at is not None and row.gold_at <= rival.gold_as_of for row in check.rows]
    parts = fair, fair & np.array(earlier, dtype=bool)
    worse = any(chance_of_being_worse(own[part], other[part]) >= certainty for part in parts)
    return worse, all(_half_f1(own[part]) >= _half_f1(other[part]) for part in parts)


def _counts(model: TrainedModel, check: CheckSet, labels: Labels) -> np.ndarray:
    found = predict_check_set(model, check.rows, labels)
    return sentence_counts(check.gold, [prediction.spans for prediction in found])


def _half_f1(counts: np.ndarray) -> float:
    return float(counts[:, 0].sum() / max(counts[:, 1].sum(), 1))
