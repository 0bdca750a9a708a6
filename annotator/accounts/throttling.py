"""Slowing down those who guess passwords, without letting them lock the owner out."""

from datetime import timedelta

from django.conf import settings
from django.contrib.auth.forms import AuthenticationForm
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponseBase
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from annotator.accounts.models import SignInAttempt

_REMEMBERED_FOR = timedelta(minutes=15)
_AT_ONE_NAME_FROM_ONE_SOURCE, _AT_ONE_NAME, _FROM_ONE_SOURCE = 10, 50, 100
_COOKIE, _COOKIE_SECONDS = "spanloop_known", 365 * 24 * 3600


class ThrottledSignIn(AuthenticationForm):
    """A browser in which the person has signed in before is held only to its own failures."""

    def clean(self) -> dict[str, object]:
        assert self.request is not None
        name = _hashed(self.cleaned_data.get("username", ""))
        is_known = self.request.get_signed_cookie(_COOKIE, None, max_age=_COOKIE_SECONDS) == name
        source = "a known browser" if is_known else self.request.META.get("REMOTE_ADDR", "")[:100]
        attempts = SignInAttempt.objects.all()
        attempts.filter(created_at__lt=timezone.now() - _REMEMBERED_FOR).delete()
        # Recorded first, so that guesses that come all at once count too.
        attempt = attempts.create(name=name, source=source)
        own = attempts.filter(name=name, source=source)
        is_suspect = not is_known and (
            attempts.filter(name=name).count() > _AT_ONE_NAME
            or attempts.filter(source=source).count() > _FROM_ONE_SOURCE
        )
        if is_suspect or own.count() > _AT_ONE_NAME_FROM_ONE_SOURCE:
            attempt.delete()
            raise ValidationError(_("Too many sign-ins have failed. Try again in 15 minutes."))
        cleaned = super().clean()
        (own if self.user_cache else attempts.filter(pk=attempt.pk)).delete()
        return cleaned


def remember_browser(request: HttpRequest, response: HttpResponseBase) -> None:
    response.set_signed_cookie(
        _COOKIE,
        _hashed(request.user.get_username()),
        max_age=_COOKIE_SECONDS,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )


def _hashed(name: str) -> str:
    return salted_hmac("sign-in", name, algorithm="sha256").hexdigest()
