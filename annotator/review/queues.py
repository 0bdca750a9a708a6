"""What a reviewer is handed: disputes and flags, likely mistakes, or the result of a search."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Literal

from django.db import transaction
from django.db.models import F, Max, Q, QuerySet

from annotator.accounts.models import User
from annotator.jobs.models import Job
from annotator.jobs.operations import active_jobs, request_job
from annotator.labelling import schemas
from annotator.labelling.handout import hold, renew
from annotator.labelling.models import UNFINISHED, Flag, Revision, Sentence
from annotator.labelling.queries import (
    answers_to,
    for_tagger,
    last_revisions,
    published_among,
    sentences_in,
)
from annotator.projects.access import require_role
from annotator.projects.labels import Labels
from annotator.projects.models import Project, Role
from annotator.review.models import Comment, Proposal, Suspect
from annotator.review.search import Search, matching
from annotator.review.surveys import current_survey, latest_survey
from tagger.scoring.consensus import Consensus, Reliability
from tagger.text.spans import Span

Queue = Literal["review", "mistakes", "search"]


def flagged(project: Project) -> QuerySet[Sentence]:
    flags = project.flags.filter(resolved=False)
    # Its reviewer would see an answer, and may yet be asked for one of their own.
    return published_among(project, flags.values("sentence")).exclude(state=Sentence.State.SHARED)


def doubted(project: Project) -> QuerySet[Sentence]:
    """Gold that one person gave, or all agreed on, against how the team marks it elsewhere."""
    survey = latest_survey(project)
    doubts = Proposal.objects.filter(survey=survey or 0, doubts_gold=True)
    unchanged = doubts.filter(
        sentence__gold_at__lte=F("survey__created_at"), sentence__source__published=True
    )
    return Sentence.objects.filter(pk__in=unchanged.values("sentence")).exclude(
        suspect__dismissed=True
    )


def open_suspects(project: Project) -> QuerySet[Suspect]:
    """Not those whose gold has been changed or confirmed since."""
    return project.suspects.filter(
        dismissed=False, sentence__gold_at__lte=F("found_at"), sentence__source__published=True
    ).order_by("-strength")


@transaction.atomic
def next_to_review(
    user: User, project: Project, queue: Queue, count: int, search: Search, after: int | None
) -> list[Sentence]:
    """Those that no colleague holds, each reserved. A search goes on after a sentence's id."""
    require_role(user, project, Role.REVIEWER)
    renew(user, project, reviewing=True)
    others = project.reservations.exclude(user=user).values("sentence")
    if queue == "mistakes":
        suspects = open_suspects(project).exclude(sentence__in=others).select_related("sentence")
        found = [suspect.sentence for suspect in suspects[:count]]
    else:
        if queue == "review":
            parts = [
                flagged(project),
                sentences_in(project, Sentence.State.DISPUTED),
                doubted(project),
            ]
        else:
            last = Sentence.objects.filter(pk=after or 0, project=project).first()
            rows = matching(project, search, Labels(project))
            rows = rows.filter(position__gt=last.position if last else 0)
            parts = [rows.filter(Q(assignee=None) | Q(assignee=user))]
        free = (part.exclude(pk__in=others).order_by("position")[:count] for part in parts)
        found = list(dict.fromkeys(sentence for part in free for sentence in part))[:count]
    own = last_revisions(user.revision_set.all()).filter(sentence__in=found)
    answered = set(own.values_list("sentence", flat=True))
    for sentence in found:
        if _is_reviewed(sentence, queue) or sentence.pk not in answered:
            hold(user, sentence, _is_reviewed(sentence, queue))
    return found


def _is_reviewed(sentence: Sentence, queue: Queue) -> bool:
    """A search's unfinished sentences get an independent answer, as anywhere else."""
    return queue != "search" or sentence.state not in UNFINISHED


def describe_queue(
    user: User, project: Project, sentences: Sequence[Sentence], queue: Queue
) -> schemas.SentencesOut:
    described, labels = schemas.describe(user, project, sentences), Labels(project)
    reviewed = {row.pk: row for row in sentences if _is_reviewed(row, queue)}
    revisions = Revision.objects.filter(sentence__in=reviewed).values_list("sentence")
    latest, answers = dict(revisions.annotate(last=Max("pk"))), answers_to(reviewed, labels)
    flags = defaultdict(list)
    for flag in Flag.objects.filter(sentence__in=reviewed, resolved=False).select_related("user"):
        flags[flag.sentence_id].append({"name": flag.user.username, "comment": flag.comment})
    comments = dict(
        Comment.objects.filter(sentence__in=reviewed, author=user).values_list("sentence", "text")
    )
    proposer = _Proposer(project, labels, list(reviewed), queue)
    for index, out in enumerate(described.sentences):
        if row := reviewed.get(out.id):
            own = answers.get(row.pk, {})
            gold = None if row.gold is None else labels.unpack(row.gold)
            proposal = proposer.propose(row, own, latest.get(row.pk, 0))
            review = {
                "queue": queue,
                "as_of": latest.get(row.pk, 0),
                "gold": gold,
                "answers": [
                    {"name": name, "spans": spans, "reliability": proposer.accuracy_of(name)}
                    for name, spans in own.items()
                ],
                "flags": flags[row.pk],
            }
            changes: dict[str, object] = {
                "review": review,
                "annotation": None,
                "flag": comments.get(row.pk),
                "blind": False,
            }
            if proposal is not None:
                # The other readings are the gold and people's answers.
                readings = dict.fromkeys(
                    tuple(one or ()) for one in (gold, *own.values()) if one not in (None, proposal)
                )
                others = [{"spans": spans, "confidence": 0} for spans in readings]
                changes |= {"suggestions": proposal, "alternatives": others, "rivals": []}
            described.sentences[index] = schemas.SentenceOut.model_validate(dict(out) | changes)
    return described


class _Proposer:
    def __init__(self, project: Project, labels: Labels, ids: Sequence[int], queue: Queue) -> None:
        self._labels = labels
        survey = self._survey = (
            current_survey(project)[0] if queue == "review" else latest_survey(project)
        )
        people = survey.reliabilities if survey else {}
        self._consensus = Consensus({name: Reliability(*own) for name, own in people.items()})
        proposals = Proposal.objects.filter(survey=survey or 0, sentence__in=ids)
        proposals = proposals if queue == "review" else proposals.filter(doubts_gold=False)
        self._proposals = dict(proposals.values_list("sentence", "spans"))
        suspects = Suspect.objects.filter(sentence__in=ids if queue == "mistakes" else ())
        self._fixes = dict(suspects.values_list("sentence", "fix"))

    def accuracy_of(self, name: str) -> float | None:
        return known.accuracy if (known := self._consensus.people.get(name)) else None

    def propose(
        self, row: Sentence, answers: dict[str, list[Span]], last_revision: int
    ) -> list[Span] | None:
        if (
            self._survey
            and row.pk in self._proposals
            and last_revision <= self._survey.last_revision
        ):
            return self._labels.unpack(self._proposals[row.pk])
        if row.gold is not None:
            return self._labels.unpack(self._fixes.get(row.pk, row.gold))
        # Answered since the survey, which alone knows how other sentences mark these phrases.
        sentence = for_tagger(row, self._labels)
        sentence.answers = answers
        return self._consensus.propose(sentence) if answers else None


def start_audit(user: User, project: Project) -> Job:
    require_role(user, project, Role.REVIEWER)
    running = active_jobs(project).filter(kind=Job.Kind.AUDIT).first()
    return running or request_job(project, Job.Kind.AUDIT, user)
