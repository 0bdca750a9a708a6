from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import ensure_csrf_cookie

from annotator.accounts.models import SignedInRequest
from annotator.jobs.models import Job
from annotator.jobs.operations import active_jobs
from annotator.labelling import api
from annotator.labelling.answers import recent_annotations
from annotator.labelling.handout import next_sentences
from annotator.projects import api as projects_api
from annotator.projects.access import get_project

_HELD_SENTENCES = 4
_HISTORY = 30


@never_cache
@ensure_csrf_cookie
def editor(request: SignedInRequest, slug: str) -> HttpResponse:
    """The page carries its first sentences, so that it is ready for keys as it opens."""
    user = request.user
    project = get_project(user, slug)
    described = projects_api.describe(project)
    if not described.labels or not described.sentences:
        context = {
            "project": project,
            "has_sentences": described.sentences > 0,
            "importing": active_jobs(project).filter(kind=Job.Kind.IMPORT).exists(),
        }
        return render(request, "labelling/not_ready.html", context)
    upcoming = api.describe(next_sentences(user, project, _HELD_SENTENCES), project)
    history = api.describe(recent_annotations(user, project, _HISTORY), project)
    start = {
        "userId": user.pk,
        # Browser storage is shared by every installation that has been served at this address.
        "storagePrefix": f"spanloop:{project.created_at.timestamp()}:{user.pk}:",
        "held": _HELD_SENTENCES,
        "project": described.dict(),
        "upcoming": upcoming.dict()["sentences"],
        "history": history.dict()["sentences"],
    }
    return render(request, "labelling/editor.html", {"project": project, "start": start})
