"""The pages that choose what a project's models are: a recipe, and a model to start from."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotator.accounts.models import SignedInRequest
from annotator.jobs.models import Job
from annotator.jobs.operations import active_jobs, last_finished
from annotator.pages import errors_as_messages, errors_shown_on, render_live, submitted
from annotator.projects.access import get_project
from annotator.projects.models import Project, Role
from annotator.projects.operations import choose_recipe
from annotator.training import report, starts
from annotator.training.forms import CompareForm
from annotator.training.operations import start_comparison
from tagger.errors import TaggerError
from tagger.models.recipes import COMPARED, recipe_named
from tagger.scoring.comparison import plots


def compare(request: SignedInRequest, slug: str) -> HttpResponse:
    project = get_project(request.user, slug, Role.MANAGER)
    job = _latest(project, Job.Kind.COMPARE)
    ticked = job.parameters["recipes"] if job else COMPARED
    form = CompareForm(submitted(request), initial={"recipes": ticked})
    if form.is_valid():
        with errors_shown_on(form):
            start_comparison(request.user, project, form.cleaned_data["recipes"])
            return redirect("compare", slug)
    comparison, outcomes = report.last_comparison(project)
    context = {
        "project": project,
        "form": form,
        "job": job,
        "comparison": comparison,
        "outcomes": outcomes,
        "plots": plots(outcomes, in_page=True),
    }
    return render_live(request, "training/compare.html", "training/comparison.html", context)


@require_POST
def use_recipe(request: SignedInRequest, slug: str) -> HttpResponse:
    project, name = get_project(request.user, slug, Role.MANAGER), request.POST.get("recipe", "")
    with errors_as_messages(request):
        choose_recipe(request.user, project, name)
        messages.success(request, _("The project's models are now {name}.").format(name=name))
    return redirect("compare", slug)


def start(request: SignedInRequest, slug: str) -> HttpResponse:
    user, project = request.user, get_project(request.user, slug, Role.MANAGER)
    if request.method == "POST":
        with errors_as_messages(request):
            if "model" in request.FILES:
                starts.start_from_upload(user, project, request.FILES.getlist("model")[0])
            elif source := request.POST.get("project"):
                starts.start_from_project(user, project, get_project(user, source))
            elif "nothing" in request.POST:
                starts.start_from_nothing(user, project)
            else:
                raise TaggerError("Choose a project, or a model's zip.")
        return redirect("start_model", slug)
    first = project.start_model
    context = {
        "project": project,
        "job": _latest(project, Job.Kind.START),
        "in_use": first and first.made_by.is_like(recipe_named(project.recipe)),
        "sources": starts.source_projects(user, project).select_related("live_model"),
    }
    return render_live(request, "training/start.html", "training/started.html", context)


def _latest(project: Project, kind: Job.Kind) -> Job | None:
    return active_jobs(project).filter(kind=kind).first() or last_finished(project, kind)
