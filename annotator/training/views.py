from typing import Any, cast, get_args

from django.core.paginator import Paginator
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from annotator.accounts.models import SignedInRequest
from annotator.jobs.models import Job
from annotator.jobs.operations import active_jobs, last_finished
from annotator.pages import (
    changed,
    errors_as_messages,
    render_live,
)
from annotator.projects.access import get_project
from annotator.projects.labels import Labels
from annotator.projects.models import Project, Role
from annotator.training import downloads, operations, report
from annotator.training.forms import CautionForm, MistakesForm
from tagger.text.predictions import CAUTION_LEVELS

_LONG_JOBS = {"thorough": Job.Kind.TUNE, "final": Job.Kind.FINAL, "pile": Job.Kind.PILE}
_MODELS_A_PAGE = 25
_MISTAKES_A_PAGE = 30


def models(request: SignedInRequest, slug: str) -> HttpResponse:
    project = get_project(request.user, slug, Role.MANAGER)
    every = "all" in request.GET
    listed = project.trained_models.defer("mistakes").order_by("-version")
    pages = Paginator(listed if every else report.kept_models(project), _MODELS_A_PAGE)
    running = {job.kind: job for job in active_jobs(project)}
    context = {
        "project": project,
        "page": pages.get_page(request.GET.get("page")),
        "every": every,
        "pruned": listed.filter(folder="").count(),
        "jobs": {n: running.get(k) or last_finished(project, k) for n, k in _LONG_JOBS.items()},
        "final_model": report.kept_models(project).filter(final=True).first(),
        "tagged": downloads.last_tagging(project),
        **_caution_context(project),
    }
    return render_live(request, "training/models.html", "training/history.html", context)


def model(request: SignedInRequest, slug: str, version: int) -> HttpResponse:
    model = report.get_model(request.user, slug, version)
    labels, cell = Labels(model.project), MistakesForm(request.GET).cell()
    pages = Paginator(report.mistakes_in(model, cell), _MISTAKES_A_PAGE)
    page = pages.get_page(request.GET.get("page"))
    context = {
        "project": model.project,
        "model": model,
        "label_scores": report.label_scores(model, labels),
        "matrix": report.confusion_matrix(model, labels),
        "cell": cell,
        "cell_query": f"gold={cell[0] or ''}&found={cell[1] or ''}&" if cell else "",
        "page": page,
        "mistakes": report.excerpts(list(page), labels),
    }
    return render(request, "training/model.html", context)


@require_POST
def set_caution(request: SignedInRequest, slug: str) -> HttpResponse:
    project, form = get_project(request.user, slug, Role.MANAGER), CautionForm(request.POST)
    if form.is_valid():
        with errors_as_messages(request):
            operations.set_caution(request.user, project, form.cleaned_data["caution"])
        project.refresh_from_db()
    return render(request, "training/expected.html", _caution_context(project))


def _caution_context(project: Project) -> dict[str, Any]:
    live = project.live_model
    scored = live and live.f1 is not None
    expected = live.scores["by_caution"][str(project.caution)] if live and scored else None
    return {"expected": expected, "caution": project.caution, "levels": CAUTION_LEVELS}


@require_POST
def train(request: SignedInRequest, slug: str) -> HttpResponse:
    if (kind := request.POST.get("kind", "round")) not in get_args(operations.Training):
        raise Http404
    with errors_as_messages(request):
        project = get_project(request.user, slug)
        operations.start_training(request.user, project, cast(operations.Training, kind))
        return changed()
    return HttpResponseClientRefresh()


@require_POST
def cancel_training(request: SignedInRequest, slug: str) -> HttpResponse:
    operations.cancel_training(request.user, get_project(request.user, slug))
    return changed()


@require_POST
def cancel_job(request: SignedInRequest, slug: str, job_id: int) -> HttpResponse:
    operations.cancel_job(request.user, get_project(request.user, slug), job_id)
    return changed()


@require_POST
def make_live(request: SignedInRequest, slug: str, version: int) -> HttpResponse:
    model = report.get_model(request.user, slug, version)
    with errors_as_messages(request):
        operations.make_live(request.user, model, pinned="pinned" in request.POST)
    return HttpResponseClientRefresh()


@require_POST
def tag_pile(request: SignedInRequest, slug: str) -> HttpResponse:
    with errors_as_messages(request):
        operations.start_tagging_pile(request.user, get_project(request.user, slug))
        return changed()
    return HttpResponseClientRefresh()


def download_model(request: SignedInRequest, slug: str, version: int) -> HttpResponseBase:
    with errors_as_messages(request):
        return downloads.model_archive(request.user, report.get_model(request.user, slug, version))
    return redirect("models", slug)


def download_predictions(request: SignedInRequest, slug: str, format: str) -> HttpResponseBase:
    with errors_as_messages(request):
        return downloads.predictions_file(request.user, get_project(request.user, slug), format)
    return redirect("models", slug)
