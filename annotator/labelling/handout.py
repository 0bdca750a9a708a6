"""Choosing the sentences that a person gets, and reserving them."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from annotator.accounts.models import User
from annotator.errors import Conflict, Gone
from annotator.labelling.check_set import draw_at_random, draw_in_turn, is_draw_due
from annotator.labelling.gold import standing
from annotator.labelling.models import UNFINISHED, Reservation, Revision, Sentence
from annotator.labelling.queries import (
    free_sentences,
    last_revisions,
    outdated_sentences,
    published_sentences,
    sentences_in,
)
from annotator.projects.access import lock_project, may_review, require_role
from annotator.projects.labels import Labels
from annotator.projects.models import Project, Role

RESERVED_FOR = timedelta(minutes=30)

_RESERVED_AT_ONCE = 25  # keeps each transaction short
_KEPT_BEHIND = 15


def next_sentences(
    user: User, project: Project, count: int, after: Sentence | None = None
) -> list[Sentence]:
    """The sentences that the user holds, then newly reserved ones; or those that follow one."""
    require_role(user, project, Role.ANNOTATOR)
    held: list[Sentence] = []
    for goal in (*range(_RESERVED_AT_ONCE, count, _RESERVED_AT_ONCE), count):
        with transaction.atomic():
            locked = renew(user, project)
            held = _following(user, locked, goal, after) if after else _chosen(user, locked, goal)
            locked.save(update_fields=["handed_out"])
        if len(held) < goal:
            break
    return held


def sentences_to_revisit(user: User, project: Project) -> QuerySet[Sentence]:
    """The user's gold from before a label was added."""
    require_role(user, project, Role.ANNOTATOR)
    answers = Revision.objects.filter(sentence=OuterRef("pk"), spans__isnull=False, is_ruling=False)
    own, imported = Exists(answers.filter(user=user)), ~Exists(answers.filter(user__isnull=False))
    sentences = outdated_sentences(project, Labels(project))
    return sentences.filter(own | imported if may_review(user, project) else own)


def next_to_revisit(user: User, project: Project, count: int) -> list[Sentence]:
    """The likeliest to hold the new label, of those that the model has read; then any."""
    sentences = sentences_to_revisit(user, project)
    read = project.predictions.filter(Exists(sentences.filter(pk=OuterRef("sentence"))))
    found = [one.sentence for one in read.select_related("sentence").order_by("-worth")[:count]]
    others = sentences.exclude(pk__in=[sentence.pk for sentence in found]).order_by("position")
    return [*found, *others[: count - len(found)]]


@transaction.atomic
def open_sentence(user: User, sentence: Sentence) -> Sentence:
    """Reserve a sentence of the user's choice, unless it is a colleague's. Returns it afresh."""
    project = sentence.project
    require_role(user, project, Role.ANNOTATOR)
    renew(user, project)
    sentence = Sentence.objects.get(pk=sentence.pk)
    if sentence.state == Sentence.State.RETIRED:
        raise Gone
    answers = [one for one in standing(sentence.history()).values() if one.spans is not None]
    answered = {answer.user_id for answer in answers}
    if user.pk in answered:
        return sentence
    if sentence.state in UNFINISHED:
        if sentence.assignee_id not in (None, user.pk) or hold(user, sentence).user_id != user.pk:
            raise Conflict("A colleague is working on that sentence.")
    elif answered != {None} or sentence.state == Sentence.State.DISPUTED:
        raise Conflict("A colleague has answered that sentence.")
    elif not may_review(user, project):
        raise Conflict("That sentence was imported as gold. Only a reviewer may change it.")
    return sentence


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


def hold(user: User, sentence: Sentence, for_review: bool = False) -> Reservation:
    """The sentence's reservation, made for the user if it had none. The project must be locked."""
    new = {
        "project_id": sentence.project_id,
        "user": user,
        "for_review": for_review,
        "expires_at": timezone.now() + RESERVED_FOR,
    }
    return Reservation.objects.get_or_create(sentence=sentence, defaults=new)[0]


