"""Deleting a project: it is hidden at once, can be brought back for a while, and then goes."""

from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Model, QuerySet
from django.utils import timezone

from annotator.accounts.operations import Actor, require_admin
from annotator.labelling.models import Document, Sentence, TextBlock
from annotator.projects.models import Project
from annotator.storage import discard

KEPT_FOR = timedelta(days=30)

_AT_ONCE = 500


def delete_project(actor: Actor, project: Project) -> None:
    """Jobs that it has asked for still finish, so that it comes back whole."""
    require_admin(actor)
    Project.objects.filter(pk=project.pk, deleted_at=None).update(deleted_at=timezone.now())


def deleted_projects() -> QuerySet[Project]:
    return Project.objects.filter(deleted_at__gt=timezone.now() - KEPT_FOR).order_by("-deleted_at")


def bring_back(actor: Actor, project_id: int) -> None:
    require_admin(actor)
    deleted_projects().filter(pk=project_id).update(deleted_at=None)


def purge_expired() -> None:
    """In short transactions, and the project's own row last, so that it can be taken up again."""
    for project in Project.objects.filter(deleted_at__lte=timezone.now() - KEPT_FOR):
        _delete_in_parts(Sentence.objects.filter(project=project))
        _delete_in_parts(Document.objects.filter(source__project=project))
        _delete_in_parts(TextBlock.objects.filter(source__project=project))
        for folder in ("models", "predictions"):
            discard(settings.DATA_DIR / folder / str(project.pk))
        with transaction.atomic():
            project.imports.all().delete()  # they protect their jobs
            project.delete()


def _delete_in_parts(rows: QuerySet[Model]) -> None:
    while ids := list(rows.values_list("pk", flat=True)[:_AT_ONCE]):
        rows.model._default_manager.filter(pk__in=ids).only("pk").delete()
