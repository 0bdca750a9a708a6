"""Recording people's answers, and taking them back."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404

from annotator.accounts.models import User
from annotator.database.prepared import first_of, prepared
from annotator.errors import Conflict, Gone
from annotator.labelling.gold import people_wanted, refresh_gold, standing
from annotator.labelling.handout import hold
from annotator.labelling.models import UNFINISHED, Revision, Sentence
from annotator.labelling.queries import for_tagger, reservation_of, sentence_now
from annotator.projects.access import lock_project, require_role
from annotator.projects.labels import Labels
from annotator.projects.models import Project, Role
from annotator.training.operations import request_training
from tagger.errors import TaggerError
from tagger.messages import Message
from tagger.scoring.edits import edits_between
from tagger.text.spans import Range, Span, clean_spans
from tagger.text.tasks import token_spans


class StaleRevision(Conflict):
    def __init__(self, latest: Revision | None) -> None:
        super().__init__(
            Message(
                "You have saved this sentence since that revision, perhaps in another tab. "
                "Send the answer again with the latest revision to replace it."
            )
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
    withdraws: bool = False
    """Whether it takes the person's answer or skip back."""


def get_sentence(user: User, sentence_id: int) -> Sentence:
    sentence = first_of(_published(sentence_id))
    if sentence is None:
        raise Http404
    require_role(user, sentence.project, Role.ANNOTATOR)
    return sentence


@prepared
def _published(sentence_id: int) -> QuerySet[Sentence]:
    sentences = Sentence.objects.filter(pk=sentence_id, source__published=True)
    return sentences.select_related("project__label_set")


def save_annotation(user: User, sentence: Sentence, answer: Answer) -> Revision | None:
    """Record the user's answer, and let the model learn from it. Returns the one that stands."""
    project = sentence.project
    require_role(user, project, Role.ANNOTATOR)
    labels = Labels(project)
    revision = unsaved_revision(user, sentence, answer, labels)
    with transaction.atomic():
        locked = lock_project(project)  # first, as all do that change reservations
        (sentence,) = sentence_now(sentence)
        revisions = sentence.history()
        if any(earlier.source_id for earlier in revisions):
            require_role(user, project, Role.REVIEWER)  # imported gold is never handed out
        last = standing(revisions).get(user.pk)
        if retried := retried_as(revision, revisions):
            return None if retried.withdrawn else retried
        if not answer.withdraws:
            _release(revision, answer)
        if _changes_nothing(revision, last):
            return last
        if answer.builds_on not in (None, last.pk if last else 0):
            raise StaleRevision(last)
        if revision.spans is not None:
            edits = edits_between(
                labels.unpack(revision.suggestions), labels.unpack(revision.spans)
            )
            revision.edits = asdict(edits)
        revision.save()
        if sentence.state != Sentence.State.RETIRED:
            if (
                sentence.wanted is None
                and sentence.state in UNFINISHED
                and revision.spans is not None
            ):
                sentence.wanted = people_wanted(locked, sentence)
            if sentence.assignee_id == user.pk:
                sentence.assignee = None
            changed = refresh_gold(sentence, [*revisions, revision], labels)
            # A round that lacks a sentence starts afresh, and a new answer is about to come.
            if changed and not answer.withdraws:
                request_training(project)
            if sentence.state == Sentence.State.OPEN or (
                answer.withdraws and sentence.state in UNFINISHED
            ):
                hold(user, sentence)
    if sentence.state == Sentence.State.RETIRED:
        raise Gone  # only now, so that the history keeps the answer
    return None if answer.withdraws else revision


def recent_sentences(user: User, project: Project, count: int) -> list[Sentence]:
    """Those that the user answered or skipped last, oldest first."""
    require_role(user, project, Role.ANNOTATOR)
    revisions = (
        project.revisions.filter(user=user, is_ruling=False)
        .select_related("sentence")
        .order_by("-pk")
    )
    latest: dict[Sentence, Revision] = {}
    for revision in revisions[:count]:
        latest.setdefault(revision.sentence, revision)
    return [
        sentence
        for sentence, revision in reversed(latest.items())
        if sentence.state != Sentence.State.RETIRED
        # A skip is over once it is withdrawn, or a colleague has answered.
        and (revision.spans is not None or sentence.state == Sentence.State.SKIPPED)
        and not revision.withdrawn
    ]


def unsaved_revision(user: User, sentence: Sentence, answer: Answer, labels: Labels) -> Revision:
    project = sentence.project
    as_of = None
    if answer.label_set not in (None, project.label_set_id):
        as_of = project.label_sets.filter(pk=answer.label_set or 0).first()
        if as_of is None:
            raise TaggerError("This project has no label set {number}.", number=answer.label_set)
    spans = None if answer.spans is None else clean_spans(answer.spans, sentence.text)
    if spans and project.tags_tokens:
        spans = _one_a_token(spans, for_tagger(sentence, labels).token_ranges())
    return Revision(
        sentence=sentence,
        project=project,
        user=user,
        spans=None if spans is None else labels.pack(spans, as_of),
        withdrawn=answer.withdraws,
        suggestions=labels.pack(answer.suggestions or (), as_of or project.label_set),
        label_set=as_of or project.label_set,
        active_ms=answer.active_ms,
        idempotency_key=answer.idempotency_key,
    )


def _one_a_token(spans: Sequence[Span], tokens: Sequence[Range]) -> list[Span]:
    tagged = token_spans(spans, tokens)
    if tagged != token_spans(reversed(spans), tokens):
        raise TaggerError("A token can have only one tag.")
    return tagged


def _release(revision: Revision, answer: Answer) -> None:
    """End the sentence's reservation, which knows what was handed out. A skip ends only its own."""
    reservation = reservation_of(revision.sentence)
    is_own = reservation is not None and reservation.user_id == revision.user_id
    if reservation and is_own and answer.suggestions is None:
        revision.suggestions = reservation.suggestions
    if reservation and (is_own or revision.spans is not None):
        reservation.delete()


def retried_as(new: Revision, revisions: Sequence[Revision]) -> Revision | None:
    wanted = new.user_id, new.idempotency_key, new.spans
    matches = (r for r in revisions if (r.user_id, r.idempotency_key, r.spans) == wanted)
    return next(matches, None) if new.idempotency_key else None


def _changes_nothing(new: Revision, last: Revision | None) -> bool:
    if last is None or new.withdrawn:
        return last is None and new.withdrawn
    # A skip never takes an answer away.
    return new.spans is None or (last.spans, last.label_set_id) == (new.spans, new.label_set_id)
