from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotator.accounts.models import SignedInRequest
from annotator.accounts.operations import require_admin
from annotator.exchange.uploads import keep_for_preview, store_uploads
from annotator.jobs.models import Job
from annotator.jobs.operations import last_finished
from annotator.labelling.effort import recent_effort
from annotator.labelling.flags import open_flags
from annotator.labelling.handout import sentences_to_revisit
from annotator.labelling.queries import state_counts, tally
from annotator.pages import errors_shown_on, render_live, submitted
from annotator.projects import deleting, demos, operations
from annotator.projects.access import get_project, visible_projects
from annotator.projects.forms import LANGUAGES, NewProjectForm, SettingsForm
from annotator.projects.labels import Labels
from annotator.projects.models import Role
from annotator.projects.status import status_of
from annotator.review.acceptance import acceptance
from annotator.review.comments import unread_comments
from annotator.training import report
from tagger.formats.options import split_names

_FLAGS_A_PAGE = 10


def project_list(request: SignedInRequest) -> HttpResponse:
    projects = list(visible_projects(request.user).order_by("-created_at"))
    opened = {project.slug for project in projects}
    context = {
        "projects": [(project, tally(project)) for project in projects],
        "demos": {slug: demo for slug, demo in demos.DEMOS.items() if slug not in opened},
        "deleted": [
            (project, project.deleted_at and project.deleted_at + deleting.KEPT_FOR)
            for project in (deleting.deleted_projects() if request.user.is_superuser else ())
        ],
    }
    return render(request, "projects/list.html", context)


def new_project(request: SignedInRequest) -> HttpResponse:
    require_admin(request.user)
    form = NewProjectForm(submitted(request), request.FILES or None)
    if form.is_valid():
        given = form.cleaned_data
        with errors_shown_on(form), store_uploads(given["uploads"]) as files, transaction.atomic():
            names = split_names(given["labels"])
            project = operations.create_project(
                request.user,
                given["name"],
                labels=names,
                language=given["language"],
                task=given["task"],
            )
            if files:
                return redirect(
                    "preview", project.slug, keep_for_preview(request.user, project, files).pk
                )
            return redirect("dashboard", project.slug)
    return render(request, "projects/new.html", {"form": form})


@require_POST
def open_demo(request: SignedInRequest, slug: str) -> HttpResponse:
    if slug not in demos.DEMOS:
        raise Http404
    return redirect("dashboard", demos.open_demo(request.user, slug).slug)


def dashboard(request: SignedInRequest, slug: str) -> HttpResponse:
    project = get_project(request.user, slug)
    status, labels = status_of(project), Labels(project)
    flags = open_flags(request.user, project)
    context = {
        "project": project,
        "may_manage": project.viewer_manages,
        "comments": unread_comments(request.user, project)[:_FLAGS_A_PAGE],
        "acceptance": acceptance(project) if project.viewer_reviews else None,
        "language": LANGUAGES.get(project.language, project.language),
        "status": status,
        "states": state_counts(project),
        "training": any(job.kind == Job.Kind.TRAIN for job in status.jobs),
        "last_training": last_finished(project, Job.Kind.TRAIN),
        "last_import": last_finished(project, Job.Kind.IMPORT),
        "label_scores": project.live_model and report.label_scores(project.live_model, labels),
        "effort": recent_effort(project, status.tally.sentences - status.tally.done),
        "to_revisit": sentences_to_revisit(request.user, project).count(),
        "flags": Paginator(flags, _FLAGS_A_PAGE).get_page(request.GET.get("page")),
        "curve": report.learning_curve(project),
    }
    return render_live(request, "projects/dashboard.html", "projects/overview.html", context)


def settings(request: SignedInRequest, slug: str) -> HttpResponse:
    project = get_project(request.user, slug, Role.MANAGER)
    form = SettingsForm(submitted(request), initial=SettingsForm.initial_for(project))
    if form.is_valid():
        with errors_shown_on(form):
            operations.change_settings(request.user, project, **form.cleaned_data)
            messages.success(request, _("The settings are saved."))
            return redirect("settings", slug)
    return render(request, "projects/settings.html", {"project": project, "form": form})


@require_POST
def delete_project(request: SignedInRequest, slug: str) -> HttpResponse:
    deleting.delete_project(request.user, get_project(request.user, slug))
    return redirect("projects")


@require_POST
def bring_back(request: SignedInRequest, project_id: int) -> HttpResponse:
    deleting.bring_back(request.user, project_id)
    return redirect("projects")
