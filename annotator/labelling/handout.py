"""Choosing the sentences that a person gets, and reserving them."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from annotator.accounts.models import User
from annotator.database.prepared import first_of, prepared
from annotator.database.rows import save_fields
from annotator.database.transactions import unflushed
from annotator.errors import Conflict, Gone
from annotator.labelling.check_set import draw_at_random, draw_in_turn, is_draw_due
from annotator.labelling.gold import standing
from annotator.labelling.models import UNFINISHED, Reservation, Revision, Sentence
from annotator.labelling.queries import (
    UNRESERVED,
    free_sentences,
    last_revisions,
    outdated_sentences,
    published_sentences,
    reservation_of,
    sentence_now,
    sentences_in,
)
from annotator.projects.access import lock_project, may_review, require_role
from annotator.projects.labels import Labels
from annotator.projects.models import Project, Role

RESERVED_FOR = timedelta(minutes=30)

_RENEWED_EVERY = timedelta(minutes=1)
_RESERVED_AT_ONCE = 25  # keeps each transaction short
_KEPT_BEHIND = 15


def next_sentences(
    user: User, project: Project, count: int, after: Sentence | None = None
) -> list[Sentence]:
    """The sentences that the user holds, then newly reserved ones; or those that follow one."""
    require_role(user, project, Role.ANNOTATOR)
    held: list[Sentence] = []
    for goal in (*range(_RESERVED_AT_ONCE, count, _RESERVED_AT_ONCE), count):
        with unflushed():
            locked = renew(user, project)
            turn = locked.handed_out
            held = _following(user, locked, goal, after) if after else _chosen(user, locked, goal)
            if locked.handed_out != turn:
                save_fields(locked, "handed_out")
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
    (sentence,) = sentence_now(sentence)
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
    ids = skipped.filter(UNRESERVED, revisions__user=user).values_list("pk", flat=True)
    expiry = timezone.now() + RESERVED_FOR
    reservations = [
        Reservation(sentence_id=pk, project=project, user=user, expires_at=expiry)
        for pk in ids.order_by("pk").distinct()
    ]
    return len(Reservation.objects.bulk_create(reservations))


def hold(user: User, sentence: Sentence, for_review: bool = False) -> Reservation:
    """The sentence's reservation, made for the user if it had none. The project must be locked."""
    return reservation_of(sentence) or Reservation.objects.create(
        sentence=sentence,
        project_id=sentence.project_id,
        user=user,
        for_review=for_review,
        expires_at=timezone.now() + RESERVED_FOR,
    )


def renew(user: User, project: Project, reviewing: bool = False) -> Project:
    """Lock the project, extend the user's reservations, and end those that have lapsed."""
    project, now = lock_project(project), timezone.now()
    if _any_due(user, project, now, now + RESERVED_FOR - _RENEWED_EVERY):
        own = project.reservations.filter(user=user, for_review__in={False, reviewing})
        own.update(expires_at=now + RESERVED_FOR)
        project.reservations.filter(expires_at__lt=now).delete()
    return project


@prepared
def _any_due(
    user: User, project: Project, now: datetime, own_before: datetime
) -> QuerySet[Reservation, int]:
    due = Q(expires_at__lt=now) | Q(user=user, expires_at__lt=own_before)
    return project.reservations.filter(due).values_list("pk", flat=True)[:1]


def _chosen(user: User, project: Project, count: int) -> list[Sentence]:
    held = _held(user, project, most=count)
    while len(held) < count and (sentence := _choose(user, project)):
        hold(user, sentence)
        held.append(sentence)
    return held


@prepared
def _held(user: User, project: Project, *, most: int) -> QuerySet[Sentence]:
    own = Q(reservation__project=project, reservation__user=user, reservation__for_review=False)
    # An answer that has just been taken back is where the person left off.
    return Sentence.objects.filter(own).order_by("-was_gold", "reservation")[:most]


def _choose(user: User, project: Project) -> Sentence | None:
    """What is assigned or waits for a second answer; else a random draw, the one that teaches most,
    the next in order, or a colleague's skip."""
    if owed := _assigned(user, project) or _left(user, project, state=Sentence.State.SHARED):
        return owed[0]
    if project.order == Project.Order.DOCUMENT:
        if sentence := first_of(_next_free(project)):
            _take_turn(project, sentence)
    else:
        drawn = draw_at_random(project) if is_draw_due(project) else None
        if sentence := drawn or first_of(_best_of_window(project)):
            sentence.picked_by = Sentence.Picker.CHANCE if drawn else Sentence.Picker.MODEL
            save_fields(sentence, "picked_by")
        sentence = sentence or first_of(_next_free(project))
        project.handed_out += sentence is not None
    return sentence or first_of(_left(user, project, state=Sentence.State.SKIPPED))


@prepared
def _assigned(user: User, project: Project) -> QuerySet[Sentence]:
    return _unseen(user, project).filter(UNRESERVED, assignee=user)[:1]


@prepared
def _left(user: User, project: Project, *, state: Sentence.State) -> QuerySet[Sentence]:
    return _unseen(user, project).filter(UNRESERVED, assignee=None, state=state)[:1]


@prepared
def _next_free(project: Project) -> QuerySet[Sentence]:
    return free_sentences(project)[:1]


def _unseen(user: User, project: Project) -> QuerySet[Sentence]:
    seen = Exists(last_revisions(user.revision_set.all()).filter(sentence=OuterRef("pk")))
    return published_sentences(project).filter(~seen).order_by("position")


@prepared
def _best_of_window(project: Project) -> QuerySet[Sentence]:
    window = Sentence.objects.filter(prediction__project=project, state=Sentence.State.OPEN)
    return window.filter(UNRESERVED, assignee=None).order_by("-prediction__worth")[:1]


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
