"""Giving someone a set of sentences, which then come to them first and to nobody else."""

from django.db import transaction

from annotator.accounts.models import User
from annotator.accounts.operations import Actor
from annotator.exchange.loading import id_batches
from annotator.labelling.models import UNFINISHED, Sentence
from annotator.labelling.queries import last_revisions
from annotator.projects.access import lock_project, require_role, role_of
from annotator.projects.labels import Labels
from annotator.projects.models import Project, Role
from annotator.review.search import Search, matching
from tagger.errors import TaggerError


def assign(actor: Actor, project: Project, search: Search, user: User | None) -> int:
    """Those that still want an answer from them; None frees them again. Returns how many."""
    require_role(actor, project, Role.MANAGER)
    if user and not (user.is_active and role_of(user, project)):
        raise TaggerError("{name} is not an active member of this project.", name=user.username)
    count = 0
    for ids in id_batches(matching(project, search, Labels(project))):
        with transaction.atomic():
            lock_project(project)
            rows = Sentence.objects.filter(pk__in=ids, state__in=UNFINISHED)
            if user:
                seen = last_revisions(user.revision_set.all()).filter(sentence__in=ids)
                rows = rows.exclude(pk__in=seen.values("sentence"))
            count += (rows if user else rows.exclude(assignee=None)).update(assignee=user)
    return count
