"""Adding people, and telling who holds a token."""

import hashlib
import secrets

from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.utils.crypto import constant_time_compare, salted_hmac

from annotator.accounts.models import ApiToken, User
from tagger.errors import TaggerError, quoted
from tagger.messages import Message

Actor = User | None
"""Who asks for a change. None is the command line, whose user holds the database anyway."""


def require_admin(actor: Actor) -> None:
    if actor is not None and not actor.is_superuser:
        raise PermissionDenied(Message("Only an admin may do this."))


def add_user(actor: Actor, name: str, password: str | None, *, admin: bool = False) -> User:
    """Without a password, the user can call the API but cannot sign in."""
    require_admin(actor)
    user = User(username=name, is_superuser=admin)
    user.set_password(password)
    try:
        if password is not None:
            validate_password(password)
        user.full_clean()
    except ValidationError as error:
        reasons = " ".join(error.messages)
        raise TaggerError(reasons) from None
    user.save()
    return user


def user_named(name: str) -> User:
    user = User.objects.filter(username=name).first()
    if user is None:
        raise TaggerError(
            "There is no user {name}. Add one with `spanloop user add`.", name=quoted(name)
        )
    return user


def setup_code() -> str | None:
    """The secret in the link that creates the first admin. Once there is one, there is no link."""
    if User.objects.filter(is_superuser=True).exists():
        return None
    return salted_hmac("first admin", "", algorithm="sha256").hexdigest()[:32]


def is_setup_code(code: str) -> bool:
    expected = setup_code()
    return expected is not None and constant_time_compare(code, expected)


@transaction.atomic
def add_first_admin(code: str, name: str, password: str) -> User:
    if not is_setup_code(code):
        raise PermissionDenied("This link has been used.")
    return add_user(None, name, password, admin=True)


def issue_token(user: User) -> str:
    """Only the token's digest is kept, so this is the one time that it can be seen."""
    token = f"sl_{secrets.token_urlsafe(32)}"
    ApiToken.objects.create(user=user, digest=_digest(token))
    return token


def user_with_token(token: str) -> User | None:
    return User.objects.filter(apitoken__digest=_digest(token), is_active=True).first()


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
