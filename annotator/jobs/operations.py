"""Asking for jobs, cancelling them, and reading where they stand."""

import logging
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from annotator.accounts.operations import Actor, require_admin
from annotator.database.prepared import first_of, prepared
from annotator.errors import Conflict
from annotator.jobs import QUEUES
from annotator.jobs.celery import app
from annotator.jobs.kinds import HANDLING
from annotator.jobs.models import Job, Worker, in_every_language
from annotator.projects.models import Project
from tagger.messages import Message

PRESUMED_DEAD_AFTER = timedelta(seconds=20)
ACTIVE = (Job.State.QUEUED, Job.State.RUNNING)

logger = logging.getLogger(__name__)


def create_job(
    project: Project, kind: Job.Kind, actor: Actor, parameters: dict[str, Any], *, wake: bool = True
) -> Job:
    queue = HANDLING[kind].queue
    if wake:
        transaction.on_commit(partial(wake_worker, queue))
    return project.jobs.create(kind=kind, queue=queue, requested_by=actor, parameters=parameters)


@transaction.atomic(savepoint=False)
def request_job(project: Project, kind: Job.Kind, actor: Actor = None, **parameters: Any) -> Job:
    """Queue a job, unless one like it is queued already."""
    # This locks the queued row, so no worker starts it before the caller's change is committed.
    if (queued := first_of(_queued(project, kind=kind))) and not (actor or parameters):
        return queued
    given: dict[str, Any] = ({"requested_by": actor} if actor else {}) | (
        {"parameters": parameters} if parameters else {}
    )
    job, created = project.jobs.update_or_create(
        kind=kind,
        state=Job.State.QUEUED,
        defaults=given,
        create_defaults=given | {"queue": HANDLING[kind].queue},
    )
    if created:
        transaction.on_commit(partial(wake_worker, job.queue))
    return job


@prepared
def _queued(project: Project, *, kind: Job.Kind) -> QuerySet[Job]:
    return project.jobs.select_for_update().filter(kind=kind, state=Job.State.QUEUED)


def wake_worker(queue: str) -> None:
    try:
        app.send_task("wake", [queue], queue=queue, ignore_result=True)
    except Exception as error:  # the change is saved, and the workers' sweep will find its job
        logger.warning("The broker took no message: %s", error)


def cancel_jobs(jobs: QuerySet[Job]) -> int:
    """A running job stops at its next report of progress, and publishes nothing."""
    return jobs.filter(state__in=ACTIVE).update(
        state=Job.State.CANCELLED,
        messages=in_every_language(Message("The last run was cancelled.")),
        finished_at=timezone.now(),
    )


def retry_job(actor: Actor, job: Job) -> Job:
    require_admin(actor)
    if not job.can_be_retried:
        raise Conflict("This job cannot be retried here. Start it again from its project.")
    return request_job(job.project, Job.Kind(job.kind), actor, **job.parameters)


def prune_jobs(project: Project) -> None:
    """Every few saves make a job, so old ones go."""
    frequent = project.jobs.filter(Q(queue="loop") | Q(kind=Job.Kind.SURVEY))
    frequent.filter(finished_at__lt=timezone.now() - timedelta(days=1)).delete()


def active_jobs(project: Project) -> QuerySet[Job]:
    return project.jobs.filter(state__in=ACTIVE).order_by("pk")


def last_finished(project: Project, kind: Job.Kind) -> Job | None:
    return first_of(_last_finished(project, kind=kind))


@prepared
def _last_finished(project: Project, *, kind: Job.Kind) -> QuerySet[Job]:
    return project.jobs.filter(kind=kind).exclude(state__in=ACTIVE).order_by("-pk")[:1]


def living_workers() -> list[Worker]:
    return _seen_since(timezone.now() - PRESUMED_DEAD_AFTER)


@prepared
def _seen_since(time: datetime) -> QuerySet[Worker]:
    return Worker.objects.filter(seen_at__gt=time).order_by("name")


def unserved_queues() -> list[str]:
    served = {queue for worker in living_workers() for queue in worker.queues}
    return [queue for queue in QUEUES if queue not in served]
