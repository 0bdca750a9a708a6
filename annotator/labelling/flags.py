"""Flags: sentences that someone wants a reviewer to look at."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import QuerySet

from annotator.accounts.models import User
from annotator.database.prepared import prepared
from annotator.labelling.models import Flag, Sentence
from annotator.labelling.surroundings import beside
from annotator.projects.access import may_review, require_role
from annotator.projects.models import Project, Role

MAX_COMMENT_LENGTH = 2000


@transaction.atomic
def set_flag(user: User, sentence: Sentence, comment: str | None) -> None:
    """Replace the user's flag on a sentence. None takes it away."""
    require_role(user, sentence.project, Role.ANNOTATOR)
    if sentence.state == Sentence.State.RETIRED:  # the flag goes to what has taken its place
        sentence = beside(sentence.project, sentence.position + 1, later=False)[0]
    sentence.flags.filter(user=user, resolved=False).delete()
    if comment is not None:
        sentence.flags.create(project=sentence.project, user=user, comment=comment.strip())


def resolve_flag(user: User, flag: Flag) -> None:
    require_role(user, flag.project, Role.REVIEWER)
    Flag.objects.filter(pk=flag.pk).update(resolved=True)


def open_flags(user: User, project: Project) -> QuerySet[Flag]:
    """Newest first. An annotator sees only their own."""
    flags = project.flags.filter(resolved=False).select_related("sentence", "user").order_by("-pk")
    return flags if may_review(user, project) else flags.filter(user=user)


def own_comments(user: User, sentences: Sequence[Sentence]) -> dict[int, str]:
    return dict(_comments(user, [*sentences]))


@prepared
def _comments(user: User, sentences: list[Sentence]) -> QuerySet[Flag, tuple[int, str]]:
    flags = Flag.objects.filter(sentence__in=sentences, user=user, resolved=False)
    return flags.values_list("sentence", "comment")
