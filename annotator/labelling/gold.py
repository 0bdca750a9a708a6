"""Deriving a sentence's gold from its revisions."""

from collections.abc import Sequence

from django.db.models import F
from django.utils import timezone

from annotator.exchange.models import Import
from annotator.labelling.mentions import record_mentions
from annotator.labelling.models import Revision, Sentence
from annotator.labelling.queries import sentences_in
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


def reconsider_disputes(project: Project) -> None:
    """People who differed only over a merged or deleted label now agree."""
    labels = Labels(project)
    for sentence in sentences_in(project, Sentence.State.DISPUTED).select_for_update(no_key=True):
        refresh_gold(sentence, list(sentence.revisions.order_by("pk")), labels)


def set_gold(sentence: Sentence, state: Sentence.State, answer: Revision | None = None) -> bool:
    """Store a state, with all that is counted from it. True if the gold changed."""
    before = sentence.gold, sentence.gold_label_set_id
    change = (state == Sentence.State.DONE) - (sentence.state == Sentence.State.DONE)
    sentence.state, sentence.gold_at = state, timezone.now() if answer else None
    sentence.gold = answer.spans if answer else None
    sentence.gold_label_set_id = answer.label_set_id if answer else None
    sentence.save(update_fields=["state", "gold", "gold_label_set", "gold_at"])
    if before[0]:
        sentence.mention_set.all().delete()
    record_mentions([sentence])
    if change:
        Import.objects.filter(pk=sentence.source_id).update(done=F("done") + change)
    return (sentence.gold, sentence.gold_label_set_id) != before
