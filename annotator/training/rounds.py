"""One round of the loop: train on the gold, score on the check set, gate, and suggest."""

import shutil
import time
from contextlib import suppress
from uuid import uuid4

from annotator.jobs.models import Job
from annotator.jobs.operations import prune_jobs, request_job
from annotator.jobs.runs import Run
from annotator.projects.access import lock_project
from annotator.projects.labels import Labels
from annotator.projects.models import Project
from annotator.training.encoders import ready_encoder
from annotator.training.gold import Gold, load_gold
from annotator.training.live import predict
from annotator.training.models import TrainedModel
from annotator.training.operations import NO_ENTITIES
from annotator.training.window import decode_window, store_window
from tagger.errors import TaggerError
from tagger.learning.training import train
from tagger.scoring.bootstrap import is_clearly_worse
from tagger.scoring.scores import score
from tagger.text.spans import Span

_MODELS_KEPT = 5


def run_training(run: Run) -> str:
    project, started = run.job.project, time.monotonic()
    labels = Labels(project)
    gold = load_gold(project, labels)
    training, check = gold.training, gold.check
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
        clearly_worse=_loses_to_live(project, labels, gold, predicted),
        seconds=time.monotonic() - started,
    )
    tagger.save(model.path)
    _publish(run, model)
    _prune(project)
    prune_jobs(project)
    if model.clearly_worse:
        return f"Model {model.version} did clearly worse on the check set, so it is not live."
    if model != project.live_model:
        return f"Model {model.version} is ready, but an admin has chosen the live model."
    return f"Model {model.version} is live."


def _loses_to_live(
    project: Project, labels: Labels, gold: Gold, predicted: list[list[Span]]
) -> bool:
    if project.live_model is not None:
        with suppress(TaggerError):  # a live model that no longer loads is beaten by any other
            fair = [i for i, s in enumerate(gold.check) if s.text not in gold.also_outside_check]
            check = [gold.check[i] for i in fair]
            champion = [found.spans for found in predict(project.live_model, check, labels)]
            return is_clearly_worse(check, [predicted[i] for i in fair], champion)
    return False


def _publish(run: Run, model: TrainedModel) -> None:
    """A model goes live together with its suggestions, so that no sentence arrives without any."""
    wins = not (model.clearly_worse or model.project.live_model_pinned)
    try:
        window = decode_window(run, model) if wins else []
        with run.publishing():
            project = lock_project(model.project)
            newest = project.trained_models.order_by("version").last()
            model.version = newest.version + 1 if newest else 1
            model.save()
            # An admin may have chosen another model since this run began.
            if wins and project.live_model_id == model.project.live_model_id:
                project.live_model = model
                project.save(update_fields=["live_model"])
                store_window(project, window)
            else:
                request_job(project, Job.Kind.SUGGEST)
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
