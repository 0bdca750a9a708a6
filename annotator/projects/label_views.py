"""The pages of a project's labels and guidelines."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotator.accounts.models import SignedInRequest
from annotator.labelling.mentions import entity_counts
from annotator.pages import errors_as_messages, errors_shown_on, submitted
from annotator.projects import label_changes
from annotator.projects.access import get_project
from annotator.projects.forms import GuidelinesForm, LabelForm, MergeForm
from annotator.projects.labels import Labels
from annotator.projects.models import Label, Role
from annotator.projects.operations import set_guidelines
from tagger.formats.options import split_names


def label_list(request: SignedInRequest, slug: str) -> HttpResponse:
    project = get_project(request.user, slug, Role.MANAGER)
    form = GuidelinesForm(submitted(request), initial={"guidelines": project.guidelines})
    if form.is_valid():
        set_guidelines(request.user, project, form.cleaned_data["guidelines"])
        messages.success(request, _("The guidelines are saved."))
        return redirect("labels", slug)
    labels = Labels(project)
    counts = entity_counts(project, labels)
    context = {
        "project": project,
        "form": form,
        "labels": [(label, counts[label]) for label in labels.all],
        "retired": [(label, counts[label], labels.current(label.pk)) for label in labels.retired],
    }
    return render(request, "projects/labels.html", context)


@require_POST
def add_labels(request: SignedInRequest, slug: str) -> HttpResponse:
    project = get_project(request.user, slug)
    with errors_as_messages(request):
        names = split_names(request.POST.get("names", ""))
        added = label_changes.add_labels(request.user, project, names)
        if request.POST.get("then") == "editor":
            return redirect("editor", slug)
        report = _("New labels: {labels}.") if added else _("No label was new.")
        messages.success(request, report.format(labels=", ".join(added)))
    return redirect("labels", slug)


def edit_label(request: SignedInRequest, slug: str, label_id: int) -> HttpResponse:
    label = _get_label(request, slug, label_id)
    labels = Labels(label.project)
    if label not in labels.all:
        return redirect("labels", slug)
    form = LabelForm(submitted(request), initial=vars(label))
    if form.is_valid():
        with errors_shown_on(form):
            label_changes.change_label(request.user, label, **form.cleaned_data)
            messages.success(request, _("The label is saved."))
            return redirect("labels", slug)
    context = {
        "project": label.project,
        "label": label,
        "form": form,
        "merge_form": MergeForm(label),
        "entities": entity_counts(label.project, labels)[label],
    }
    return render(request, "projects/label.html", context)


@require_POST
def merge_label(request: SignedInRequest, slug: str, label_id: int) -> HttpResponse:
    label = _get_label(request, slug, label_id)
    form = MergeForm(label, request.POST)
    if not form.is_valid():
        messages.error(request, _("Choose the label to merge it into."))
        return redirect("label", slug, label_id)
    with errors_as_messages(request):
        into = form.cleaned_data["into"]
        label_changes.retire_label(request.user, label, into)
        messages.success(
            request, _("{label} is merged into {other}.").format(label=label, other=into)
        )
    return redirect("labels", slug)


@require_POST
def delete_label(request: SignedInRequest, slug: str, label_id: int) -> HttpResponse:
    label = _get_label(request, slug, label_id)
    with errors_as_messages(request):
        label_changes.retire_label(request.user, label)
        messages.success(request, _("{label} is deleted.").format(label=label))
    return redirect("labels", slug)


@require_POST
def restore_label(request: SignedInRequest, slug: str, label_id: int) -> HttpResponse:
    label = _get_label(request, slug, label_id)
    with errors_as_messages(request):
        label_changes.restore_label(request.user, label)
        messages.success(request, _("{label} is back, with its spans.").format(label=label))
    return redirect("labels", slug)


def _get_label(request: SignedInRequest, slug: str, label_id: int) -> Label:
    return get_object_or_404(get_project(request.user, slug, Role.MANAGER).labels, pk=label_id)
