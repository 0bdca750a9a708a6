from typing import Any

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotator.accounts.models import SignedInRequest
from annotator.dictionaries import operations
from annotator.dictionaries.forms import DictionaryForm, UploadForm
from annotator.dictionaries.models import Dictionary
from annotator.pages import attachment, errors_shown_on, marked_pieces, submitted
from annotator.projects.access import get_project
from annotator.projects.labels import Labels
from annotator.projects.models import Project, Role
from tagger.errors import TaggerError
from tagger.messages import Plural

_MOST_EDITED = 5000


def dictionary_list(request: SignedInRequest, slug: str) -> HttpResponse:
    project = get_project(request.user, slug, Role.MANAGER)
    labels = Labels(project)
    form = UploadForm(labels, submitted(request), request.FILES or None)
    if form.is_valid():
        with errors_shown_on(form):
            made = operations.upload_dictionaries(request.user, project, **form.cleaned_data)
            size = sum(one.size for one in made)
            messages.success(
                request, str(Plural("{count} line is in use.", "{count} lines are in use.", size))
            )
            return (
                redirect("dictionary", slug, made[0].pk)
                if len(made) == 1
                else redirect("dictionaries", slug)
            )
    rows = project.dictionaries.defer("lines").order_by("name", "pk")
    listed = [(one, labels.current(one.label_id)) for one in rows]
    context = {"project": project, "form": form, "dictionaries": listed, "labels": labels.all}
    return render(request, "dictionaries/list.html", context)


def edit(request: SignedInRequest, slug: str, dictionary_id: int | None = None) -> HttpResponse:
    """htmx sends the form as it is typed, and gets its matches."""
    project = get_project(request.user, slug, Role.MANAGER)
    labels, dictionary = Labels(project), _get(project, dictionary_id)
    label = labels.name_of(dictionary.label_id) if dictionary.pk else None
    form = DictionaryForm(labels, submitted(request), initial=vars(dictionary) | {"label": label})
    if dictionary.size > _MOST_EDITED:
        del form.fields["lines"]
    context = {"project": project, "dictionary": dictionary, "form": form}
    is_valid, given = form.is_valid(), getattr(form, "cleaned_data", {})
    lines = given.get("lines", dictionary.lines).split("\n")
    if "HX-Request" in request.headers:
        found = _tried(request, project, given["label"], lines) if is_valid else {}
        return render(request, "dictionaries/trial.html", context | found)
    if is_valid:
        with errors_shown_on(form):
            dictionary.version = given["version"] or 0
            operations.save_dictionary(
                request.user, dictionary, given["name"], given["label"], lines
            )
            messages.success(request, _("The dictionary is saved, and suggests from now on."))
            return redirect("dictionaries", slug)
    return render(request, "dictionaries/edit.html", context)


def _tried(
    request: SignedInRequest, project: Project, label: str, lines: list[str]
) -> dict[str, Any]:
    if not any(map(str.strip, lines)):
        return {}
    try:
        trial = operations.preview(request.user, project, label, lines)
    except TaggerError as error:
        return {"problem": str(error)}
    by_name = Labels(project).by_name
    return {
        "trial": trial,
        "examples": [marked_pieces(e.text, e.spans, by_name) for e in trial.examples],
    }


def download(request: SignedInRequest, slug: str, dictionary_id: int) -> HttpResponseBase:
    dictionary = _get(get_project(request.user, slug, Role.MANAGER), dictionary_id)
    return attachment(f"{dictionary.name}.txt", [f"{dictionary.lines}\n".encode()])


@require_POST
def delete(request: SignedInRequest, slug: str, dictionary_id: int) -> HttpResponse:
    project = get_project(request.user, slug, Role.MANAGER)
    operations.delete_dictionary(request.user, _get(project, dictionary_id))
    return redirect("dictionaries", slug)


def _get(project: Project, pk: int | None) -> Dictionary:
    return (
        Dictionary(project=project)
        if pk is None
        else get_object_or_404(project.dictionaries, pk=pk)
    )
