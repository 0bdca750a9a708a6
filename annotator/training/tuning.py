"""Long training, while the loop's rounds go on: a thorough model, or a final one."""

from django.db.models import Max
from django.utils import timezone

from annotator.dictionaries.lexicons import lexicon_of
from annotator.jobs.models import Job
from annotator.jobs.operations import request_job
from annotator.jobs.runs import Run
from annotator.projects.labels import Labels
from annotator.training.basis import basis_of_long_run
from annotator.training.checking import judge, load_check_set, score_model
from annotator.training.gold import training_in_context, training_rows
from annotator.training.history import add_model, go_live, stored
from annotator.training.live import tagger_of
from annotator.training.models import TrainedModel
from annotator.training.window import decode_window
from tagger.messages import Message
from tagger.models.recipes import recipe_named
from tagger.models.tagger import Tagger
from tagger.text.documents import Sentence

_FIRST_AT = 200


def run_tuning(run: Run) -> Message:
    project, began = run.job.project, timezone.now()
    labels = Labels(project)
    training = training_in_context(project, labels)
    basis = basis_of_long_run(project, recipe_named(run.job.parameters["recipe"]))
    tagger = basis.train(training, project, lexicon_of(project, labels), run.progress)
    with stored(run, tagger, training, labels, began, basis) as model:
        del tagger  # the stored copy takes over
        project.refresh_from_db()
        labels = Labels(project)
        check = load_check_set(project, labels)
        score_model(model, check, labels, run.progress)
        project.refresh_from_db()
        verdict = judge(model, check, labels)
        model.clearly_worse = verdict.clearly_worse
        wins = verdict.matches_live and not verdict.clearly_worse
        if wins:
            _encode_ahead(run, model)
        window = decode_window(run, model, moving=False) if wins else []
        with run.publishing():
            now = add_model(model)
            # Meanwhile an admin may have pinned a model, rolled back, or chosen another recipe.
            rolled_back = (now.live_model_id or 0) < (project.live_model_id or 0)
            is_wanted = basis.recipe.is_like(recipe_named(now.recipe))
            overruled = now.live_model_pinned or rolled_back or not is_wanted
            if wins and not overruled:
                go_live(model, window, is_best=verdict.matches_best)
                answered_since = training_rows(project).filter(gold_at__gt=began).exists()
                request_job(project, Job.Kind.TRAIN if answered_since else Job.Kind.SUGGEST)
    if not wins:
        return Message(
            "Thorough model {version} did not beat the live model on the check set.",
            version=model.version,
        )
    if overruled:
        return Message(
            "Thorough model {version} won, but another has been chosen.", version=model.version
        )
    return Message("Thorough model {version} won, and is live.", version=model.version)


def _encode_ahead(run: Run, model: TrainedModel) -> None:
    """Fill the cache, so that the first round over the tuned encoder is as quick as any."""
    project, encoder = model.project, tagger_of(model).encoder
    texts = [
        *training_rows(project, with_check_set=True).values_list("text", flat=True),
        *project.predictions.values_list("sentence__text", flat=True),
    ]
    assert encoder is not None
    encoder.encode([Sentence(text) for text in texts], run.progress)


def run_final(run: Run) -> Message:
    """Learn from all the gold but a test split, by the recipe that the live model stands on."""
    project, began = run.job.project, timezone.now()
    labels, live = Labels(project), project.live_model
    recipe = recipe_named(project.recipe)
    if live and live.tuner and not live.tuner.origin:
        recipe = live.tuner.made_by
    elif live and not recipe.is_like(live.made_by):
        recipe = live.made_by.in_rounds
    basis = basis_of_long_run(project, recipe)
    training = training_in_context(project, labels, with_check_set=True)
    tagger = basis.train(training, project, lexicon_of(project, labels), run.progress)
    with (
        stored(run, tagger, training, labels, began, basis, final=True) as model,
        run.publishing(),
    ):
        add_model(model)
    return Message("Final model {version} is ready to download.", version=model.version)


def tune_if_due(model: TrainedModel, tagger: Tagger) -> None:
    """Fine-tune whenever the gold has doubled, if the recipe says so or a GPU makes it cheap."""
    project = model.project
    chosen = recipe_named(project.recipe)
    is_cheap = tagger.device.type == "cuda" and model.trained_on >= _FIRST_AT
    if chosen.tuned and chosen.is_like(model.made_by) and (chosen.fine_tuning or is_cheap):
        tries = project.jobs.filter(kind=Job.Kind.TUNE, parameters__recipe=chosen.tuned.name)
        tried = tries.aggregate(at=Max("created_at"))["at"] or project.created_at
        earlier = project.trained_models.filter(created_at__lte=tried, origin="")
        if model.trained_on >= 2 * earlier.aggregate(most=Max("trained_on", default=0))["most"]:
            request_job(project, Job.Kind.TUNE, recipe=chosen.tuned.name)
