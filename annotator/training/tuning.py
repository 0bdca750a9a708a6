"""Long training, while the loop's rounds go on: a thorough model, or a final one."""

from django.db.models import Max
from django.utils import timezone

from annotator.jobs.models import Job
from annotator.jobs.operations import request_job
from annotator.jobs.runs import Run
from annotator.projects.labels import Labels
from annotator.training.checking import judge, score_model
from annotator.training.encoders import encoder_name
from annotator.training.gold import load_check_set, training_in_context, training_rows
from annotator.training.history import add_model, go_live, stored
from annotator.training.live import tagger_of
from annotator.training.models import TrainedModel
from annotator.training.window import decode_window
from tagger.learning.training import train
from tagger.messages import Message
from tagger.models.recipes import FEATURES, QUICK, THOROUGH
from tagger.models.tagger import Tagger
from tagger.text.documents import Sentence

_FIRST_AT = 200


def run_tuning(run: Run) -> Message:
    project, began = run.job.project, timezone.now()
    labels = Labels(project)
    training = training_in_context(project, labels)
    encoder = encoder_name(project, THOROUGH.name)
    tagger = train(
        training, THOROUGH.name, language=project.language, encoder=encoder, progress=run.progress
    )
    with stored(run, tagger, training, labels, began, encoder=encoder) as model:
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
            overruled = now.live_model_pinned or rolled_back or now.recipe != QUICK.name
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
    recipe = THOROUGH.name if live and live.tuner else live.recipe if live else project.recipe
    encoder = "" if recipe == FEATURES.name else encoder_name(project, recipe)
    training = training_in_context(project, labels, with_check_set=True)
    tagger = train(
        training, recipe, language=project.language, encoder=encoder, progress=run.progress
    )
    with (
        stored(run, tagger, training, labels, began, encoder=encoder, final=True) as model,
        run.publishing(),
    ):
        add_model(model)
    return Message("Final model {version} is ready to download.", version=model.version)


def tune_if_cheap(model: TrainedModel, tagger: Tagger) -> None:
    """With a GPU, ask for a thorough model whenever the gold has doubled since the last try."""
    project = model.project
    if (
        tagger.device.type == "cuda"
        and model.recipe == QUICK.name
        and model.trained_on >= _FIRST_AT
    ):
        tried = project.jobs.filter(kind=Job.Kind.TUNE).aggregate(at=Max("created_at"))["at"]
        earlier = project.trained_models.filter(created_at__lte=tried or project.created_at)
        if model.trained_on >= 2 * earlier.aggregate(most=Max("trained_on", default=0))["most"]:
            request_job(project, Job.Kind.TUNE)
