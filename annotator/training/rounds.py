"""One round of the loop: train on the gold, score on the check set, gate, and suggest."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from django.utils import timezone

from annotator.jobs.models import Job
from annotator.jobs.operations import prune_jobs, request_job
from annotator.jobs.runs import Run
from annotator.projects.labels import Labels
from annotator.projects.models import Project
from annotator.training.checking import Verdict, judge, score_model
from annotator.training.encoders import ready_encoder
from annotator.training.gold import load_check_set, training_sentences, unlabelled_sentences
from annotator.training.history import add_model, go_live, stored
from annotator.training.live import tagger_of
from annotator.training.models import TrainedModel
from annotator.training.operations import NO_ENTITIES
from annotator.training.tuning import tune_if_cheap
from annotator.training.window import decode_window
from tagger.errors import TaggerError
from tagger.learning.training import train
from tagger.learning.updating import update
from tagger.messages import Message
from tagger.models.folder import OWN_ENCODER, read_config
from tagger.models.recipes import COMPACT, FEATURES, QUICK, THOROUGH
from tagger.models.tagger import Tagger
from tagger.text.documents import Sentence

_UNOPPOSED = Verdict(clearly_worse=False, matches_live=True, matches_best=True)


def run_training(run: Run) -> Message:
    project, began = run.job.project, timezone.now()
    labels = Labels(project)
    training, check = training_sentences(project, labels), load_check_set(project, labels)
    if not any(sentence.spans for sentence in training):
        held_out = any(sentence.spans for sentence in check.gold)
        return (
            Message("Every entity so far is in the check set. Label more.")
            if held_out
            else NO_ENTITIES
        )

    encoder = ready_encoder(run) or ""
    tuner = _tuner(project, encoder)
    tagger = _learn(run, training, labels, encoder, tuner)
    with stored(run, tagger, training, labels, began, encoder=encoder, tuned_by=tuner) as model:
        score_model(model, check, labels, run.progress)
        verdict = _UNOPPOSED if _is_of_a_new_size(model) else judge(model, check, labels)
        model.clearly_worse = verdict.clearly_worse
        wins = not (verdict.clearly_worse or project.live_model_pinned)
        window = decode_window(run, model, moving=not project.predictions.exists()) if wins else []
        with run.publishing():
            now = add_model(model)
            # An admin, or a thorough run, may have changed the live model since this run began.
            wins &= now.live_model_id == project.live_model_id and not now.live_model_pinned
            if wins:
                go_live(model, window, verdict.matches_best)
            request_job(project, Job.Kind.SUGGEST)
    prune_jobs(project)
    tune_if_cheap(model, tagger)
    return _outcome(model, wins)


def _outcome(model: TrainedModel, wins: bool) -> Message:
    if model.clearly_worse:
        return Message(
            "Model {version} did clearly worse on the check set, so it is not live.",
            version=model.version,
        )
    if wins:
        return Message("Model {version} is live.", version=model.version)
    return Message("Model {version} is ready, but another has been chosen.", version=model.version)


def _is_of_a_new_size(model: TrainedModel) -> bool:
    """An admin who has chosen the compact model has accepted that it is worse."""
    live = model.project.live_model
    return live is not None and live.recipe != model.recipe == COMPACT.name


def _tuner(project: Project, encoder: str) -> TrainedModel | None:
    """The thorough model whose encoder this round goes on over."""
    live = project.live_model
    if live and live.tuner and live.encoder == encoder and project.recipe == QUICK.name:
        with suppress(TaggerError):  # if its files are gone, the pretrained encoder serves
            tagger_of(live)
            return live.tuner
    return None


def _learn(
    run: Run, training: Sequence[Sentence], labels: Labels, encoder: str, tuner: TrainedModel | None
) -> Tagger:
    """Go on from the live model where that will do, and else train afresh."""
    project, live = run.job.project, run.job.project.live_model
    recipe = project.recipe if encoder else FEATURES.name
    alike = live and (live.encoder, live.tuner, live.label_ids) == (encoder, tuner, labels.ids)
    afresh = run.job.parameters.get("afresh")
    if live and alike and live.recipe in (recipe, THOROUGH.name) and not afresh:
        with suppress(TaggerError):  # a live model that no longer loads is replaced
            if tagger := update(tagger_of(live), training, live.version, run.progress):
                return tagger
    name = str(tuner.path / OWN_ENCODER) if tuner else encoder
    sentences = [*training, *unlabelled_sentences(project)]
    tagger = train(
        sentences, recipe, language=project.language, encoder=name, progress=run.progress
    )
    # A tuned encoder has seen all the folds, so they would flatter the model.
    return replace(tagger, calibration=read_config(tuner.path).calibration) if tuner else tagger
