"""The Data page, with its imports and its export."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from django_htmx.http import trigger_client_event

from annotator.accounts.models import SignedInRequest
from annotator.exchange.export_form import ExportForm
from annotator.exchange.exporting import Export
from annotator.exchange.operations import ImportFile
from annotator.exchange.reports import name_of, reports_of
from annotator.exchange.undoing import undo_import
from annotator.exchange.uploads import files_of
from annotator.jobs.models import Job
from annotator.labelling.queries import tally
from annotator.pages import attachment, errors_as_messages, render_live
from annotator.projects.access import get_project
from annotator.projects.models import Role
from tagger.errors import TaggerError
from tagger.formats.entity_list import csv_lines

_JOBS_A_PAGE = 10
_REJECTIONS_A_PAGE = 100


def data(request: SignedInRequest, slug: str) -> HttpResponse:
    project = get_project(request.user, slug, Role.MANAGER)
    jobs = (
        project.jobs.filter(kind=Job.Kind.IMPORT)
        .select_related("report", "requested_by")
        .order_by("-pk")
    )
    page = Paginator(jobs.defer("report__digests"), _JOBS_A_PAGE).get_page(request.GET.get("page"))
    context: dict[str, Any] = {
        "project": project,
        "page": page,
        "jobs": [
            (job, name_of([ImportFile(**one) for one in job.parameters["files"]])) for job in page
        ],
        "is_ready": (counts := tally(project)).sentences > counts.done,
        "undoing": project.jobs.filter(kind=Job.Kind.UNDO, finished_at=None).first(),
        "waiting": [
            (upload, name_of(files_of(upload))) for upload in project.uploads.order_by("-pk")
        ],
    }
    response = render_live(request, "exchange/data.html", "exchange/imports.html", context)
    # The export's counts change when a job ends, and not while it makes progress.
    is_idle = not project.jobs.filter(queue="files", finished_at=None).exists()
    return trigger_client_event(response, "imported") if is_idle and response.content else response


def export_choices(request: SignedInRequest, slug: str) -> HttpResponse:
    """The export's form, with what those choices would give."""
    project = get_project(request.user, slug, Role.MANAGER)
    has_splits = project.imports.filter(published=True, split__in=["dev", "test"]).exists()
    chosen = {"format": "conll", "dev": "10", "test": "10"} | request.GET.dict()
    if has_splits and "saw_splits" not in chosen:
        chosen["splits"] = "on"
    context = {"project": project, "tally": tally(project), "has_splits": has_splits}
    try:
        form = ExportForm(project, chosen)
        context |= {"form": form, "fields": list(form)}
        export = Export(request.user, project, form.request())
        context |= {"summary": export.describe(), "count": export.count}
    except TaggerError as error:
        context["problem"] = error
    return render(request, "exchange/export.html", context)


def export(request: SignedInRequest, slug: str) -> HttpResponseBase:
    project = get_project(request.user, slug, Role.MANAGER)
    with errors_as_messages(request):
        wanted = ExportForm(project, request.GET).request()
        return attachment(*Export(request.user, project, wanted).download())
    return redirect("data", slug)


def import_report(request: SignedInRequest, slug: str, job_id: int) -> HttpResponseBase:
    project = get_project(request.user, slug, Role.MANAGER)
    report = get_object_or_404(reports_of(project), pk=job_id)
    rejections = report.rejections.all()
    if "csv" in request.GET:
        rows = [(one.file, one.line or "", one.reason) for one in rejections]
        lines = csv_lines([(_("File"), _("Line"), _("Reason")), *rows])
        return attachment(f"{slug}-rejected.csv", map(str.encode, lines))
    page = Paginator(rejections, _REJECTIONS_A_PAGE).get_page(request.GET.get("page"))
    return render(
        request, "exchange/report.html", {"project": project, "report": report, "page": page}
    )


@require_POST
def undo(request: SignedInRequest, slug: str, job_id: int) -> HttpResponse:
    undo_import(request.user, get_project(request.user, slug), job_id)
    messages.success(request, _("The import is undone. Sentences that people have worked on stay."))
    return redirect("data", slug)
