"""The entity list, and the phrases that are labelled in different ways."""

from django.db.models import QuerySet

from annotator.accounts.operations import Actor
from annotator.labelling.models import MAX_PHRASE_LENGTH
from annotator.projects.access import require_role
from annotator.projects.models import Project, Role
from annotator.review.models import Phrase, Survey
from tagger.errors import printable


def phrases_of(
    project: Project, survey: Survey | None, q: str = "", varied: bool = False
) -> QuerySet[Phrase]:
    """Commonest first or, if varied, those with most other labels first."""
    rows = Phrase.objects.filter(survey=survey or 0).order_by("pk")
    if varied:
        dismissed = project.dismissed_phrases.values("text")
        rows = rows.filter(others__gt=0).exclude(text__in=dismissed).order_by("-others", "pk")
    return rows.filter(text__icontains=printable(q)) if q else rows


def dismiss_phrase(actor: Actor, project: Project, text: str) -> None:
    require_role(actor, project, Role.REVIEWER)
    project.dismissed_phrases.create(text=text.replace("\0", "")[:MAX_PHRASE_LENGTH])
