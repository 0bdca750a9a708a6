"""A project's numbered models: adding one, putting it live, and pruning old ones."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import Any
from uuid import uuid4

from django.db import transaction
from django.utils import timezone

from annotator.jobs.runs import Run
from annotator.projects.access import lock_project
from annotator.projects.labels import Labels
from annotator.projects.models import Project
from annotator.storage import discard, publish
from annotator.training.basis import Basis
from annotator.training.copies import drop_stray_copies
from annotator.training.models import Prediction, TrainedModel
from annotator.training.window import store_window
from tagger.learning.selection import label_counts
from tagger.models.folder import OWN_ENCODER
from tagger.models.storage import save
from tagger.models.tagger import Tagger
from tagger.text.documents import Sentence

_NEWEST_KEPT = 4


@contextmanager
def stored(
    run: Run,
    tagger: Tagger,
    training: Sequence[Sentence],
    labels: Labels,
    gold_as_of: datetime,
    basis: Basis,
    **fields: Any,
) -> Iterator[TrainedModel]:
    """Write a model's folder and yield its unsaved row. If the block fails, the folder goes."""
    usual = {"label_ids": dict(labels.ids), "trained_on": len(training)}
    model = TrainedModel(
        project=run.job.project,
        recipe=tagger.recipe.name,
        encoder=basis.encoder,
        folder=f"{run.job.project_id}/{uuid4().hex}",
        label_counts={labels.ids[name]: count for name, count in label_counts(training).items()},
        gold_as_of=gold_as_of,
        seconds=(timezone.now() - gold_as_of).total_seconds(),
        **usual | fields,
    )
    save(tagger, model.path, share_encoder=not model.origin)
    model.own_encoder = (model.path / OWN_ENCODER).is_dir()
    model.tuned_by = None if model.own_encoder else basis.tuner
    try:
        publish(model.path)
        yield model
    except BaseException:
        # A commit may have gone through unheard. If the database cannot say, the folder stays.
        if not model.project.trained_models.filter(folder=model.folder).exists():
            discard(model.path)
        raise
    prune(model.project)


def add_model(model: TrainedModel) -> Project:
    """Number and save a model. Returns its project, read afresh and locked."""
    project = lock_project(model.project)
    newest = project.trained_models.order_by("-version").values_list("version", flat=True).first()
    model.version = (newest or 0) + 1
    model.save()
    return project


def go_live(model: TrainedModel, window: Sequence[Prediction], is_best: bool) -> None:
    """A model goes live together with its suggestions, so that no sentence arrives without any."""
    changes = {"live_model": model} | ({"best_model": model} if is_best else {})
    Project.objects.filter(pk=model.project_id).update(**changes)
    store_window(model.project, window)


def prune(project: Project) -> None:
    """Old models lose their files and mistakes. Their scores stay, for the learning curve."""
    with transaction.atomic():
        unwanted = _unwanted(lock_project(project))
        project.trained_models.filter(pk__in=[m.pk for m in unwanted]).update(
            folder="", mistakes=[]
        )
    for model in unwanted:
        discard(model.path)
    drop_stray_copies(project)


def _unwanted(project: Project) -> list[TrainedModel]:
    models = project.trained_models.exclude(folder="").defer("scores", "mistakes")
    whole = list(models.order_by("-version"))
    large = [
        [m for m in whole if m.final],
        [m for m in whole if m.own_encoder and not (m.final or m.origin)],
    ]
    rounds = [m for m in whole if not any(m in kind for kind in large)]
    kept = {project.live_model_id, project.best_model_id, project.start_model_id}
    kept |= {kind[0].pk for kind in large if kind}
    kept |= {m.pk for m in rounds if _is_milestone(m.version, whole[0].version)}
    kept |= {m.tuned_by_id for m in whole if m.pk in kept}
    return [model for model in whole if model.pk not in kept]


def _is_milestone(version: int, newest: int) -> bool:
    """Rounds take seconds, so going back a day takes old models too: the older, the fewer."""
    age = newest - version
    return age < _NEWEST_KEPT or version % 2 ** (age.bit_length() - 1) == 0
