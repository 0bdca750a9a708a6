from django.contrib.auth.models import AbstractUser
from django.db import models
from django.http import HttpRequest


class User(AbstractUser):
    """An admin is a superuser, and may do everything in every project."""

    # A hash of the OpenID Connect issuer and subject that may sign in as this person.
    identity = models.CharField(max_length=64, null=True, blank=True, unique=True)


class ApiToken(models.Model):
    user = models.ForeignKey(User, models.CASCADE)
    digest = models.CharField(max_length=64, unique=True)
    name = models.CharField(max_length=100, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)


class SignInAttempt(models.Model):
    """One that has failed, or is being checked. Names are hashed: some are mistyped passwords."""

    name = models.CharField(max_length=64)
    source = models.CharField(max_length=100)
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)


class SignedInRequest(HttpRequest):
    """The type of a request that has passed the sign-in middleware or the API's authentication."""

    user: User
