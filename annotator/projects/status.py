"""Where a project stands: its progress, and what its model is doing or waiting for."""

from dataclasses import dataclass
from typing import Literal

from django.db.models import QuerySet

from annotator.database.prepared import prepared
from annotator.jobs.models import Job
from annotator.jobs.operations import active_jobs, last_finished, unserved_queues
from annotator.labelling.queries import Tally, tally
from annotator.projects.models import Project
from annotator.training.models import TrainedModel
from annotator.training.operations import FIRST_MODEL_AT, failed_suggesting
from tagger.messages import Message, Paragraph, Plural
from tagger.models.recipes import FEATURES, recipe_named

Level = Literal["info", "warning", "error"]

_WORSE_IN_A_ROW = 3
_LIVE = ("live_model", "live_model_pinned")


@dataclass(frozen=True)
class Notice:
    level: Level
    text: str


def _notice(level: Level, *sentences: Message | None) -> Notice:
    return Notice(level, str(Paragraph(sentences)))


@dataclass(frozen=True)
class Status:
    tally: Tally
    jobs: list[Job]
    """Those queued or running."""
    notices: list[Notice]


def status_of(project: Project) -> Status:
    """Read the jobs first: one that ends in between has already published what it made."""
    jobs = _active(project)
    if _live(project) != [(project.live_model_id, project.live_model_pinned)]:
        project.refresh_from_db(fields=_LIVE)
    counts = tally(project)
    notices = [
        _worker_notice(),
        _training_notice(project, counts, jobs),
        _encoder_notice(project, jobs),
    ]
    return Status(counts, jobs, [notice for notice in notices if notice])


_active = prepared(active_jobs)


@prepared
def _live(project: Project) -> QuerySet[Project, tuple[int | None, bool]]:
    return Project.objects.filter(pk=project.pk).values_list(*_LIVE)


def _worker_notice() -> Notice | None:
    if {"loop", "files"}.isdisjoint(unserved_queues()):
        return None
    return _notice(
        "warning",
        Message(
            "A background worker is down, so training and imports have to wait. "
            "Labelling goes on, and is saved."
        ),
    )


def _training_notice(project: Project, counts: Tally, jobs: list[Job]) -> Notice | None:
    last, live = last_finished(project, Job.Kind.TRAIN), project.live_model
    if last and last.state == Job.State.FAILED:
        kept = Message("Model {version} stays live.", version=live.version) if live else None
        return _notice("error", Message("Training failed: {reason}", reason=last.message), kept)
    if live:
        if last := failed_suggesting(project):
            return _notice("error", Message("Suggesting failed: {reason}", reason=last.message))
        return _held_back(project, live.version)
    if not counts.sentences:
        return None
    if any(job.kind == Job.Kind.TRAIN for job in jobs):
        return _notice("info", Message("The first model is training."))
    if counts.done < FIRST_MODEL_AT:
        return _notice(
            "info",
            Plural(
                "The first model trains after {count} more sentence.",
                "The first model trains after {count} more sentences.",
                FIRST_MODEL_AT - counts.done,
            ),
            Message("Until then, phrases that you label are suggested."),
        )
    return Notice("info", last.message) if last else None


def _held_back(project: Project, version: int) -> Notice | None:
    if project.live_model_pinned:
        return _notice(
            "info",
            Message(
                "Model {version} is pinned, so new labels do not change suggestions.",
                version=version,
            ),
        )
    if sum(_were_worse(project)) < _WORSE_IN_A_ROW:
        return None
    return _notice(
        "warning",
        Message(
            "The latest models did clearly worse than before, so model {version} stays live. "
            "Check the latest labels. If they are right, an admin can make a new model live.",
            version=version,
        ),
    )


@prepared
def _were_worse(project: Project) -> QuerySet[TrainedModel, bool]:
    newest = project.trained_models.filter(final=False, origin="").order_by("-version")
    return newest.values_list("clearly_worse", flat=True)[:_WORSE_IN_A_ROW]


def _encoder_notice(project: Project, jobs: list[Job]) -> Notice | None:
    live = project.live_model
    if not recipe_named(project.recipe).uses_encoder or (live and live.recipe != FEATURES.name):
        return None
    for job in jobs:
        if job.kind == Job.Kind.ENCODER and job.stage.startswith("Downloading"):
            return _notice(
                "info",
                Message(
                    "The encoder is downloading ({share}). "
                    "Until it is here, a weaker features-only model serves.",
                    share=f"{job.progress:.0%}",
                ),
            )
    last = last_finished(project, Job.Kind.ENCODER)
    if last and last.state == Job.State.FAILED:
        return _notice(
            "warning", Message("A weaker features-only model serves. {reason}", reason=last.message)
        )
    if project.live_model:
        return _notice(
            "info", Message("A features-only model serves until a better one has been trained.")
        )
    return None
