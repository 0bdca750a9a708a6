from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LoginView, PasswordResetConfirmView
from django.db.models import Prefetch
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST
from django.views.i18n import set_language

from annotator.accounts import operations
from annotator.accounts.models import SignedInRequest, User
from annotator.accounts.throttling import ThrottledSignIn, remember_browser
from annotator.pages import errors_as_messages, errors_shown_on, number_in, submitted
from annotator.projects.members import accept_invitation, add_member, find_invitation, set_active
from annotator.projects.models import Membership, Project


class NewUserForm(forms.Form):
    username = forms.CharField(
        label=_("Username"),
        max_length=150,
        widget=forms.TextInput({"autofocus": True, "autocomplete": "username"}),
    )
    password = forms.CharField(
        label=_("Password"),
        strip=False,
        help_text=_("At least 8 characters."),
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )


class NewColleagueForm(NewUserForm):
    projects = forms.ModelMultipleChoiceField(
        Project.objects.filter(deleted_at=None).order_by("name"),
        required=False,
        label=_("Annotator of"),
        widget=forms.CheckboxSelectMultiple,
    )
    admin = forms.BooleanField(required=False, label=_("Admin: may do everything in every project"))


class PasswordForm(forms.Form):
    old = forms.CharField(
        label=_("Present password"),
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "current-password", "autofocus": True}),
    )
    new = forms.CharField(
        label=_("New password"),
        strip=False,
        help_text=_("At least 8 characters."),
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )


class TokenForm(forms.Form):
    name = forms.CharField(label=_("What it is for"), max_length=100)


reset_password = PasswordResetConfirmView.as_view(
    template_name="accounts/reset.html", post_reset_login=True, success_url="/"
)


@login_not_required
def sign_in(request: HttpRequest) -> HttpResponseBase:
    context = {"needs_setup": bool(operations.setup_code()), "has_oidc": bool(settings.OIDC_ISSUER)}
    response = LoginView.as_view(
        template_name="accounts/sign_in.html", form_class=ThrottledSignIn, extra_context=context
    )(request)
    if request.user.is_authenticated:
        remember_browser(request, response)
    return response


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


@login_not_required
@require_POST
def set_appearance(request: HttpRequest) -> HttpResponse:
    """The language and the theme belong to the browser, so they hold on the sign-in page too."""
    response = set_language(request)
    if (theme := request.POST.get("theme")) in ("light", "dark", "system"):
        response.set_cookie("spanloop_theme", theme, settings.LANGUAGE_COOKIE_AGE, samesite="Lax")
    return response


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
            messages.success(request, _("{name} can sign in now.").format(name=user))
            return redirect("people")
    held = Membership.objects.filter(project__deleted_at=None).select_related("project")
    users = User.objects.order_by("username").prefetch_related(Prefetch("memberships", held))
    context = {"form": form, "people": users, "link": request.session.pop("link", None)}
    return render(request, "accounts/people.html", context)


@require_POST
def change_person(request: SignedInRequest, user_id: int) -> HttpResponse:
    operations.require_admin(request.user)
    user = get_object_or_404(User, pk=user_id)
    if "active" in request.POST:
        with errors_as_messages(request):
            set_active(request.user, user, request.POST["active"] == "yes")
    else:
        address = request.build_absolute_uri(operations.reset_path(request.user, user))
        request.session["link"] = {"name": user.username, "address": address}
    return redirect("people")


def password(request: SignedInRequest) -> HttpResponse:
    form = PasswordForm(submitted(request))
    if form.is_valid():
        with errors_shown_on(form):
            operations.change_password(request.user, **form.cleaned_data)
            update_session_auth_hash(request, request.user)
            messages.success(request, _("Your password is changed."))
            return redirect("projects")
    return render(request, "accounts/password.html", {"form": form})


@never_cache
def tokens(request: SignedInRequest) -> HttpResponse:
    if "revoke" in request.POST:
        operations.revoke_tokens(request.user, number_in(request.POST, "revoke"))
        return redirect("tokens")
    form, new = TokenForm(submitted(request)), None
    if form.is_valid():  # no redirect, since the token must not rest in the session
        form, new = TokenForm(), operations.issue_token(request.user, form.cleaned_data["name"])
    context = {"form": form, "new": new, "tokens": request.user.apitoken_set.order_by("-pk")}
    return render(request, "accounts/tokens.html", context)


@login_not_required
def join(request: HttpRequest, secret: str) -> HttpResponse:
    invitation, form = find_invitation(secret), NewUserForm(submitted(request))
    user = request.user if isinstance(request.user, User) else None
    if invitation and request.method == "POST" and (user or form.is_valid()):
        with errors_shown_on(form):
            who = user or (form.cleaned_data["username"], form.cleaned_data["password"])
            login(request, accept_invitation(invitation, who))
            return redirect("dashboard", invitation.project.slug)
    context = {"invitation": invitation, "form": form}
    return render(request, "accounts/join.html", context, status=200 if invitation else 404)
