"""The Review and Team pages."""

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.views.decorators.http import require_POST

from annotator.accounts.models import SignedInRequest
from annotator.jobs.models import Job
from annotator.labelling.queries import state_counts
from annotator.pages import changed, render_live
from annotator.projects.access import get_project
from annotator.projects.labels import Labels
from annotator.projects.models import Role
from annotator.review import bulk, comments, phrases, queues
from annotator.review.surveys import current_survey

_PHRASES = 20
_CHANGES_A_PAGE = 10
_PAIRS_A_PAGE = 15


def review(request: SignedInRequest, slug: str) -> HttpResponse:
    project = get_project(request.user, slug, Role.REVIEWER)
    survey, stale = current_survey(project)
    changes = project.changes.select_related("user", "job").order_by("-pk")
    context = {
        "project": project,
        "states": state_counts(project),
        "flagged": queues.flagged(project).count(),
        "doubted": queues.doubted(project).count(),
        "suspects": queues.open_suspects(project).count(),
        "audit": project.jobs.filter(kind=Job.Kind.AUDIT).order_by("pk").last(),
        "phrases": list(phrases.phrases_of(project, survey, varied=True)[:_PHRASES]),
        "labels": Labels(project).by_name,
        "stale": stale,
        "page": Paginator(changes, _CHANGES_A_PAGE).get_page(request.GET.get("page")),
    }
    return render_live(request, "review/review.html", "review/queues.html", context)


def team(request: SignedInRequest, slug: str) -> HttpResponse:
    project = get_project(request.user, slug, Role.REVIEWER)
    survey, stale = current_survey(project)
    figures = (survey and survey.figures) or {}
    blind = figures.get("blind", {})
    pairs = Paginator(figures.get("all", {}).get("pairs", []), _PAIRS_A_PAGE)
    page, blind_pairs = (
        pairs.get_page(request.GET.get("page")),
        {str(p["people"]): p for p in blind.get("pairs", [])},
    )
    context = {
        "project": project,
        "stale": stale,
        "figures": figures,
        "page": page,
        "pairs": [(pair, blind_pairs.get(str(pair["people"]))) for pair in page],
        "blind_labels": {row["label"]: row["f1"] for row in blind.get("labels", [])},
    }
    return render_live(request, "review/team.html", "review/agreement.html", context)


@require_POST
def look_for_mistakes(request: SignedInRequest, slug: str) -> HttpResponse:
    queues.start_audit(request.user, get_project(request.user, slug))
    return changed()


@require_POST
def dismiss_phrase(request: SignedInRequest, slug: str) -> HttpResponse:
    phrases.dismiss_phrase(
        request.user, get_project(request.user, slug), request.POST.get("text", "")
    )
    return changed()


@require_POST
def undo_change(request: SignedInRequest, slug: str, change_id: int) -> HttpResponse:
    bulk.undo_change(request.user, get_project(request.user, slug), change_id)
    return changed()


@require_POST
def mark_read(request: SignedInRequest, slug: str, comment_id: int) -> HttpResponse:
    comments.mark_read(request.user, get_project(request.user, slug), comment_id)
    return changed()
