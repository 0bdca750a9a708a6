"""Asking that a project start from another project's model, or from an uploaded one."""

from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import QuerySet

from annotator.accounts.models import User
from annotator.errors import Conflict
from annotator.exchange.uploads import store_uploads
from annotator.jobs.models import Job
from annotator.jobs.operations import active_jobs, request_job
from annotator.labelling.queries import gold_sentences
from annotator.projects.access import lock_project, require_role, visible_projects
from annotator.projects.models import Project, Role
from annotator.training.operations import NO_MODEL, retire_live


def source_projects(user: User, project: Project) -> QuerySet[Project]:
    """A model holds traces of its texts, so only their manager may take it elsewhere."""
    others = visible_projects(user).exclude(pk=project.pk).exclude(live_model=None).order_by("name")
    if user.is_superuser:
        return others
    return others.filter(memberships__user=user, memberships__role__gte=Role.MANAGER)


def start_from_project(user: User, project: Project, source: Project) -> Job:
    require_role(user, source, Role.MANAGER)
    if source.live_model_id is None:
        raise Conflict(NO_MODEL)
    return _request(user, project, model=source.live_model_id)


def start_from_upload(user: User, project: Project, upload: "UploadedFile[Any]") -> Job:
    require_role(user, project, Role.MANAGER)
    with store_uploads([upload]) as (file,):
        return _request(user, project, upload=file.model_dump(mode="json"))


@transaction.atomic
def start_from_nothing(user: User, project: Project) -> None:
    require_role(user, project, Role.MANAGER)
    leave_start(lock_project(project))
    if gold_sentences(project).exists():
        request_job(project, Job.Kind.TRAIN, afresh=True)


def leave_start(project: Project) -> None:
    """What came of the start model goes too: it may know sentences that now count in scores."""
    if start := project.start_model:
        models = (project.live_model, project.best_model)
        if any(model and model.version >= start.version for model in models):
            retire_live(project)
        project.start_model = None
        project.save(update_fields=["start_model"])


@transaction.atomic
def _request(user: User, project: Project, **source: object) -> Job:
    require_role(user, project, Role.MANAGER)
    if active_jobs(lock_project(project)).filter(kind=Job.Kind.START).exists():
        raise Conflict("Another model is being taken in. Try again in a moment.")
    return request_job(project, Job.Kind.START, user, **source)
