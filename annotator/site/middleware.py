"""The content security policy, and TLS for all but localhost, where nothing crosses a network."""

from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase, HttpResponsePermanentRedirect
from django.http.request import split_domain_port

_POLICY = (
    "default-src 'self'; img-src 'self' data:; object-src 'none'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)

Handler = Callable[[HttpRequest], HttpResponseBase]


def guard(handle: Handler) -> Handler:
    def guarded(request: HttpRequest) -> HttpResponseBase:
        host, is_plain = request.get_host(), not request.is_secure()
        is_local = split_domain_port(host)[0] in settings.LOCAL_HOSTS
        if settings.SECURE_SSL_REDIRECT and is_plain and not is_local:
            return HttpResponsePermanentRedirect(f"https://{host}{request.get_full_path()}")
        response = handle(request)
        response.headers["Content-Security-Policy"] = _POLICY
        for cookie in response.cookies.values() if is_plain else ():
            cookie["secure"] = False
        return response

    return guarded
