"""A reviewer's decisions. Each is a revision, so each can be taken back or restored."""

from collections.abc import Sequence

from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils import timezone

from annotator.accounts.models import User
from annotator.errors import Gone
from annotator.labelling.answers import Answer, StaleRevision, retried_as, unsaved_revision
from annotator.labelling.gold import refresh_gold, rulings
from annotator.labelling.models import Reservation, Revision, Sentence
from annotator.projects.access import lock_project, require_role
from annotator.projects.labels import Labels
from annotator.projects.models import Role
from annotator.review.models import Suspect
from annotator.training.operations import request_training
from tagger.errors import TaggerError


@transaction.atomic
def rule(user: User, sentence: Sentence, answer: Answer, as_of: int) -> Revision:
    """Make these spans the gold, and resolve the flags. `as_of` is the last revision seen, or 0."""
    sentence, labels = _locked(user, sentence)
    revision, history = unsaved_revision(user, sentence, answer, labels), sentence.history()
    if retried := retried_as(revision, history):
        return retried
    seen = max(as_of, answer.builds_on or 0)
    unseen = [one for one in history if as_of and one.pk > seen and one.spans is not None]
    if unseen := [one for one in unseen if one.user_id != user.pk or one.change_id]:
        raise StaleRevision(unseen[-1])
    append_rulings(sentence, history, [revision], labels)
    sentence.flags.filter(resolved=False).update(resolved=True, resolved_by=revision)
    Reservation.objects.filter(sentence=sentence).delete()
    request_training(sentence.project)
    return revision


@transaction.atomic
def take_back(user: User, sentence: Sentence, since: int, as_suspect: bool) -> None:
    """Undo what the reviewer has decided of it after that revision."""
    sentence, labels = _locked(user, sentence)
    history = sentence.history()
    later = [ruling for ruling in rulings(history) if ruling.pk > since]
    if any(ruling.user_id != user.pk or ruling.change_id for ruling in later):
        raise TaggerError("Someone has changed it since. Restore a version from its history.")
    append_rulings(sentence, history, [Revision(user=user, withdrawn=True) for _ in later], labels)
    sentence.flags.filter(resolved_by__in=later).update(resolved=False, resolved_by=None)
    if as_suspect:
        Suspect.objects.filter(sentence=sentence).update(dismissed=False, found_at=timezone.now())
    if later:
        request_training(sentence.project)


def dismiss(user: User, sentence: Sentence) -> None:
    """Its gold is right, so it is never offered as a likely mistake again."""
    require_role(user, sentence.project, Role.REVIEWER)
    unknown = {"project": sentence.project, "strength": 0, "fix": [], "found_at": timezone.now()}
    dismissed = {"dismissed": True}
    Suspect.objects.update_or_create(
        sentence=sentence, defaults=dismissed, create_defaults=unknown | dismissed
    )
    Reservation.objects.filter(sentence=sentence, user=user).delete()


def restore(user: User, sentence: Sentence, revision_id: int) -> Revision:
    """Make an earlier version the gold. It is complete only for the labels that it knew."""
    require_role(user, sentence.project, Role.REVIEWER)
    revision = get_object_or_404(sentence.revisions, pk=revision_id)
    if revision.spans is None:
        raise TaggerError("That revision is a skip or an undo, and has no spans to restore.")
    with transaction.atomic():
        sentence, labels = _locked(user, sentence)
        shown = sentence.gold or []
        again = Revision(
            user=user, spans=revision.spans, suggestions=shown, label_set_id=revision.label_set_id
        )
        append_rulings(sentence, sentence.history(), [again], labels)
        request_training(sentence.project)
    return again


def append_rulings(
    sentence: Sentence, history: Sequence[Revision], new: Sequence[Revision], labels: Labels
) -> None:
    """The project must be locked."""
    for revision in new:
        revision.sentence, revision.project_id, revision.is_ruling = (
            sentence,
            sentence.project_id,
            True,
        )
        revision.save()
    if new:
        refresh_gold(sentence, [*history, *new], labels)


def _locked(user: User, sentence: Sentence) -> tuple[Sentence, Labels]:
    require_role(user, sentence.project, Role.REVIEWER)
    project = lock_project(sentence.project)
    sentence = Sentence.objects.get(pk=sentence.pk)
    if sentence.state == Sentence.State.RETIRED:
        raise Gone
    sentence.project = project
    return sentence, Labels(project)
