"""Who may do what in a project. To an outsider, the project does not exist."""

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404

from annotator.accounts.models import User
from annotator.accounts.operations import Actor
from annotator.database.prepared import first_of, prepared
from annotator.projects.models import Membership, Project, Role
from tagger.messages import Message


def role_of(actor: Actor, project: Project) -> int | None:
    if project.deleted_at and actor is not None:
        return None
    if actor is None or actor.is_superuser:
        return Role.MANAGER
    return first_of(_roles(actor, project))


@prepared
def _roles(user: User, project: Project) -> QuerySet[Membership, int]:
    return project.memberships.filter(user=user).values_list("role", flat=True)


def may_review(actor: Actor, project: Project) -> bool:
    return (role_of(actor, project) or 0) >= Role.REVIEWER


def require_role(actor: Actor, project: Project, role: Role) -> int:
    """Returns the role that they hold."""
    held = role_of(actor, project)
    if held is None:
        raise Http404
    if held < role:
        raise PermissionDenied(
            Message("Only a manager may do this.")
            if role == Role.MANAGER
            else Message("Only a reviewer or a manager may do this.")
        )
    return held


def visible_projects(user: User) -> QuerySet[Project]:
    projects = Project.objects.filter(deleted_at=None).select_related("label_set", "live_model")
    return projects if user.is_superuser else projects.filter(memberships__user=user)


def get_project(user: User, slug: str, role: Role = Role.ANNOTATOR) -> Project:
    # PostgreSQL refuses to compare text with a NUL in it.
    project = first_of(_named(slug)) if "\0" not in slug else None
    if project is None:
        raise Http404
    project.viewer_role = require_role(user, project, role)
    return project


@prepared
def _named(slug: str) -> QuerySet[Project]:
    rows = Project.objects.filter(slug=slug).select_related("label_set", "live_model")
    return rows.defer("live_model__mistakes")


def lock_project(project: Project) -> Project:
    """A fresh copy that no one else can change until this transaction ends."""
    return _locked(project)[0]


@prepared
def _locked(project: Project) -> QuerySet[Project]:
    # no_key lets other transactions go on inserting rows that point to the project.
    return Project.objects.select_for_update(no_key=True).filter(pk=project.pk)
