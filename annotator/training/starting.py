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
from annotator.training.checking import load_check_set, score_model
from annotator.training.history import add_model, go_live, stored
from annotator.training.live import names_now, tagger_of
from annotator.training.models import TrainedModel
from annotator.training.operations import adopt_recipe, request_training
from annotator.training.starts import leave_start
from tagger.errors import TaggerError
from tagger.formats.source import File
from tagger.messages import Message, Paragraph
from tagger.models.folder import OWN_ENCODER, read_config
from tagger.models.hub import DEFAULT_ENCODERS
from tagger.models.storage import load
from tagger.models.tagger import Tagger
from tagger.models.unpacking import unpack_model


def run_start(run: Run) -> Message:
    project, began = run.job.project, timezone.now()
    with _source(run) as (tagger, names, origin, encoder):
        _check(tagger, project)
        if not Labels(project).all:
            add_labels(None, project, [name for name in dict.fromkeys(names.values()) if name])
        labels = Labels(project)
        folded = {name.casefold(): pk for name, pk in labels.ids.items()}
        ids = {
            then: labels.ids.get(now) or folded.get(now.casefold()) if now else None
            for then, now in names.items()
        }
        fields = {"origin": origin, "label_ids": ids, "trained_on": len(tagger.lessons.digests)}
        basis = Basis(tagger.recipe, encoder)
        with stored(run, tagger, [], labels, began, basis, **fields) as model:
            project.start_model = model
            score_model(model, load_check_set(project, labels), labels, run.progress)
            with run.publishing():
                _publish(model)
    shared = ", ".join(name for name, pk in labels.ids.items() if pk in ids.values())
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
    leave_start(project)
    project.start_model = model
    project.save(update_fields=["start_model"])
    adopt_recipe(project, model)
    if project.live_model is None and any(model.label_ids.values()):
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
def _source(run: Run) -> Iterator[tuple[Tagger, dict[str, str | None], str, str]]:
    """The model, what its labels are called now, where it is from, and its encoder's name."""
    if "model" in run.job.parameters:
        model = TrainedModel.objects.get(pk=run.job.parameters["model"])
        tagger, now = tagger_of(model), names_now(model, Labels(model.project))
        yield (
            tagger,
            {name: now[name] for name in tagger.labels},
            f"{model.project.name} #{model.version}",
            model.encoder,
        )
        return
    upload = ImportFile.model_validate(run.job.parameters["upload"])
    try:
        path = upload.fetched()
        with TemporaryDirectory(dir=path.parent) as name:
            file = File(upload.name, path.stat().st_size, lambda: path.open("rb"))
            unpack_model(file, folder := Path(name))
            encoder = _encoder_of(folder, upload.name)
            tagger = load(folder, progress=run.progress)
            yield tagger, {name: name for name in tagger.labels}, upload.name, encoder
    finally:
        if run.is_last_attempt():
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