def renew(user: User, project: Project, reviewing: bool = False) -> Project:
    """Lock the project, extend the user's reservations, and end those that have lapsed."""
    project, now = lock_project(project), timezone.now()
    own = project.reservations.filter(user=user, for_review__in={False, reviewing})
    own.update(expires_at=now + RESERVED_FOR)
    project.reservations.filter(expires_at__lt=now).delete()
    return project


def _chosen(user: User, project: Project, count: int) -> list[Sentence]:
    own = project.reservations.filter(user=user, for_review=False).select_related("sentence")
    # An answer that has just been taken back is where the person left off.
    held = [one.sentence for one in own.order_by("-sentence__was_gold", "pk")[:count]]
    while len(held) < count and (sentence := _choose(user, project)):
        hold(user, sentence)
        held.append(sentence)
    return held


def _choose(user: User, project: Project) -> Sentence | None:
    """What is assigned or waits for a second answer; else a random draw, the one that teaches most,
    the next in order, or a colleague's skip."""
    waiting = _unseen(user, project).filter(reservation=None)
    shared = waiting.filter(state=Sentence.State.SHARED, assignee=None)
    if owed := waiting.filter(assignee=user).first() or shared.first():
        return owed
    if project.order == Project.Order.DOCUMENT:
        if sentence := free_sentences(project).first():
            _take_turn(project, sentence)
    else:
        drawn = draw_at_random(project) if is_draw_due(project) else None
        if sentence := drawn or _best_of_window(project):
            sentence.picked_by = Sentence.Picker.CHANCE if drawn else Sentence.Picker.MODEL
            sentence.save(update_fields=["picked_by"])
        sentence = sentence or free_sentences(project).first()
        project.handed_out += sentence is not None
    return sentence or waiting.filter(state=Sentence.State.SKIPPED, assignee=None).first()


def _unseen(user: User, project: Project) -> QuerySet[Sentence]:
    seen = Exists(last_revisions(user.revision_set.all()).filter(sentence=OuterRef("pk")))
    return published_sentences(project).filter(~seen).order_by("position")


def _best_of_window(project: Project) -> Sentence | None:
    window = project.predictions.filter(
        sentence__state=Sentence.State.OPEN, sentence__reservation=None, sentence__assignee=None
    )
    best = window.select_related("sentence").order_by("-worth").first()
    return best.sentence if best else None


def _following(user: User, project: Project, count: int, after: Sentence) -> list[Sentence]:
    """In reading order, and from the beginning again once the end is reached."""
    others = project.reservations.exclude(user=user).values("sentence")
    rows = sentences_in(project, Sentence.State.OPEN).exclude(pk__in=others).order_by("position")
    rows = rows.filter(Q(assignee=None) | Q(assignee=user))
    found = list(rows.filter(position__gt=after.position)[:count])
    found += rows.filter(position__lt=after.position)[: count - len(found)]
    if len(found) < count:
        shared = _unseen(user, project).filter(state=Sentence.State.SHARED, assignee=None)
        found += shared.exclude(pk__in=others).exclude(pk=after.pk)[: count - len(found)]
    held = set(project.reservations.filter(user=user).values_list("sentence", flat=True))
    for sentence in found:
        if sentence.pk not in held:
            if sentence.state == Sentence.State.OPEN:
                _take_turn(project, sentence)
            hold(user, sentence)
    # Some of those left behind may have answers on their way, so the latest stay reserved.
    behind = project.reservations.filter(user=user, sentence__state=Sentence.State.OPEN).exclude(
        sentence__in=[after, *found]
    )
    project.reservations.filter(
        pk__in=list(behind.order_by("-pk").values_list("pk", flat=True)[_KEPT_BEHIND:])
    ).delete()
    return found


def _take_turn(project: Project, sentence: Sentence) -> None:
    """A draw that is due waits for a sentence that may be drawn."""
    if not is_draw_due(project) or draw_in_turn(project, sentence):
        project.handed_out += 1
