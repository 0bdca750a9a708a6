"""The job that takes in a model from elsewhere, for a project's own models to start from."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings
from django.utils import timezone

from annotator.exchange.operations import ImportFile
from annotator.exchange.uploads import remove_uploads
from annotator.jobs.models import Job
from annotator.jobs.operations import request_job
from annotator.jobs.runs import Run
from annotator.projects.label_changes import add_labels
from annotator.projects.labels import Labels
from annotator.projects.models import Project
from annotator.training.basis import Basis
from annotator.training.checking import score_model
from annotator.training.gold import load_check_set
from annotator.training.history import add_model, go_live, stored
from annotator.training.live import tagger_of
from annotator.training.models import TrainedModel
from annotator.training.operations import request_training
from tagger.errors import TaggerError
from tagger.formats.source import File
from tagger.messages import Message, Paragraph
from tagger.models.folder import OWN_ENCODER, read_config
from tagger.models.hub import DEFAULT_ENCODERS
from tagger.models.recipes import RECIPES
from tagger.models.storage import load
from tagger.models.tagger import Tagger
from tagger.models.unpacking import unpack_model


def run_start(run: Run) -> Message:
    project, began = run.job.project, timezone.now()
    with _source(run) as (tagger, origin, encoder):
        _check(tagger, project)
        if not Labels(project).all:
            add_labels(None, project, tagger.labels)
        labels = Labels(project)
        folded = {name.casefold(): pk for name, pk in labels.ids.items()}
        ids = {name: labels.ids.get(name) or folded.get(name.casefold()) for name in tagger.labels}
        fields = {"origin": origin, "label_ids": ids, "trained_on": len(tagger.lessons.digests)}
        basis = Basis(tagger.recipe, encoder)
        with stored(run, tagger, [], labels, began, basis, **fields) as model:
            score_model(model, load_check_set(project, labels), labels, run.progress)
            with run.publishing():
                _publish(model)
    shared = ", ".join(name for name, pk in ids.items() if pk)
    return Paragraph(
        [
            Message("New models start from {origin}.", origin=origin),
            Message("The labels that it shares: {labels}.", labels=shared)
            if shared
            else Message("It has none of these labels, so it helps once you have labelled some."),
        ]
    )


def _publish(model: TrainedModel) -> None:
    project = add_model(model)
    project.start_model = model
    if not model.made_by.is_like(RECIPES[project.recipe]):
        project.recipe = next(name for name, one in RECIPES.items() if one.is_like(model.made_by))
    project.save(update_fields=["start_model", "recipe"])
    live = project.live_model
    if (live is None or (live.origin and not project.live_model_pinned)) and any(
        model.label_ids.values()
    ):
        go_live(model, [], is_best=True)
        request_job(project, Job.Kind.SUGGEST)
        project.live_model = model
    request_training(project)


def _check(tagger: Tagger, project: Project) -> None:
    if tagger.recipe.learning != "gradient":
        raise TaggerError("The recipe {name} cannot start from a model.", name=tagger.recipe.name)
    if (tagger.sources.task == "tags") != project.tags_tokens:
        raise TaggerError("A model of spans and a model of token tags cannot share weights.")


@contextmanager
def _source(run: Run) -> Iterator[tuple[Tagger, str, str]]:
    """The model, where it is from, and its encoder's name."""
    if "model" in run.job.parameters:
        model = TrainedModel.objects.get(pk=run.job.parameters["model"])
        yield tagger_of(model), f"{model.project.name} #{model.version}", model.encoder
        return
    upload = ImportFile.model_validate(run.job.parameters["upload"])
    try:
        with TemporaryDirectory(dir=upload.path.parent) as name:
            file = File(upload.name, upload.path.stat().st_size, lambda: upload.path.open("rb"))
            unpack_model(file, folder := Path(name))
            encoder = _encoder_of(folder, upload.name)
            yield load(folder, progress=run.progress), upload.name, encoder
    finally:
        if not run.is_superseded():
            remove_uploads([upload])


def _encoder_of(folder: Path, name: str) -> str:
    """Whoever uploads a model must not make the worker read a folder, or download something."""
    named = read_config(folder).encoder or ""
    if not named or named in (*DEFAULT_ENCODERS, settings.ENCODER):
        return named
    if (folder / OWN_ENCODER).is_dir():
        return name
    raise TaggerError(
        "The model needs the encoder {name}. Put that in its folder `encoder`, and zip it again.",
        name=named,
    )
