"""Asking for training and tagging. The work itself happens in a worker."""

from collections.abc import Sequence
from threading import BoundedSemaphore
from typing import Any, Literal

from celery.exceptions import TimeoutError as CeleryTimeout
from django.db import transaction

from annotator.accounts.models import User
from annotator.errors import Conflict, Unavailable
from annotator.jobs.celery import app
from annotator.jobs.models import Job
from annotator.jobs.operations import (
    active_jobs,
    cancel_jobs,
    is_served,
    last_finished,
    request_job,
)
from annotator.labelling.queries import gold_sentences, tally
from annotator.projects.access import lock_project, require_role
from annotator.projects.models import Project, Role
from annotator.training.models import TrainedModel
from tagger.errors import TaggerError
from tagger.messages import Message
from tagger.text.predictions import CAUTION_LEVELS

FIRST_MODEL_AT = 10
MAX_TAG_CHARACTERS = 200_000
NO_ENTITIES = Message("There are no entities to learn from yet. Label at least one.")

Training = Literal["round", "afresh", "thorough", "final"]

_NO_MODEL = Message("This project has no model yet. Label some sentences first.")
_TAG_WITHIN_SECONDS = 120
# Each waiting request holds one of the server's threads, and saves need the rest.
_tag_slots = BoundedSemaphore(16)


def request_training(project: Project) -> None:
    """There is something new to learn from."""
    if project.live_model_id or tally(project).done >= FIRST_MODEL_AT:
        request_job(project, Job.Kind.TRAIN)


def request_suggestions(project: Project) -> None:
    """Have the window refilled, unless that has already failed with this model."""
    if project.live_model is not None:
        last = last_finished(project, Job.Kind.SUGGEST)
        failed = last is not None and last.state == Job.State.FAILED
        if not (last and failed and last.created_at > project.live_model.created_at):
            request_job(project, Job.Kind.SUGGEST)


def start_training(user: User, project: Project, kind: Training = "round") -> Job:
    require_role(user, project, Role.MANAGER)
    if not gold_sentences(project).exclude(gold=[]).exists():
        raise Conflict(NO_ENTITIES)
    if kind == "thorough" and project.recipe != Project.Recipe.QUICK:
        raise Conflict(
            "Thorough training builds on the quick model. Choose that in Settings first."
        )
    if kind in ("round", "afresh"):
        return request_job(
            project, Job.Kind.TRAIN, user, **({} if kind == "round" else {kind: True})
        )
    return _request_long_job(user, project, Job.Kind.TUNE if kind == "thorough" else Job.Kind.FINAL)


def start_tagging_pile(user: User, project: Project) -> Job:
    require_role(user, project, Role.MANAGER)
    if project.live_model_id is None:
        raise Conflict(_NO_MODEL)
    if (counts := tally(project)).done == counts.sentences:
        raise Conflict("Every sentence has gold, so there is no pile to tag.")
    return _request_long_job(user, project, Job.Kind.PILE)


def _request_long_job(user: User, project: Project, kind: Job.Kind) -> Job:
    """A second press must not queue the same long work again."""
    return active_jobs(project).filter(kind=kind).first() or request_job(project, kind, user)


def cancel_training(user: User, project: Project) -> int:
    require_role(user, project, Role.MANAGER)
    return cancel_jobs(project.jobs.filter(kind=Job.Kind.TRAIN))


def cancel_job(user: User, project: Project, job_id: int) -> int:
    jobs = project.jobs.filter(pk=job_id)
    is_reviewers = jobs.filter(kind__in=[Job.Kind.AUDIT, Job.Kind.BULK]).exists()
    require_role(user, project, Role.REVIEWER if is_reviewers else Role.MANAGER)
    return cancel_jobs(jobs)


@transaction.atomic
def make_live(user: User, model: TrainedModel, pinned: bool = False) -> None:
    """Roll back, or overrule the gate. Later models start from this one, and are held to it.

    None of them replaces it while it is pinned.
    """
    require_role(user, model.project, Role.MANAGER)
    project = lock_project(model.project)
    model.refresh_from_db(fields=["folder"])
    require_files(model)
    if model.final:
        raise Conflict("A final model has learned from the check set, so it cannot be live.")
    Project.objects.filter(pk=project.pk).update(
        live_model=model, best_model=model, live_model_pinned=pinned
    )
    unpinned = project.live_model_id == model.pk and project.live_model_pinned and not pinned
    request_job(project, Job.Kind.TRAIN if unpinned else Job.Kind.SUGGEST)


def require_files(model: TrainedModel) -> None:
    if not model.folder:
        raise Conflict(
            "Model {version} is too old: its files have been removed.", version=model.version
        )


def set_caution(user: User, project: Project, level: int) -> None:
    """Trade the suggestions' recall for precision, or the reverse, from the next sentence on."""
    require_role(user, project, Role.MANAGER)
    if level not in CAUTION_LEVELS:
        raise TaggerError(
            "Caution goes from {least} to {most}.", least=CAUTION_LEVELS[0], most=CAUTION_LEVELS[-1]
        )
    Project.objects.filter(pk=project.pk).update(caution=level)


def tag_texts(user: User, project: Project, texts: Sequence[str]) -> list[list[dict[str, Any]]]:
    """The live model's spans for each text."""
    require_role(user, project, Role.ANNOTATOR)
    if sum(map(len, texts)) > MAX_TAG_CHARACTERS:
        raise TaggerError(
            "One request can hold {limit} characters. Send fewer.", limit=f"{MAX_TAG_CHARACTERS:,}"
        )
    if project.live_model_id is None:
        raise Conflict(_NO_MODEL)
    if not is_served("tag"):
        raise Unavailable("No worker is running. Start one with `spanloop worker`.")
    if not _tag_slots.acquire(blocking=False):
        raise Unavailable("Too many tagging requests are waiting. Send fewer at a time.")
    try:
        result = app.send_task("tag", [project.pk, texts], queue="tag", expires=_TAG_WITHIN_SECONDS)
        spans: list[list[dict[str, Any]]] = result.get(_TAG_WITHIN_SECONDS, interval=0.01)
        result.forget()
    except CeleryTimeout:
        raise Unavailable("No worker answered in time. Try again with fewer texts.") from None
    except Exception as error:  # the broker's failure, or the worker's own
        raise Unavailable("Tagging failed: {error}", error=error) from error
    finally:
        _tag_slots.release()
    return spans
