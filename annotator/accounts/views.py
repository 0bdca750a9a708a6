from django import forms
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotator.accounts import operations
from annotator.accounts.models import SignedInRequest, User
from annotator.pages import errors_shown_on, submitted
from annotator.projects.models import Project
from annotator.projects.operations import add_member


class NewUserForm(forms.Form):
    username = forms.CharField(
        max_length=150, widget=forms.TextInput({"autofocus": True, "autocomplete": "username"})
    )
    password = forms.CharField(
        strip=False,
        help_text="At least 8 characters.",
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )


class NewColleagueForm(NewUserForm):
    projects = forms.ModelMultipleChoiceField(
        Project.objects.order_by("name"),
        required=False,
        label="Annotator of",
        widget=forms.CheckboxSelectMultiple,
    )
    admin = forms.BooleanField(required=False, label="Admin: may do everything in every project")


@login_not_required
def sign_in(request: HttpRequest) -> HttpResponse:
    context = {"needs_setup": operations.setup_code() is not None}
    view = LoginView.as_view(template_name="accounts/sign_in.html", extra_context=context)
    return view(request)  # type: ignore[return-value]


@login_not_required
def setup(request: HttpRequest, code: str) -> HttpResponse:
    if not operations.is_setup_code(code):
        return redirect("projects")
    form = NewUserForm(submitted(request))
    if form.is_valid():
        with errors_shown_on(form):
            name, password = form.cleaned_data["username"], form.cleaned_data["password"]
            login(request, operations.add_first_admin(code, name, password))
            return redirect("projects")
    return render(request, "accounts/setup.html", {"form": form})


def people(request: SignedInRequest) -> HttpResponse:
    operations.require_admin(request.user)
    form = NewColleagueForm(submitted(request))
    if form.is_valid():
        with errors_shown_on(form):
            given = form.cleaned_data
            user = operations.add_user(
                request.user, given["username"], given["password"], admin=given["admin"]
            )
            for project in given["projects"]:
                add_member(request.user, project, user)
            messages.success(request, f"{user} can sign in now.")
            return redirect("people")
    users = User.objects.order_by("username").prefetch_related("memberships__project")
    return render(request, "accounts/people.html", {"form": form, "people": users})
