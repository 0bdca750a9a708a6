"""Signing in through an OpenID Connect provider. It needs the `oidc` extra."""

import logging
from collections.abc import Callable, Mapping
from functools import cache, wraps
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.text import slugify
from django.utils.translation import gettext as _

from annotator.accounts.models import User
from annotator.accounts.operations import add_user, digest_of_secret
from tagger.errors import TaggerError

logger = logging.getLogger(__name__)


@cache
def _provider(issuer: str, client_id: str, secret: str) -> Any:
    from authlib.integrations.django_client import OAuth

    return OAuth().register(
        "provider",
        client_id=client_id,
        client_secret=secret,
        server_metadata_url=f"{issuer}/.well-known/openid-configuration",
        client_kwargs={
            "scope": "openid profile email",
            "code_challenge_method": "S256",
            "default_timeout": 10,
        },
    )


def _with_provider(
    view: Callable[[HttpRequest, Any], HttpResponse],
) -> Callable[[HttpRequest], HttpResponse]:
    @login_not_required
    @wraps(view)
    def step(request: HttpRequest) -> HttpResponse:
        if not settings.OIDC_ISSUER:
            raise Http404
        try:
            client = settings.OIDC_CLIENT_ID, settings.OIDC_CLIENT_SECRET
            return view(request, _provider(settings.OIDC_ISSUER, *client))
        except TaggerError as error:
            messages.error(request, str(error))
        except Exception as error:  # the network, the provider and its token fail in many ways
            logger.warning("Single sign-on failed: %r", error)
            messages.error(request, _("Single sign-on failed. The server's log says why."))
        return redirect("login")

    return step


@_with_provider
def begin(request: HttpRequest, provider: Any) -> HttpResponse:
    wanted = request.GET.get("next")
    request.session["next"] = url_has_allowed_host_and_scheme(wanted, None) and wanted
    back = request.build_absolute_uri(reverse("oidc_return"))
    response: HttpResponse = provider.authorize_redirect(request, back)
    return response


@_with_provider
def finish(request: HttpRequest, provider: Any) -> HttpResponse:
    claims, wanted = provider.authorize_access_token(request)["userinfo"], request.session["next"]
    user = _person_of(claims)
    if not user.is_active:
        raise TaggerError("This account has been deactivated.")
    login(request, user)
    return HttpResponse(status=302, headers={"Location": wanted or reverse("projects")})


def _person_of(claims: Mapping[str, Any]) -> User:
    """A name proves nothing, so a newcomer never gets an account that exists."""
    identity = digest_of_secret(f"{claims['iss']} {claims['sub']}")
    if user := User.objects.filter(identity=identity).first():
        return user
    given = claims.get("preferred_username") or claims.get("email") or claims.get("name") or ""
    name = slugify(str(given).partition("@")[0], allow_unicode=True)[:100] or "person"
    is_taken = User.objects.filter(username__iexact=name).exists()
    return add_user(None, f"{name}-{identity[:6]}" if is_taken else name, None, identity=identity)
