"""Handing sentences out, each with its suggestions. Nothing here waits for a model."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from annotator.accounts.models import User
from annotator.exchange.models import Import
from annotator.labelling.check_set import draw_if_due
from annotator.labelling.models import Reservation, Revision, Sentence
from annotator.labelling.queries import (
    for_tagger,
    free_sentences,
    published_sentences,
    sentences_in,
)
from annotator.projects.access import lock_project, require_role
from annotator.projects.labels import Labels
from annotator.projects.models import Project, Role
from annotator.training.models import Prediction
from annotator.training.operations import request_suggestions
from tagger.text import predictions
from tagger.text.phrases import PhraseMemory
from tagger.text.predictions import Reading
from tagger.text.spans import Span

RESERVED_FOR = timedelta(minutes=30)

_RESERVED_AT_ONCE = 25  # keeps each transaction short
_REMEMBERED_SENTENCES = 50
_REMEMBERED_CHARACTERS = 50_000


@dataclass(frozen=True)
class Handout:
    sentence: Sentence
    suggestions: list[Span]
    revision: Revision | None = None
    """The person's last answer or skip, if they have seen the sentence before."""
    alternatives: Sequence[Reading] = ()


def next_sentences(user: User, project: Project, count: int) -> list[Handout]:
    """The sentences that the user holds, then newly reserved ones."""
    require_role(user, project, Role.ANNOTATOR)
    reservations: list[Reservation] = []
    for goal in (*range(_RESERVED_AT_ONCE, count, _RESERVED_AT_ONCE), count):
        reservations = _reserve(user, project, goal)
        if len(reservations) < goal:
            break
    sentences = [reservation.sentence for reservation in reservations]
    decoded = Prediction.objects.in_bulk([sentence.pk for sentence in sentences])
    skips = {r.sentence_id: r for r in user.revision_set.filter(sentence__in=sentences)}
    labels = Labels(project)
    phrases = _recent_phrases(project, labels)
    handouts, changed = [], []
    for reservation, sentence in zip(reservations, sentences, strict=True):
        found = _suggest(sentence, decoded.get(sentence.pk), labels, phrases)
        suggestions = found.at_caution(project.caution)
        others = [other for other in found.runners_up() if other.spans != suggestions]
        handouts.append(Handout(sentence, suggestions, skips.get(sentence.pk), others))
        if (shown := labels.pack(suggestions)) != reservation.suggestions:
            reservation.suggestions = shown
            changed.append(reservation)
    Reservation.objects.bulk_update(changed, ["suggestions"])
    if len(decoded) < len(sentences):
        request_suggestions(project)
    return handouts


@transaction.atomic
def take_back_skipped(user: User, project: Project) -> int:
    """Reserve the user's own skipped sentences for them again, and return how many."""
    require_role(user, project, Role.ANNOTATOR)
    lock_project(project)
    skipped = sentences_in(project, Sentence.State.SKIPPED)
    ids = skipped.filter(revisions__user=user, reservation=None).values_list("pk", flat=True)
    expiry = timezone.now() + RESERVED_FOR
    reservations = [
        Reservation(sentence_id=pk, project=project, user=user, expires_at=expiry)
        for pk in ids.order_by("pk").distinct()
    ]
    return len(Reservation.objects.bulk_create(reservations))


@transaction.atomic
def _reserve(user: User, project: Project, count: int) -> list[Reservation]:
    project, now = lock_project(project), timezone.now()
    own = project.reservations.filter(user=user)
    own.update(expires_at=now + RESERVED_FOR)
    held = list(own.select_related("sentence").order_by("pk")[:count])
    if len(held) < count:
        project.reservations.filter(expires_at__lt=now).delete()
        while len(held) < count and (sentence := _choose(user, project)):
            held.append(
                project.reservations.create(
                    sentence=sentence, user=user, expires_at=now + RESERVED_FOR
                )
            )
            project.handed_out += 1
        project.save(update_fields=["handed_out"])
    return held


def _choose(user: User, project: Project) -> Sentence | None:
    """A random draw, or the one that teaches most, or the next in order, or a colleague's skip."""
    skipped = sentences_in(project, Sentence.State.SKIPPED).filter(reservation=None)
    return (
        draw_if_due(project)
        or (project.order == Project.Order.TEACHING and _best_of_window(project))
        or free_sentences(project).first()
        or skipped.exclude(revisions__user=user).first()
    )


def _best_of_window(project: Project) -> Sentence | None:
    window = project.predictions.filter(
        sentence__state=Sentence.State.OPEN, sentence__reservation=None
    )
    best = window.select_related("sentence").order_by("-worth").first()
    return best.sentence if best else None


def _recent_phrases(project: Project, labels: Labels) -> PhraseMemory:
    splits = project.imports.filter(split__in=[Import.Split.DEV, Import.Split.TEST])
    held_out = set(splits.values_list("pk", flat=True))
    gold = published_sentences(project).filter(gold_at__isnull=False)
    remembered, characters = [], 0
    for row in gold.defer("columns").order_by("-gold_at")[:_REMEMBERED_SENTENCES]:
        if row.source_id not in held_out and characters < _REMEMBERED_CHARACTERS:
            remembered.append(for_tagger(row, labels))
            characters += len(row.text)
    return PhraseMemory(remembered)


def _suggest(
    sentence: Sentence, prediction: Prediction | None, labels: Labels, phrases: PhraseMemory
) -> predictions.Prediction:
    if sentence.blind:
        return predictions.Prediction()
    if sentence.imported_suggestions is not None:
        return predictions.Prediction(labels.unpack(sentence.imported_suggestions))
    predicted = labels.unpack(prediction.spans) if prediction else []
    spans = phrases.add_matches(for_tagger(sentence, labels), predicted)
    rivals = labels.unpack(prediction.rivals) if prediction else []
    return predictions.Prediction(rivals=rivals).with_spans(spans)
