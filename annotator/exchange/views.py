from django.http import Http404, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import redirect
from django.utils.http import content_disposition_header

from annotator.accounts.models import SignedInRequest
from annotator.exchange.exporting import describe_export, export_gold
from annotator.exchange.forms import UploadForm
from annotator.exchange.operations import ImportRequest, request_import, store_uploads
from annotator.jobs.models import Job
from annotator.labelling.queries import tally
from annotator.pages import errors_as_messages, errors_shown_on, render_live, submitted
from annotator.projects.access import get_project
from annotator.projects.models import Role
from tagger.formats.files import WRITERS


def data(request: SignedInRequest, slug: str) -> HttpResponse:
    project = get_project(request.user, slug, Role.MANAGER)
    initial = {"accept_new_labels": project.label_set is None}
    form = UploadForm(submitted(request), request.FILES or None, initial=initial)
    if form.is_valid():
        with errors_shown_on(form), store_uploads(form.cleaned_data["uploads"]) as files:
            wanted = ImportRequest.model_validate(form.cleaned_data | {"files": files})
            request_import(request.user, project, wanted)
            return redirect("data", slug)
    context = {
        "project": project,
        "form": form,
        "imports": list(project.jobs.filter(kind=Job.Kind.IMPORT).order_by("-pk")[:20]),
        "tally": tally(project),
        "export_note": describe_export(project),
    }
    return render_live(request, "exchange/data.html", "exchange/files.html", context)


def export(request: SignedInRequest, slug: str, format: str) -> HttpResponseBase:
    project = get_project(request.user, slug)
    if format not in WRITERS:
        raise Http404
    with errors_as_messages(request):
        return StreamingHttpResponse(
            export_gold(request.user, project, format),
            content_type="text/plain; charset=utf-8",
            headers={"Content-Disposition": content_disposition_header(True, f"{slug}.{format}")},
        )
    return redirect("data", slug)
