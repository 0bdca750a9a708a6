"""Who is in a project, and the links that let people in."""

import secrets
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404
from django.utils import timezone

from annotator.accounts.models import User
from annotator.accounts.operations import Actor, add_user, digest_of_secret, require_admin
from annotator.labelling.gold import people_wanted, refresh_gold
from annotator.labelling.models import Reservation, Sentence
from annotator.labelling.queries import sentences_in
from annotator.projects.access import lock_project, require_role
from annotator.projects.labels import Labels
from annotator.projects.models import Invitation, Project, Role
from annotator.training.operations import request_training
from tagger.errors import TaggerError

MOST_SHARERS = 10

_INVITED_FOR = timedelta(days=7)


def add_member(actor: Actor, project: Project, user: User, role: Role = Role.ANNOTATOR) -> None:
    """Or change their role."""
    require_role(actor, project, Role.MANAGER)
    _refuse_own(actor, user)
    project.memberships.update_or_create(user=user, defaults={"role": role})
    if role < Role.MANAGER:
        project.invitations.filter(made_by=user).delete()
    if role < Role.REVIEWER:
        project.reservations.filter(user=user, for_review=True).delete()


@transaction.atomic
def remove_member(actor: Actor, project: Project, user: User) -> None:
    """Their work stays, and what they held goes to others."""
    require_role(actor, project, Role.MANAGER)
    _refuse_own(actor, user)
    project.memberships.filter(user=user).delete()
    _release(user, Project.objects.filter(pk=project.pk))


@transaction.atomic
def set_active(actor: Actor, user: User, active: bool) -> None:
    """Someone who is not active can neither sign in nor use a token. Their work stays."""
    require_admin(actor)
    if user == actor:
        raise TaggerError("Ask another admin to deactivate you.")
    User.objects.filter(pk=user.pk).update(is_active=active)
    if not active:
        _release(user, Project.objects.all())


@transaction.atomic
def set_sharing(actor: Actor, project: Project, percent: int, people: int) -> None:
    """Sentences that wait for more answers than are now wanted wait no longer."""
    require_role(actor, project, Role.MANAGER)
    project = lock_project(project)
    project.shared_percent, project.shared_by = percent, people
    project.save(update_fields=["shared_percent", "shared_by"])
    labels = Labels(project)
    for sentence in sentences_in(project, Sentence.State.SHARED):
        if (wanted := people_wanted(project, sentence)) < (sentence.wanted or 1):
            sentence.wanted = wanted
            if refresh_gold(sentence, sentence.history(), labels):
                request_training(project)


def _refuse_own(actor: Actor, user: User) -> None:
    if actor == user and not user.is_superuser:
        raise TaggerError("Ask another manager to change your own role.")


def _release(user: User, projects: QuerySet[Project]) -> None:
    Reservation.objects.filter(user=user, project__in=projects).delete()
    Sentence.objects.filter(assignee=user, project__in=projects).update(assignee=None)
    Invitation.objects.filter(made_by=user, project__in=projects).delete()


def invite(actor: Actor, project: Project, role: Role) -> str:
    """The link's secret, which can be seen only this once."""
    require_role(actor, project, Role.MANAGER)
    secret, expiry = secrets.token_urlsafe(24), timezone.now() + _INVITED_FOR
    project.invitations.create(
        role=role, digest=digest_of_secret(secret), made_by=actor, expires_at=expiry
    )
    return secret


def open_invitations() -> QuerySet[Invitation]:
    return Invitation.objects.filter(expires_at__gt=timezone.now()).order_by("pk")


def revoke_invitation(actor: Actor, project: Project, invitation_id: int) -> None:
    require_role(actor, project, Role.MANAGER)
    project.invitations.filter(pk=invitation_id).delete()


def find_invitation(secret: str) -> Invitation | None:
    return (
        open_invitations().filter(digest=digest_of_secret(secret), project__deleted_at=None).first()
    )


@transaction.atomic
def accept_invitation(invitation: Invitation, who: User | tuple[str, str]) -> User:
    """For someone who is signed in, or with a new name and password. It never lowers a role."""
    if not open_invitations().filter(pk=invitation.pk).delete()[0]:
        raise Http404
    user = who if isinstance(who, User) else add_user(None, *who)
    held = user.memberships.filter(project=invitation.project).values_list("role", flat=True)
    add_member(None, invitation.project, user, Role(max([invitation.role, *held])))
    return user
