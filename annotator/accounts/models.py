from django.contrib.auth.models import AbstractUser
from django.db import models
from django.http import HttpRequest


class User(AbstractUser):
    """An admin is a superuser, and may do everything in every project."""


class ApiToken(models.Model):
    user = models.ForeignKey(User, models.CASCADE)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)


class SignedInRequest(HttpRequest):
    """The type of a request that has passed the sign-in middleware or the API's authentication."""

    user: User
