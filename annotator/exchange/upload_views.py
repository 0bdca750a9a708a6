"""From dropped files, through their preview, to an import."""

from contextlib import suppress
from typing import Any

from django.contrib import messages
from django.core.files.uploadedfile import SimpleUploadedFile
from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect

from annotator.accounts.models import SignedInRequest
from annotator.exchange.forms import ReadingForm, UploadForm
from annotator.exchange.preview import Preview, preview_import
from annotator.exchange.reports import name_of
from annotator.exchange.uploads import (
    discard_upload,
    files_of,
    import_upload,
    keep_for_preview,
    store_uploads,
)
from annotator.pages import errors_as_messages, marked_pieces, number_in
from annotator.projects.access import get_project
from annotator.projects.label_changes import COLOURS, MAX_LABELS
from annotator.projects.labels import Labels
from annotator.projects.models import Label, Project, Role
from tagger.formats.catalogue import FORMATS

_FILES_SHOWN = 8
_REJECTIONS_SHOWN = 5
_CHARACTERS_SHOWN = 400


@require_POST
def upload(request: SignedInRequest, slug: str) -> HttpResponse:
    project, form = (
        get_project(request.user, slug, Role.MANAGER),
        UploadForm(request.POST, request.FILES),
    )
    form.is_valid()
    given = form.cleaned_data.get("uploads", [])
    if (pasted := form.cleaned_data.get("pasted", "")).strip():
        # A browser sends each line end as two characters, which were not in the text.
        content = pasted.replace("\r\n", "\n").encode("utf-8-sig")
        given.append(SimpleUploadedFile(_("Pasted text"), content))
    if not given:
        messages.error(request, _("Choose some files, or paste some text."))
        return redirect("data", slug)
    with errors_as_messages(request), store_uploads(given, request.POST.getlist("names")) as files:
        kept = keep_for_preview(request.user, project, files, number_in(request.POST, "upload"))
        address = reverse("preview", args=[slug, kept.pk])
        if request.get_preferred_type(["text/html", "application/json"]) == "application/json":
            return JsonResponse({"id": kept.pk, "address": address})
        return redirect(address)
    return redirect("data", slug)


def preview(request: SignedInRequest, slug: str, upload_id: int) -> HttpResponse:
    project = get_project(request.user, slug, Role.MANAGER)
    kept, form = project.uploads.filter(pk=upload_id).first(), ReadingForm(request.POST)
    if kept is None:  # it has been imported or discarded
        return (
            HttpResponseClientRedirect(reverse("data", args=[slug]))
            if "HX-Request" in request.headers
            else redirect("data", slug)
        )
    files = files_of(kept)
    if action := request.POST.get("action"):
        with suppress(Http404):  # the button was pressed twice
            if action == "import":
                import_upload(request.user, kept, form.request_for(files))
            else:
                discard_upload(request.user, kept)
        return redirect("data", slug)
    found = preview_import(request.user, project, form.request_for(files))
    facts = found.report.files
    is_plain = found.is_whole and not (found.labelled or found.report.labels)
    context = {
        "project": project,
        "name": name_of(files),
        "preview": found,
        "fields": form.fitted_to(facts, is_plain and form.data["mode"] == "gold"),
        "files": [
            (one, FORMATS.get(one.format), found.splits.get(one.name))
            for one in facts[:_FILES_SHOWN]
        ],
        "more_files": max(0, found.file_count - _FILES_SHOWN),
        "sentence_count": found.report.total - found.report.rejected,
        "rejections": found.report.rejections[:_REJECTIONS_SHOWN],
    }
    return render(request, "exchange/preview.html", context | _labelled(project, form, found))


def _labelled(project: Project, form: ReadingForm, found: Preview) -> dict[str, Any]:
    """The files' labels with what they become, and the first sentences under those names."""
    known = Labels(project).by_name
    by_case = {name.lower(): name for name in known}
    shown, rows = dict(known), []
    for name, count in sorted(found.report.labels.most_common(MAX_LABELS)):
        usual = name if name in known else by_case.get(name.lower(), name)
        target = " ".join(form.label_map.get(name, usual).split())
        label = shown.setdefault(target, Label(name=target, colour=len(shown) % COLOURS))
        if name not in form.label_map:
            shown[name] = label
        rows.append({"name": name, "count": count, "target": target})
    sentences = []
    for sentence in found.sentences:
        spans = [
            s for s in sentence.spans or sentence.suggestions or () if s.end <= _CHARACTERS_SHOWN
        ]
        text = sentence.text[:_CHARACTERS_SHOWN] + "…" * (len(sentence.text) > _CHARACTERS_SHOWN)
        sentences.append(marked_pieces(text, spans, shown))
    return {"labels": rows, "known": known, "sentences": sentences}
