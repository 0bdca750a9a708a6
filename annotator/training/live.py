"""Running a project's stored models in a worker."""

import gc
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import Any

import torch
from django.conf import settings

from annotator.jobs.celery import app
from annotator.labelling.models import Sentence
from annotator.labelling.queries import for_tagger, in_context
from annotator.projects.labels import Labels
from annotator.projects.models import Project
from annotator.training.models import TrainedModel
from annotator.training.operations import request_training
from tagger.errors import TaggerError
from tagger.learning import comparing
from tagger.models.devices import choose_device, return_memory
from tagger.models.encoder import forget_unused_encoders
from tagger.models.folder import DamagedModel
from tagger.models.storage import load
from tagger.models.tagger import Tagger
from tagger.models.vector_cache import vector_cache
from tagger.progress import Progress, unreported
from tagger.text import documents
from tagger.text.predictions import Prediction
from tagger.text.spans import Range, Span

Predictor = Callable[[Sequence[Sentence], Progress, bool], list[Prediction]]
"""Like `Tagger.predict`, for rows, and under the names that the labels have now."""

_MOST_LOADED = 4

# By folder, each with when it was last used; the latest comes last.
_loaded: dict[Path, tuple[Tagger, float]] = {}
_loaded_lock = Lock()


def tagger_of(model: TrainedModel) -> Tagger:
    held = _loaded.get(model.path)
    tagger = held[0] if held else load(model.files())
    with _loaded_lock:
        _loaded.pop(model.path, None)
        _loaded[model.path] = tagger, time.monotonic()
        if len(_loaded) > _MOST_LOADED:
            del _loaded[next(iter(_loaded))]
    return tagger


def require_loadable(project: Project) -> TrainedModel:
    """The live model. If it no longer loads, another is trained to replace it."""
    assert project.live_model is not None
    try:
        tagger_of(project.live_model)
    except TaggerError as error:
        if isinstance(error, DamagedModel):
            still_live = Project.objects.filter(pk=project.pk, live_model=project.live_model)
            still_live.update(live_model_pinned=False)
        request_training(project)
        raise
    return project.live_model


def release_idle() -> None:
    """Give back freed memory, and that of models and encoders that have long been unused."""
    since = time.monotonic() - settings.IDLE_SECONDS
    with _loaded_lock:
        idle = [path for path, (_, used) in _loaded.items() if used < since]
        for path in idle:
            del _loaded[path]
    if idle:
        _check_predictions.cache_clear()
        forget_unused_encoders()
        gc.collect()
        torch.cuda.empty_cache()
    return_memory()


def predictor(model: TrainedModel, labels: Labels) -> Predictor:
    tagger = tagger_of(model)

    def predict(rows: Sequence[Sentence], progress: Progress, remember: bool) -> list[Prediction]:
        if tagger.recipe.fine_tuning:
            sentences = in_context(rows, labels)
        else:
            sentences = [for_tagger(row, labels) for row in rows]
        return _renamed(tagger.predict(sentences, progress, remember), model, labels)

    return predict


def predict_check_set(
    model: TrainedModel, rows: Sequence[Sentence], labels: Labels, progress: Progress = unreported
) -> list[Prediction]:
    """A model reads each check sentence once, however many rounds it is a rival in."""
    known = _check_predictions(model.path, tuple(names_now(model, labels).values()))
    if new := [row for row in rows if row.pk not in known]:
        found = predictor(model, labels)(new, progress, True)
        known.update(zip([row.pk for row in new], found, strict=True))
    return [known[row.pk] for row in rows]


@lru_cache(maxsize=12)
def _check_predictions(model: Path, labels: object) -> dict[int, Prediction]:
    return {}


def names_now(model: TrainedModel, labels: Labels) -> dict[str, str | None]:
    names = {name: pk and labels.name_of(pk) for name, pk in model.label_ids.items()}
    return {then: now if now in labels.ids else None for then, now in names.items()}


def _renamed(found: list[Prediction], model: TrainedModel, labels: Labels) -> list[Prediction]:
    names = names_now(model, labels)
    if all(then == now for then, now in names.items()):
        return found

    def renamed(spans: list[Span]) -> list[Span]:
        return [replace(span, label=name) for span in spans if (name := names[span.label])]

    return [Prediction(rivals=renamed(one.rivals)).with_spans(renamed(one.spans)) for one in found]


@app.task(name="tag")
def tag(project_id: int, texts: list[str]) -> list[list[dict[str, Any]]]:
    project = Project.objects.get(pk=project_id)
    model = require_loadable(project)
    found = tagger_of(model).predict([documents.Sentence(text) for text in texts], remember=False)
    return [[s.as_dict() for s in one.spans] for one in _renamed(found, model, Labels(project))]


@app.task(name="explain")
def explain(model_id: int, text: str, tokens: list[Range] | None) -> dict[str, Any]:
    model = TrainedModel.objects.get(pk=model_id)
    why = tagger_of(model).explain(documents.Sentence(text, tokens=tokens))
    prefixes = [""] if model.project.tags_tokens else ["B-", "I-"]
    names = names_now(model, Labels(model.project)).items()
    tags = {prefix + then: prefix + now for then, now in names if now for prefix in prefixes}
    return vars(replace(why, tags=[tags.get(tag, tag) for tag in why.tags]))


def warm_up() -> str:
    """Returns the name of the device."""
    vector_cache.keep_in(settings.CACHE_DIR)
    comparing.warm_up()
    device = choose_device()
    if device.type == "cuda":
        return f"{device}: {torch.cuda.get_device_name(device)}"
    return f"{device} ×{torch.get_num_threads()}" if device.type == "cpu" else str(device)
