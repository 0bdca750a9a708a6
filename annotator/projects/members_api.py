from datetime import datetime
from typing import Any, Literal

from django.db.models import QuerySet
from django.urls import reverse
from ninja import Field, Router, Schema, Status

from annotator.accounts import operations as accounts
from annotator.accounts.models import SignedInRequest, User
from annotator.projects import members
from annotator.projects.access import get_project
from annotator.projects.models import Role

router = Router(tags=["people"])

_DONE = Status(204, None)


class RoleIn(Schema):
    role: Literal["annotator", "reviewer", "manager"] = "annotator"


class MemberOut(RoleIn):
    name: str
    active: bool


class InvitationOut(RoleIn):
    id: int
    expires_at: datetime


class LinkOut(Schema):
    link: str


class UserOut(Schema):
    name: str = Field(alias="username")
    admin: bool = Field(alias="is_superuser")
    active: bool = Field(alias="is_active")


class ActiveIn(Schema):
    active: bool


class PasswordIn(Schema):
    old: str = Field(max_length=4096)
    new: str = Field(max_length=4096)


class SharingIn(Schema):
    percent: int = Field(ge=0, le=100, description="Of the sentences, those that several label")
    people: int = Field(2, ge=2, le=members.MOST_SHARERS)


def _name_of(role: int) -> str:
    return Role(role).name.lower()


@router.get("/projects/{slug}/members", response=list[MemberOut])
def list_members(request: SignedInRequest, slug: str) -> list[dict[str, Any]]:
    project = get_project(request.user, slug, Role.REVIEWER)
    rows = project.memberships.order_by("pk").values_list(
        "user__username", "user__is_active", "role"
    )
    return [{"name": name, "active": active, "role": _name_of(role)} for name, active, role in rows]


@router.put("/projects/{slug}/members/{name}", response={204: None})
def set_member(request: SignedInRequest, slug: str, name: str, body: RoleIn) -> Status[None]:
    """Add a person who has an account, or change their role."""
    project = get_project(request.user, slug, Role.MANAGER)
    members.add_member(request.user, project, accounts.user_named(name), Role[body.role.upper()])
    return _DONE


@router.delete("/projects/{slug}/members/{name}", response={204: None})
def remove_member(request: SignedInRequest, slug: str, name: str) -> Status[None]:
    """Their work stays."""
    project = get_project(request.user, slug, Role.MANAGER)
    members.remove_member(request.user, project, accounts.user_named(name))
    return _DONE


@router.get("/projects/{slug}/invitations", response=list[InvitationOut])
def invitations(request: SignedInRequest, slug: str) -> list[dict[str, Any]]:
    own = members.open_invitations().filter(project=get_project(request.user, slug, Role.MANAGER))
    return [{"id": i.pk, "role": _name_of(i.role), "expires_at": i.expires_at} for i in own]


@router.post("/projects/{slug}/invitations", response=LinkOut)
def invite(request: SignedInRequest, slug: str, body: RoleIn) -> dict[str, str]:
    """A link for one person, for a week."""
    secret = members.invite(request.user, get_project(request.user, slug), Role[body.role.upper()])
    return {"link": request.build_absolute_uri(reverse("join", args=[secret]))}


@router.delete("/projects/{slug}/invitations/{id}", response={204: None})
def revoke(request: SignedInRequest, slug: str, id: int) -> Status[None]:
    members.revoke_invitation(request.user, get_project(request.user, slug), id)
    return _DONE


@router.put("/projects/{slug}/sharing", response={204: None})
def set_sharing(request: SignedInRequest, slug: str, body: SharingIn) -> Status[None]:
    members.set_sharing(request.user, get_project(request.user, slug), body.percent, body.people)
    return _DONE


@router.get("/users", response=list[UserOut])
def users(request: SignedInRequest) -> QuerySet[User]:
    accounts.require_admin(request.user)
    return User.objects.order_by("username")


@router.put("/users/{name}", response={204: None})
def set_active(request: SignedInRequest, name: str, body: ActiveIn) -> Status[None]:
    """Deactivate a person, or let them in again. Their work stays."""
    accounts.require_admin(request.user)
    members.set_active(request.user, accounts.user_named(name), body.active)
    return _DONE


@router.post("/users/{name}/reset", response=LinkOut)
def reset_password(request: SignedInRequest, name: str) -> dict[str, str]:
    """A link at which the person chooses a new password."""
    accounts.require_admin(request.user)
    path = accounts.reset_path(request.user, accounts.user_named(name))
    return {"link": request.build_absolute_uri(path)}


@router.put("/password", response={204: None})
def change_password(request: SignedInRequest, body: PasswordIn) -> Status[None]:
    accounts.change_password(request.user, body.old, body.new)
    return _DONE
