"""Adding people, and telling who holds a token."""

import hashlib
import secrets
from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib.auth.password_validation import validate_password
from django.contrib.auth.tokens import default_token_generator
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac
from django.utils.http import urlsafe_base64_encode

from annotator.accounts.models import ApiToken, User
from annotator.database.prepared import first_of, prepared
from tagger.errors import TaggerError, printable, quoted
from tagger.messages import Message

Actor = User | None
"""Who asks for a change. None is the command line, whose user holds the database anyway."""


def require_admin(actor: Actor) -> None:
    if actor is not None and not actor.is_superuser:
        raise PermissionDenied(Message("Only an admin may do this."))


def add_user(
    actor: Actor,
    name: str,
    password: str | None,
    *,
    admin: bool = False,
    identity: str | None = None,
) -> User:
    """Without a password, the user can call the API but cannot sign in."""
    require_admin(actor)
    user = User(username=name, is_superuser=admin, identity=identity)
    user.set_password(password)
    with _refusing():
        if password is not None:
            validate_password(password)
        user.full_clean()
    user.save()
    return user


def change_password(user: User, old: str, new: str) -> None:
    """It signs the person out everywhere."""
    if not user.check_password(old):
        raise TaggerError("That is not your present password.")
    with _refusing():
        validate_password(new)
    user.set_password(new)
    user.save(update_fields=["password"])


def reset_path(actor: Actor, user: User) -> str:
    """Where the person can choose a new password: once, and within three days."""
    require_admin(actor)
    person = urlsafe_base64_encode(str(user.pk).encode())
    return reverse("reset_password", args=[person, default_token_generator.make_token(user)])


def user_named(name: str) -> User:
    user = User.objects.filter(username=printable(name)).first()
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


def issue_token(user: User, name: str = "") -> str:
    """Only the token's digest is kept, so this is the one time that it can be seen."""
    token = f"sl_{secrets.token_urlsafe(32)}"
    ApiToken.objects.create(user=user, name=name, digest=digest_of_secret(token))
    return token


def revoke_tokens(user: User, token_id: int | None = None) -> int:
    """One of the person's tokens, or all of them."""
    tokens = user.apitoken_set.all()
    return (tokens if token_id is None else tokens.filter(pk=token_id)).delete()[0]


def user_with_token(token: str) -> User | None:
    return first_of(_token_holders(digest_of_secret(token)))


@prepared
def _token_holders(digest: str) -> QuerySet[User]:
    return User.objects.filter(apitoken__digest=digest, is_active=True)


def digest_of_secret(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


@contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        reasons = " ".join(error.messages)
        raise TaggerError(reasons) from None
