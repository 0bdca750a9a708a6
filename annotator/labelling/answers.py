"""Recording people's answers, and deriving gold from them."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db import transaction
from django.db.models import F
from django.http import Http404
from django.utils import timezone

from annotator.accounts.models import User
from annotator.errors import Conflict
from annotator.exchange.models import Import
from annotator.labelling.handout import Handout
from annotator.labelling.models import Reservation, Revision, Sentence
from annotator.projects.access import require_role
from annotator.projects.labels import Labels, StoredSpans
from annotator.projects.models import Project, Role
from annotator.training.operations import request_training
from tagger.errors import TaggerError
from tagger.text.spans import Span, clean_spans


class StaleRevision(Conflict):
    def __init__(self, latest: Revision | None) -> None:
        super().__init__(
            "You have saved this sentence since that revision, perhaps in another tab. "
            "Send the answer again with the latest revision to replace it."
        )
        self.latest = latest


@dataclass(frozen=True)
class Answer:
    spans: Sequence[Span] | None
    """None is a skip."""
    builds_on: int | None = None
    """The id of the person's revision that this replaces, or 0 if they know of none."""
    idempotency_key: str = ""
    suggestions: Sequence[Span] | None = None
    """What was on screen; by default, what was last handed out."""
    active_ms: int | None = None
    label_set: int | None = None
    """The label set that was on screen; by default, the one now in force."""


def get_sentence(user: User, sentence_id: int) -> Sentence:
    sentences = Sentence.objects.filter(pk=sentence_id, source__published=True)
    sentence = sentences.select_related("project__label_set").first()
    if sentence is None:
        raise Http404
    require_role(user, sentence.project, Role.ANNOTATOR)
    return sentence


def save_annotation(user: User, sentence: Sentence, answer: Answer) -> Revision:
    """Record the user's answer, and let the model learn from it."""
    project = sentence.project
    require_role(user, project, Role.ANNOTATOR)
    labels = Labels(project)
    spans = None if answer.spans is None else labels.pack(clean_spans(answer.spans, sentence.text))
    label_set = project.label_set_id
    if answer.label_set not in (None, label_set):
        if not project.label_sets.filter(pk=answer.label_set).exists():
            raise TaggerError(f"This project has no label set {answer.label_set}.")
        label_set = answer.label_set
    with transaction.atomic():
        sentence = Sentence.objects.select_for_update(no_key=True).get(pk=sentence.pk)
        revisions = list(sentence.revisions.order_by("pk"))
        if any(revision.source_id for revision in revisions):
            require_role(user, project, Role.MANAGER)  # imported gold is never handed out
        own = [revision for revision in revisions if revision.user_id == user.pk]
        reservation = Reservation.objects.filter(sentence=sentence).first()
        if reservation and (spans is not None or reservation.user_id == user.pk):
            reservation.delete()
        if repeated := _repeated(own, answer, spans, label_set):
            return repeated
        if answer.builds_on not in (None, own[-1].pk if own else 0):
            raise StaleRevision(own[-1] if own else None)
        shown = reservation.suggestions if reservation and reservation.user_id == user.pk else []
        if answer.suggestions is not None:
            shown = labels.pack(answer.suggestions)
        revision = sentence.revisions.create(
            user=user,
            spans=spans,
            suggestions=shown,
            label_set_id=label_set,
            active_ms=answer.active_ms,
            idempotency_key=answer.idempotency_key,
        )
        if _refresh_gold(sentence, [*revisions, revision]):
            request_training(project)
    return revision


def recent_annotations(user: User, project: Project, count: int) -> list[Handout]:
    """The sentences that the user answered or skipped last, oldest first."""
    require_role(user, project, Role.ANNOTATOR)
    revisions = user.revision_set.filter(sentence__project=project).select_related("sentence")
    labels, latest = Labels(project), dict[int, Handout]()
    for revision in revisions.order_by("-pk")[:count]:
        handout = Handout(revision.sentence, labels.unpack(revision.suggestions), revision)
        latest.setdefault(revision.sentence_id, handout)
    return list(reversed(latest.values()))


def _repeated(
    own: list[Revision], answer: Answer, spans: StoredSpans | None, label_set: int | None
) -> Revision | None:
    """The revision that this answer already made, if it is a retry or changes nothing."""
    for revision in own if answer.idempotency_key else ():
        if revision.idempotency_key == answer.idempotency_key and revision.spans == spans:
            return revision
    # A skip never takes an answer away.
    if own and (spans is None or (own[-1].spans, own[-1].label_set_id) == (spans, label_set)):
        return own[-1]
    return None


def _refresh_gold(sentence: Sentence, revisions: list[Revision]) -> bool:
    """Gold is the answer that people agree on, or else an import's. True if it changed."""
    latest = {revision.user_id: revision for revision in revisions}.values()
    answers = [revision for revision in latest if revision.spans is not None]
    answers = [answer for answer in answers if answer.user_id is not None] or answers
    before = (sentence.gold, sentence.gold_label_set_id)
    was_done = sentence.state == Sentence.State.DONE

    sentence.gold = sentence.gold_label_set_id = sentence.gold_at = None
    if not answers:
        sentence.state = Sentence.State.SKIPPED
    elif any(answer.spans != answers[0].spans for answer in answers):
        sentence.state = Sentence.State.DISPUTED
    else:
        newest = max(answers, key=lambda answer: answer.pk)
        sentence.state, sentence.gold_at = Sentence.State.DONE, timezone.now()
        sentence.gold, sentence.gold_label_set_id = newest.spans, newest.label_set_id
    sentence.save(update_fields=["state", "gold", "gold_label_set", "gold_at"])

    if change := (sentence.state == Sentence.State.DONE) - was_done:
        Import.objects.filter(pk=sentence.source_id).update(done=F("done") + change)
    return (sentence.gold, sentence.gold_label_set_id) != before
