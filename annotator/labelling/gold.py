"""Deriving a sentence's gold from its revisions."""

from collections.abc import Sequence

from django.db.models import Count, QuerySet
from django.utils import timezone

from annotator.database.prepared import prepared
from annotator.database.rows import save_fields
from annotator.exchange.models import Import
from annotator.labelling.mentions import record_mentions
from annotator.labelling.models import UNFINISHED, Revision, Sentence
from annotator.labelling.queries import published_sentences, reservation_of
from annotator.projects.labels import Labels
from annotator.projects.models import Membership, Project


def standing(revisions: Sequence[Revision]) -> dict[int | str | None, Revision]:
    """Each person's last answer or skip, unless they have withdrawn it.

    An imported annotator's is under their name, and an import's gold under None.
    """
    latest = {r.user_id or r.annotator or None: r for r in revisions if not r.is_ruling}
    return {person: revision for person, revision in latest.items() if not revision.withdrawn}


def rulings(revisions: Sequence[Revision]) -> list[Revision]:
    """Those that stand, oldest first. A withdrawal takes back the one before it."""
    stack = list[Revision]()
    for revision in revisions:
        if revision.is_ruling:
            stack = stack[:-1] if revision.withdrawn else [*stack, revision]
    return stack


def people_wanted(project: Project, sentence: Sentence) -> int:
    # These digits of the hash are independent of those that make a sentence blind.
    return project.shared_by if sentence.digest // 100 % 100 < project.shared_percent else 1


def refresh_gold(sentence: Sentence, revisions: Sequence[Revision], labels: Labels) -> bool:
    """Gold is a reviewer's, or what people agree on, or else an import's. True if it changed."""
    given = standing(revisions)
    people = [revision for revision in given.values() if revision.user_id]
    answers = [revision for revision in people if revision.spans is not None]
    if ruled := rulings(revisions):
        answers = _after_ruling(ruled[-1], answers, revisions)
    elif answers and _waits(sentence, len(answers), len(people)):
        return set_gold(sentence, Sentence.State.SHARED)
    elif not answers:
        answers = [given[None]] if None in given else [r for r in given.values() if r.annotator]
    if not answers:
        return set_gold(sentence, Sentence.State.SKIPPED if given else Sentence.State.OPEN)
    if len({tuple(labels.unpack(answer.spans or [])) for answer in answers}) > 1:
        return set_gold(sentence, Sentence.State.DISPUTED)
    return set_gold(sentence, Sentence.State.DONE, max(answers, key=lambda answer: answer.pk))


def _after_ruling(
    ruling: Revision, answers: Sequence[Revision], revisions: Sequence[Revision]
) -> list[Revision]:
    """Someone who changes their answer afterwards is heard again. A first answer comes too late."""
    earlier = {one.user_id for one in revisions if one.pk <= ruling.pk and one.spans is not None}
    # None is an import, whose sentences only reviewers may answer.
    later = [a for a in answers if a.pk > ruling.pk and not earlier.isdisjoint({a.user_id, None})]
    return later if ruling.user_id in {answer.user_id for answer in later} else [ruling, *later]


def _waits(sentence: Sentence, answers: int, with_skips: int) -> bool:
    """A skip passes it on to another member, if there is one."""
    if with_skips < (wanted := sentence.wanted or 1):
        return True
    members = Membership.objects.filter(project=sentence.project_id, user__is_active=True)
    return (
        answers < wanted
        and members.exclude(user__in=sentence.revisions.exclude(user=None).values("user")).exists()
    )


def reconsider_agreement(project: Project) -> None:
    """Whether people agree can change when a label is merged, deleted or restored."""
    labels, named = Labels(project), project.revisions.exclude(user=None, annotator="")
    shared = (
        named.values("sentence").annotate(count=Count("*")).filter(count__gt=1).values("sentence")
    )
    for sentence in published_sentences(project).filter(pk__in=shared):
        refresh_gold(sentence, sentence.history(), labels)


def set_gold(sentence: Sentence, state: Sentence.State, answer: Revision | None = None) -> bool:
    """Store a state, with all that is counted from it. True if the gold changed."""
    before = sentence.gold, sentence.gold_label_set_id
    change = (state == Sentence.State.DONE) - (sentence.state == Sentence.State.DONE)
    sentence.state, sentence.gold_at = state, timezone.now() if answer else None
    sentence.gold = answer.spans if answer else None
    sentence.gold_label_set_id = answer.label_set_id if answer else None
    sentence.was_gold |= change < 0
    if state not in UNFINISHED:
        sentence.assignee = None
        if (reservation := reservation_of(sentence)) and not reservation.for_review:
            reservation.delete()
    derived = ["state", "gold", "gold_label_set", "gold_at", "was_gold"]
    save_fields(sentence, *derived, "wanted", "assignee")
    if before[0]:
        sentence.mention_set.all().delete()
    record_mentions([(sentence.pk, sentence.text, sentence.gold)])
    if change or before[0] != sentence.gold:
        (source,) = _locked_import(sentence.source_id)
        source.count_gold([sentence.gold], [before[0]])
        save_fields(source, "done", "entities")
    return (sentence.gold, sentence.gold_label_set_id) != before


@prepared
def _locked_import(pk: int) -> QuerySet[Import]:
    return Import.objects.select_for_update(no_key=True).filter(pk=pk).only("done", "entities")
