"""Handing sentences out, each with its suggestions. Nothing here waits for a model."""

from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from annotator.accounts.models import User
from annotator.jobs.models import Job
from annotator.jobs.operations import request_job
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
from tagger.text.phrases import PhraseMemory
from tagger.text.spans import Span

RESERVED_FOR = timedelta(minutes=30)

_REMEMBERED_SENTENCES = 50


@dataclass(frozen=True)
class Handout:
    sentence: Sentence
    suggestions: list[Span]
    revision: Revision | None = None
    """The person's last answer or skip, if they have seen the sentence before."""


def next_sentences(user: User, project: Project, count: int) -> list[Handout]:
    """The sentences that the user holds, then newly reserved ones."""
    require_role(user, project, Role.ANNOTATOR)
    labels = Labels(project)
    phrases = _recent_phrases(project, labels)
    with transaction.atomic():
        reservations = _reserve(user, lock_project(project), count)
        sentences = [reservation.sentence for reservation in reservations]
        predictions = Prediction.objects.in_bulk([sentence.pk for sentence in sentences])
        skips = {r.sentence_id: r for r in user.revision_set.filter(sentence__in=sentences)}
        handouts = []
        for reservation, sentence in zip(reservations, sentences, strict=True):
            suggestions = _suggest(sentence, predictions.get(sentence.pk), labels, phrases)
            handouts.append(Handout(sentence, suggestions, skips.get(sentence.pk)))
            if (shown := labels.pack(suggestions)) != reservation.suggestions:
                Reservation.objects.filter(pk=reservation.pk).update(suggestions=shown)
        if project.live_model_id and len(predictions) < len(sentences):
            request_job(project, Job.Kind.SUGGEST)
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


def _reserve(user: User, project: Project, count: int) -> list[Reservation]:
    now = timezone.now()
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
        or _best_of_window(project)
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
    latest = published_sentences(project).filter(gold_at__isnull=False).order_by("-gold_at")
    rows = latest.defer("columns")[:_REMEMBERED_SENTENCES]
    return PhraseMemory([for_tagger(row, labels) for row in rows])


def _suggest(
    sentence: Sentence, prediction: Prediction | None, labels: Labels, phrases: PhraseMemory
) -> list[Span]:
    if sentence.blind:
        return []
    if sentence.imported_suggestions is not None:
        return labels.unpack(sentence.imported_suggestions)
    predicted = labels.unpack(prediction.spans) if prediction else []
    return phrases.add_matches(for_tagger(sentence, labels), predicted)
