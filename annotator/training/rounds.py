"""One round of the loop: train on the gold, score on the check set, gate, and suggest."""

import shutil
import time
from contextlib import suppress
from uuid import uuid4

from annotator.exchange.models import Import
from annotator.jobs.runs import Run
from annotator.labelling.queries import for_tagger, gold_sentences
from annotator.projects.access import lock_project
from annotator.projects.labels import Labels
from annotator.projects.models import Project
from annotator.training.encoders import ready_encoder
from annotator.training.live import predict
from annotator.training.models import TrainedModel
from annotator.training.operations import NO_ENTITIES
from annotator.training.window import refresh_window
from tagger.errors import TaggerError
from tagger.learning.training import train
from tagger.scoring.bootstrap import is_clearly_worse
from tagger.scoring.scores import score
from tagger.text.documents import Sentence
from tagger.text.spans import Span

_MODELS_KEPT = 5


def run_training(run: Run) -> str:
    project, started = run.job.project, time.monotonic()
    labels = Labels(project)
    training, check = _split_gold(project, labels)
    if not any(sentence.spans for sentence in training):
        held_out = any(sentence.spans for sentence in check)
        return "Every entity so far is in the check set. Label more." if held_out else NO_ENTITIES

    encoder = ready_encoder(run)
    recipe = "quick" if encoder else "features"
    tagger = train(
        training, recipe, language=project.language, encoder=encoder, progress=run.progress
    )
    predicted = [prediction.spans for prediction in tagger.predict(check, run.progress)]
    scores = score(check, predicted)
    model = TrainedModel(
        project=project,
        recipe=recipe,
        encoder=encoder or "",
        folder=f"{project.pk}/{uuid4().hex}",
        label_ids=labels.ids,
        trained_on=len(training),
        checked_on=len(check),
        f1=scores.overall.f1 if scores.overall.gold else None,
        scores=scores.as_dict(),
        clearly_worse=_loses_to_live(project, labels, check, predicted),
        seconds=time.monotonic() - started,
    )
    tagger.save(model.path)
    _publish(run, model)
    _prune(project)
    refresh_window(run)
    if model.clearly_worse:
        return f"Model {model.version} did clearly worse on the check set, so it is not live."
    return f"Model {model.version} is live."


def _split_gold(project: Project, labels: Labels) -> tuple[list[Sentence], list[Sentence]]:
    """Sentences to train on, and the check set. No copy of a held-out text is trained on."""
    tests = set(project.imports.filter(split=Import.Split.TEST).values_list("pk", flat=True))
    rows = list(gold_sentences(project).defer("columns").order_by("pk"))
    held_out = {row.digest for row in rows if row.in_check_set or row.source_id in tests}
    training = [for_tagger(row, labels) for row in rows if row.digest not in held_out]
    check = [for_tagger(r, labels) for r in rows if r.in_check_set and r.source_id not in tests]
    return training, check


def _loses_to_live(
    project: Project, labels: Labels, check: list[Sentence], predicted: list[list[Span]]
) -> bool:
    if project.live_model is not None:
        with suppress(TaggerError):  # a live model that no longer loads is beaten by any other
            champion = predict(project.live_model, check, labels)
            return is_clearly_worse(check, predicted, [found.spans for found in champion])
    return False


def _publish(run: Run, model: TrainedModel) -> None:
    try:
        with run.publishing():
            project = lock_project(model.project)
            newest = project.trained_models.order_by("version").last()
            model.version = newest.version + 1 if newest else 1
            model.save()
            if not model.clearly_worse:
                project.live_model = model
                project.save(update_fields=["live_model"])
    except BaseException:
        shutil.rmtree(model.path)
        raise


def _prune(project: Project) -> None:
    """Old models lose their files. Their rows stay, for the learning curve."""
    project.refresh_from_db(fields=["live_model"])
    for model in project.trained_models.exclude(folder="").order_by("-version")[_MODELS_KEPT:]:
        if model != project.live_model:
            TrainedModel.objects.filter(pk=model.pk).update(folder="")
            shutil.rmtree(model.path, ignore_errors=True)
