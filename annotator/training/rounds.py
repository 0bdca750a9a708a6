"""One round of the loop: train on the gold, score on the check set, gate, and suggest."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from django.utils import timezone

from annotator.dictionaries.lexicons import lexicon_of
from annotator.jobs.models import Job
from annotator.jobs.operations import prune_jobs, request_job
from annotator.jobs.runs import Run
from annotator.projects.labels import Labels
from annotator.training.basis import Basis, basis_of_round
from annotator.training.checking import Verdict, judge, load_check_set, score_model
from annotator.training.gold import training_sentences, unlabelled_sentences
from annotator.training.history import add_model, go_live, stored
from annotator.training.live import tagger_of
from annotator.training.models import TrainedModel
from annotator.training.operations import NO_ENTITIES
from annotator.training.tuning import tune_if_due
from annotator.training.window import decode_window
from tagger.errors import TaggerError
from tagger.learning.updating import update
from tagger.messages import Message
from tagger.models.folder import read_config
from tagger.models.recipes import recipe_named
from tagger.models.tagger import Tagger
from tagger.text.documents import Sentence
from tagger.text.lexicon import Lexicon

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

    basis = basis_of_round(run)
    tagger = _learn(run, training, labels, basis)
    with stored(run, tagger, training, labels, began, basis) as model:
        score_model(model, check, labels, run.progress)
        verdict = _UNOPPOSED if _is_newly_chosen(model) else judge(model, check, labels)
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
    tune_if_due(model, tagger)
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


def _is_newly_chosen(model: TrainedModel) -> bool:
    """An admin who has chosen another recipe has accepted that it may be worse."""
    live, chosen = model.project.live_model, recipe_named(model.project.recipe)
    if live is None or live.stands_in_for(chosen.name):
        return False
    if chosen.learning == "nothing":
        return True  # it is just the rules as they now stand
    return chosen.is_like(model.made_by) and not chosen.is_like(live.made_by)


def _learn(run: Run, training: Sequence[Sentence], labels: Labels, basis: Basis) -> Tagger:
    """Go on from the live model where that will do, and else train afresh."""
    project, live = run.job.project, run.job.project.live_model
    lexicon, afresh = lexicon_of(project, labels), run.job.parameters.get("afresh")
    if live and basis.is_under(live) and live.label_ids == labels.ids and not afresh:
        with suppress(TaggerError):  # a live model that no longer loads is replaced
            last = tagger_of(live)
            if lexicon.entries == (last.sources.lexicon or Lexicon(())).entries and (
                tagger := update(last, training, live.version, run.progress)
            ):
                return tagger
    sentences = [*training, *unlabelled_sentences(project)]
    tagger = basis.train(sentences, project, lexicon, run.progress)
    if basis.tuner and not basis.start:
        # A tuned encoder has seen all the folds, so they would flatter the model.
        return replace(tagger, calibration=read_config(basis.tuner.files()).calibration)
    return tagger
