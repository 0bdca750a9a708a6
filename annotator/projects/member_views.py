from django import forms
from django.contrib import messages
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from annotator.accounts.models import SignedInRequest
from annotator.accounts.operations import user_named
from annotator.labelling.models import Sentence
from annotator.pages import errors_as_messages
from annotator.projects import members
from annotator.projects.access import get_project
from annotator.projects.models import Project, Role


class SharingForm(forms.Form):
    percent = forms.IntegerField(
        label=_("Percent of sentences that several people label"), min_value=0, max_value=100
    )
    people = forms.IntegerField(
        label=_("…and how many people"), min_value=2, max_value=members.MOST_SHARERS
    )


class _MemberForm(forms.Form):
    name = forms.CharField(required=False)
    role = forms.TypedChoiceField(
        choices=Role.choices, coerce=lambda number: Role(int(number)), required=False
    )
    invitation = forms.IntegerField(required=False)


def member_list(request: SignedInRequest, slug: str) -> HttpResponse:
    project = get_project(request.user, slug, Role.MANAGER)
    if request.method == "POST":
        with errors_as_messages(request):
            _act(request, project)
        return redirect("members", slug)
    assigned = Sentence.objects.filter(project=project, assignee__isnull=False)
    counts = dict(assigned.values_list("assignee").annotate(count=Count("*")))
    rows = project.memberships.select_related("user").order_by("user__username")
    context = {
        "project": project,
        "members": [(row, counts.get(row.user_id)) for row in rows],
        "roles": Role.choices,
        "invitations": members.open_invitations().filter(project=project),
        "link": request.session.pop("invitation", None),
        "sharing": SharingForm(
            initial={"percent": project.shared_percent, "people": project.shared_by}
        ),
    }
    return render(request, "projects/members.html", context)


def _act(request: SignedInRequest, project: Project) -> None:
    user, form, sharing = request.user, _MemberForm(request.POST), SharingForm(request.POST)
    given = form.cleaned_data if form.is_valid() else {}
    role = given.get("role") or Role.ANNOTATOR
    match request.POST.get("action"):
        case "set" if given:
            members.add_member(user, project, user_named(given["name"]), role)
            messages.success(
                request, _("{name} is now: {role}.").format(name=given["name"], role=role.label)
            )
        case "remove" if given:
            members.remove_member(user, project, user_named(given["name"]))
            messages.success(
                request, _("{name} has left the project. Their work stays.").format(**given)
            )
        case "invite":
            path = reverse("join", args=[members.invite(user, project, role)])
            request.session["invitation"] = request.build_absolute_uri(path)
        case "revoke" if given:
            members.revoke_invitation(user, project, given["invitation"])
        case "share" if sharing.is_valid():
            members.set_sharing(user, project, **sharing.cleaned_data)
            messages.success(request, _("The settings are saved."))
