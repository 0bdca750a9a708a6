from functools import cache
from typing import Any, cast, get_args

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import get_language
from django.utils.translation.trans_real import DjangoTranslation
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_POST
from django.views.i18n import JSONCatalog
from django_htmx.http import HttpResponseClientRefresh

from annotator.accounts.models import SignedInRequest
from annotator.jobs.models import Job
from annotator.jobs.operations import active_jobs
from annotator.labelling import flags, handout
from annotator.labelling.answers import recent_sentences
from annotator.labelling.mentions import commonest_phrases
from annotator.labelling.models import Sentence
from annotator.labelling.queries import published_sentences
from annotator.labelling.schemas import describe
from annotator.pages import changed, errors_as_messages
from annotator.projects import api as projects_api
from annotator.projects.access import get_project
from annotator.projects.labels import Labels
from annotator.projects.models import Project
from annotator.review.forms import read_search
from annotator.review.queues import Queue, describe_queue, next_to_review
from tagger.errors import TaggerError

_HELD_SENTENCES = 6
_HISTORY = 30


@never_cache
@ensure_csrf_cookie
def editor(request: SignedInRequest, slug: str) -> HttpResponse:
    """The page carries its first sentences, so that it is ready for keys as it opens."""
    user = request.user
    project = get_project(user, slug)
    importing = active_jobs(project).filter(kind=Job.Kind.IMPORT).exists
    if "HX-Request" in request.headers:  # from the page that waits for an import
        return HttpResponse(status=204) if importing() else HttpResponseClientRefresh()
    described = projects_api.describe(project)
    if not described.labels or not described.sentences:
        context: dict[str, Any] = {
            "project": project,
            "has_sentences": described.sentences > 0,
            "importing": importing(),
        }
        return render(request, "labelling/not_ready.html", context)
    history: list[Sentence] = []
    if (queue := request.GET.get("queue")) in get_args(Queue):
        mode, wanted = "review", cast(Queue, queue)
        try:
            found = next_to_review(
                user, project, wanted, _HELD_SENTENCES, read_search(request.GET), None
            )
        except TaggerError as error:
            messages.error(request, str(error))
            return redirect("browse", slug)
        handed = describe_queue(user, project, found, wanted)
    else:
        mode, upcoming = _first_sentences(request, project)
        earlier = [] if mode == "revisit" else recent_sentences(user, project, _HISTORY)
        history = [sentence for sentence in earlier if sentence not in upcoming]
        handed = describe(user, project, [*history, *upcoming])
    sentences = handed.model_dump()["sentences"]
    start = {
        "userId": user.pk,
        # Browser storage is shared by every installation that has been served at this address.
        "storagePrefix": f"spanloop:{project.created_at.timestamp()}:{user.pk}:",
        "held": _HELD_SENTENCES,
        "mode": mode,
        "queue": request.GET.urlencode() if mode == "review" else "",
        "mayManage": project.viewer_manages,
        "project": described.dict(),
        "history": sentences[: len(history)],
        "upcoming": sentences[len(history) :],
    }
    context = {
        "project": project,
        "start": start,
        "queue": queue if mode == "review" else "",
        "catalogue": _catalogue(get_language()),
        "modules": _modules(),
        "guide": dict.fromkeys(Labels(project).all),
        "longest_comment": flags.MAX_COMMENT_LENGTH,
    }
    return render(request, "labelling/editor.html", context)


def _first_sentences(request: SignedInRequest, project: Project) -> tuple[str, list[Sentence]]:
    user, wanted = request.user, request.GET.get("sentence", "")[:18]
    if "revisit" in request.GET:
        return "revisit", handout.next_to_revisit(user, project, _HELD_SENTENCES)
    chosen = published_sentences(project).filter(pk=wanted).first() if wanted.isdecimal() else None
    if chosen is None:
        return "queue", handout.next_sentences(user, project, _HELD_SENTENCES)
    opened = []
    with errors_as_messages(request):
        opened.append(handout.open_sentence(user, chosen))
    return "document", opened + handout.next_sentences(user, project, _HELD_SENTENCES, chosen)


def guide(request: SignedInRequest, slug: str) -> HttpResponse:
    project = get_project(request.user, slug)
    context = {"project": project, "guide": commonest_phrases(project, Labels(project))}
    return render(request, "labelling/guide.html", context)


@require_POST
def resolve_flag(request: SignedInRequest, slug: str, flag_id: int) -> HttpResponse:
    flag = get_object_or_404(get_project(request.user, slug).flags, pk=flag_id)
    flags.resolve_flag(request.user, flag)
    return changed()


@cache
def _catalogue(language: str) -> dict[str, str | list[str]]:
    """The editor's translations go inside its page, which saves a request."""
    view = JSONCatalog()
    view.translation = DjangoTranslation(language, domain="djangojs")
    return view.get_catalog()


@cache
def _modules() -> list[str]:
    """Listed in the page, so that the browser fetches them all at once."""
    static = settings.STATICFILES_DIRS[0]
    scripts = static.glob("editor/**/*.js")
    return sorted(p.relative_to(static).as_posix() for p in scripts if p.name != "types.js")
