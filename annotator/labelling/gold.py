"""Deriving a sentence's gold from its revisions."""

from collections.abc import Sequence

from django.db.models import Count, F
from django.utils import timezone

from annotator.exchange.models import Import
from annotator.labelling.mentions import record_mentions
from annotator.labelling.models import Revision, Sentence
from annotator.labelling.queries import published_sentences
from annotator.projects.labels import Labels
from annotator.projects.models import Project


def standing(revisions: Sequence[Revision]) -> dict[int | None, Revision]:
    """Each person's last revision, unless they have withdrawn it. An import's is under None."""
    latest = {revision.user_id: revision for revision in revisions}
    return {user: revision for user, revision in latest.items() if not revision.withdrawn}


def refresh_gold(sentence: Sentence, revisions: Sequence[Revision], labels: Labels) -> bool:
    """Gold is the answer that people agree on, or else an import's. True if it changed."""
    given = standing(revisions).values()
    answers = [revision for revision in given if revision.spans is not None]
    answers = [answer for answer in answers if answer.user_id is not None] or answers
    if not answers:
        return set_gold(sentence, Sentence.State.SKIPPED if given else Sentence.State.OPEN)
    if len({tuple(labels.unpack(answer.spans or [])) for answer in answers}) > 1:
        return set_gold(sentence, Sentence.State.DISPUTED)
    return set_gold(sentence, Sentence.State.DONE, max(answers, key=lambda answer: answer.pk))


def reconsider_agreement(project: Project) -> None:
    """Whether people agree can change when a label is merged, deleted or restored."""
    labels, answers = Labels(project), project.revisions.filter(user__isnull=False)
    shared = (
        answers.values("sentence")
        .annotate(people=Count("user", distinct=True))
        .filter(people__gt=1)
        .values("sentence")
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
    sentence.save(update_fields=["state", "gold", "gold_label_set", "gold_at", "was_gold"])
    if before[0]:
        sentence.mention_set.all().delete()
    record_mentions([(sentence.pk, sentence.text, sentence.gold)])
    if change:
        Import.objects.filter(pk=sentence.source_id).update(done=F("done") + change)
    return (sentence.gold, sentence.gold_label_set_id) != before
