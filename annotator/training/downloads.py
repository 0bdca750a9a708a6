"""What leaves the app: a model that runs anywhere, and the pile's predictions."""

from pathlib import Path

from django.conf import settings
from django.http import FileResponse, Http404, StreamingHttpResponse
from zipstream import ZipStream

from annotator.accounts.models import User
from annotator.errors import Conflict
from annotator.jobs.models import Job
from annotator.pages import attachment
from annotator.projects.access import require_role
from annotator.projects.models import Project, Role
from annotator.storage import fetched
from annotator.training.copies import drop_stray_copies
from annotator.training.models import TrainedModel
from annotator.training.operations import require_files
from tagger.errors import counted
from tagger.models.card import model_card
from tagger.models.folder import (
    CARD,
    OWN_ENCODER,
    OWN_FILES,
    check_weights,
    encoder_of,
    read_config,
)
from tagger.models.hub import encoder_files, find_encoder


def model_archive(user: User, model: TrainedModel) -> StreamingHttpResponse:
    """A zip of the model with its encoder and its card, streamed as it is made."""
    require_role(user, model.project, Role.MANAGER)
    require_files(model)
    drop_stray_copies(model.project)
    config = read_config(model.files())
    check_weights(model.path, config)
    name = f"{model.project.slug}-model-{model.version}"
    archive = ZipStream(sized=True)
    archive.add(_card(model).encode(), f"{name}/{CARD}")
    for file in (file for file in OWN_FILES if (model.path / file).exists()):
        # Read now: the folder may be pruned while a slow download runs.
        archive.add((model.path / file).read_bytes(), f"{name}/{file}")
    if encoder := encoder_of(model.path, config):
        if not (folder := find_encoder(encoder)):
            raise Conflict(
                "The web server has no copy of {encoder}. Give it the workers' HF_HOME.",
                encoder=encoder,
            )
        for path in encoder_files(folder):
            archive.add_path(path.resolve(), f"{name}/{OWN_ENCODER}/{path.name}")
    response = attachment(f"{name}.zip", archive)
    response["Content-Length"] = len(archive)
    return response


def _card(model: TrainedModel) -> str:
    return model_card(
        model.path,
        f"{model.project.name}, model {model.version}",
        None if model.f1 is None else model.scores,
        f"{counted(model.checked_on, 'held-out sentence')} of the same project",
        model.encoder + (", fine-tuned" if model.tuner and not model.tuner.origin else ""),
    )


def predictions_folder(job: Job) -> Path:
    return settings.DATA_DIR / "predictions" / str(job.project_id) / str(job.pk)


def last_tagging(project: Project) -> Job | None:
    return project.jobs.filter(kind=Job.Kind.PILE, state=Job.State.DONE).order_by("pk").last()


def predictions_file(user: User, project: Project, format: str) -> FileResponse:
    require_role(user, project, Role.MANAGER)
    if (job := last_tagging(project)) is None:
        raise Conflict("The pile has not been tagged yet.")
    for path in fetched(predictions_folder(job)).glob("*"):
        if path.suffix == f".{format}":
            content_type = "text/plain; charset=utf-8"
            return FileResponse(path.open("rb"), as_attachment=True, content_type=content_type)
    raise Http404
