"""Django's sessions and users, found by prepared queries, since every request asks."""

from datetime import datetime
from typing import Any

from django.contrib.auth.backends import ModelBackend
from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.utils import timezone

from annotator.accounts.models import User
from annotator.database.prepared import first_of, prepared


class SessionStore(db.SessionStore):
    def load(self) -> dict[str, Any]:
        key = self.session_key or ""
        data = first_of(_session_data(key, timezone.now())) if key.isalnum() else None
        if data is None:
            self._session_key = None  # so that a key which someone made up is never adopted
        return {} if data is None else self.decode(data)


class Backend(ModelBackend):
    def get_user(self, user_id: int) -> User | None:
        return first_of(_active_users(user_id))


@prepared
def _session_data(key: str, now: datetime) -> QuerySet[Session, str]:
    sessions = Session.objects.filter(session_key=key, expire_date__gt=now)
    return sessions.values_list("session_data", flat=True)


@prepared
def _active_users(pk: int) -> QuerySet[User]:
    return User.objects.filter(pk=pk, is_active=True)
