"""Where a project stands: its progress, and what its model is doing or waiting for."""

from dataclasses import dataclass
from typing import Literal

from annotator.jobs.models import Job
from annotator.jobs.operations import active_jobs, is_served, last_finished
from annotator.labelling.queries import Tally, tally
from annotator.projects.models import Project
from annotator.training.operations import FIRST_MODEL_AT
from tagger.errors import counted

_WORSE_IN_A_ROW = 3


@dataclass(frozen=True)
class Notice:
    level: Literal["info", "warning", "error"]
    text: str


@dataclass(frozen=True)
class Status:
    tally: Tally
    jobs: list[Job]
    """Those queued or running."""
    notices: list[Notice]


def status_of(project: Project) -> Status:
    """Read the jobs first: one that ends in between has already published what it made."""
    jobs = list(active_jobs(project))
    project.refresh_from_db(fields=["live_model", "live_model_pinned"])
    counts = tally(project)
    notices = [
        _worker_notice(),
        _training_notice(project, counts, jobs),
        _encoder_notice(project, jobs),
    ]
    return Status(counts, jobs, [notice for notice in notices if notice])


def _worker_notice() -> Notice | None:
    if is_served("loop") and is_served("files"):
        return None
    return Notice(
        "warning",
        "A worker is not running, so training and imports have to wait. "
        "Labelling goes on, and is saved.",
    )


def _training_notice(project: Project, counts: Tally, jobs: list[Job]) -> Notice | None:
    last = last_finished(project, Job.Kind.TRAIN)
    if last and last.state == Job.State.FAILED:
        kept = f" Model {project.live_model.version} stays live." if project.live_model else ""
        return Notice("error", f"Training failed: {last.message}{kept}")
    if project.live_model and (held_back := _held_back(project, project.live_model.version)):
        return held_back
    if project.live_model or not counts.sentences:
        return None
    if any(job.kind == Job.Kind.TRAIN for job in jobs):
        return Notice("info", "The first model is training.")
    if counts.done < FIRST_MODEL_AT:
        return Notice(
            "info",
            f"The first model trains after {counted(FIRST_MODEL_AT - counts.done, 'more sentence')}"
            ". Until then, phrases that you label are suggested.",
        )
    return Notice("info", last.message) if last else None


def _held_back(project: Project, live: int) -> Notice | None:
    if project.live_model_pinned:
        return Notice("info", f"Model {live} is pinned, so new labels do not change suggestions.")
    newest = project.trained_models.filter(final=False).order_by("-version")
    if (
        list(newest.values_list("clearly_worse", flat=True)[:_WORSE_IN_A_ROW])
        == [True] * _WORSE_IN_A_ROW
    ):
        return Notice(
            "warning",
            f"The latest models did clearly worse than before, so model {live} stays live. "
            "Check the latest labels. If they are right, an admin can make a new model live.",
        )
    return None


def _encoder_notice(project: Project, jobs: list[Job]) -> Notice | None:
    if project.live_model and project.live_model.encoder:
        return None
    for job in jobs:
        if job.kind == Job.Kind.ENCODER and job.stage.startswith("Downloading"):
            return Notice(
                "info",
                f"The encoder is downloading ({job.progress:.0%}). "
                "Until it is here, a weaker features-only model serves.",
            )
    last = last_finished(project, Job.Kind.ENCODER)
    if last and last.state == Job.State.FAILED:
        return Notice("warning", f"A weaker features-only model serves. {last.message}")
    if project.live_model:
        return Notice("info", "A features-only model serves until a better one has been trained.")
    return None
