"""How the API knows who is calling."""

from django.http import HttpRequest
from ninja.security import HttpBearer, SessionAuth

from annotator.accounts.models import User
from annotator.accounts.operations import user_with_token


class Token(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        user = user_with_token(token)
        if user is not None:
            request.user = user
        return user


class Session(SessionAuth):
    def __call__(self, request: HttpRequest) -> object:
        # Without this, the CSRF check would answer a bad or missing token with 403, not 401.
        if "Authorization" in request.headers or not request.user.is_authenticated:
            return None
        # The editor names its user: its unsent work must not be saved as the next to sign in.
        if request.headers.get("X-User") not in (None, str(request.user.pk)):
            return None
        return super().__call__(request)
