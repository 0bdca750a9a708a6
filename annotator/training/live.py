"""Running a project's stored models in a worker."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from annotator.jobs.celery import app
from annotator.projects.labels import Labels
from annotator.projects.models import Project
from annotator.training.models import TrainedModel
from tagger.learning.training import train
from tagger.models.storage import load
from tagger.models.tagger import Prediction
from tagger.progress import Progress, unreported
from tagger.text.documents import Sentence
from tagger.text.spans import Span

_load = lru_cache(maxsize=8)(load)


def predict(
    model: TrainedModel,
    sentences: Sequence[Sentence],
    labels: Labels,
    progress: Progress = unreported,
    remember: bool = True,
) -> list[Prediction]:
    """Predictions under the names that the labels have now."""
    names = {name: labels.names[pk] for name, pk in model.label_ids.items()}
    return [
        replace(found, spans=[replace(span, label=names[span.label]) for span in found.spans])
        for found in _load(model.path).predict(sentences, progress, remember)
    ]


@app.task(name="tag")
def tag(project_id: int, texts: list[str]) -> list[list[dict[str, Any]]]:
    project = Project.objects.get(pk=project_id)
    assert project.live_model is not None
    sentences = [Sentence(text) for text in texts]
    predictions = predict(project.live_model, sentences, Labels(project), remember=False)
    return [[span.as_dict() for span in prediction.spans] for prediction in predictions]


def warm_up() -> None:
    """Compile the CRF and load torch's optimiser now, and not when the first labels arrive."""
    train([Sentence("a b", [Span(0, 1, "A")])], "features", language="en").tag(["a b"])
