"""Getting a project's encoder in the background, while a features-only model serves."""

from datetime import timedelta

from django.utils import timezone

from annotator.jobs.models import Job
from annotator.jobs.operations import active_jobs, last_finished, request_job
from annotator.jobs.runs import Run
from annotator.training.operations import encoder_name, request_training
from tagger.errors import TaggerError
from tagger.messages import Message
from tagger.models.devices import choose_device
from tagger.models.encoder import load_encoder
from tagger.models.hub import find_encoder
from tagger.models.recipes import recipe_named

_RETRY_AFTER = timedelta(minutes=10)


def run_download(run: Run) -> Message:
    project = run.job.project
    name = encoder_name(project, project.recipe)
    # A round that is under way has found the encoder by itself, if it was here already.
    in_hand = find_encoder(name) and active_jobs(project).filter(kind=Job.Kind.TRAIN).exists()
    _load(run, name)
    project.refresh_from_db()
    if not in_hand and (project.live_model is None or project.live_model.encoder != name):
        request_training(project)
    return Message("{name} is ready.", name=name)


def ready_encoder(run: Run) -> str | None:
    """The encoder's name if it can be used now. If not, ask for it and return None."""
    project = run.job.project
    name = encoder_name(project, project.recipe)
    if find_encoder(name):
        try:
            _load(run, name)
            return name
        except TaggerError:
            pass  # the job asked for below fails in the same way, and the page shows its reason
    last = last_finished(project, Job.Kind.ENCODER)
    just_failed = (
        last is not None
        and last.state == Job.State.FAILED
        and last.created_at > timezone.now() - _RETRY_AFTER
    )
    under_way = active_jobs(project).filter(kind=Job.Kind.ENCODER).exists()
    if not under_way and (run.job.requested_by_id or not just_failed):
        request_job(project, Job.Kind.ENCODER)
    return None


def _load(run: Run, name: str) -> None:
    depth = recipe_named(run.job.project.recipe).encoder_depth
    load_encoder(name, choose_device(), depth, run.progress)
