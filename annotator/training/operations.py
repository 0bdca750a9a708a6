"""Asking for training, and choosing what is live. The work itself happens in a worker."""

from collections.abc import Sequence
from typing import Literal

from django.conf import settings
from django.db import transaction

from annotator.accounts.models import User
from annotator.errors import Conflict
from annotator.jobs.models import Job
from annotator.jobs.operations import (
    active_jobs,
    cancel_jobs,
    last_finished,
    request_job,
)
from annotator.labelling.queries import gold_sentences, tally
from annotator.projects.access import lock_project, require_role
from annotator.projects.models import Project, Role
from annotator.training.models import TrainedModel
from tagger.errors import TaggerError
from tagger.messages import Message
from tagger.models.hub import encoder_for
from tagger.models.recipes import RECIPES, recipe_named
from tagger.text.predictions import CAUTION_LEVELS

FIRST_MODEL_AT = 10
NO_ENTITIES = Message("There are no entities to learn from yet. Label at least one.")

Training = Literal["round", "afresh", "thorough", "final"]

NO_MODEL = Message("This project has no model yet. Label some sentences first.")
TOO_FEW_TO_COMPARE = Message(
    "Comparing takes labels both in the check set and outside it. Label more."
)


def request_training(project: Project) -> None:
    """There is something new to learn from."""
    has_its_own = project.live_model_id not in (None, project.start_model_id)
    if has_its_own or tally(project).done >= FIRST_MODEL_AT:
        request_job(project, Job.Kind.TRAIN)


def request_suggestions(project: Project) -> None:
    """Have the window refilled, unless that has already failed with this model."""
    if project.live_model is not None and not failed_suggesting(project):
        request_job(project, Job.Kind.SUGGEST)


def failed_suggesting(project: Project) -> Job | None:
    last, live = last_finished(project, Job.Kind.SUGGEST), project.live_model
    failed = last and live and last.state == Job.State.FAILED and last.created_at > live.created_at
    return last if failed else None


def encoder_name(project: Project, recipe: str) -> str:
    return settings.ENCODER or encoder_for(project.language, recipe_named(recipe))


def start_training(user: User, project: Project, kind: Training = "round") -> Job:
    require_role(user, project, Role.MANAGER)
    if not gold_sentences(project).exclude(gold=[]).exists():
        raise Conflict(NO_ENTITIES)
    if kind in ("round", "afresh"):
        return request_job(
            project, Job.Kind.TRAIN, user, **({} if kind == "round" else {kind: True})
        )
    if kind == "final":
        return _request_long_job(user, project, Job.Kind.FINAL)
    if not (tuned := recipe_named(project.recipe).tuned):
        raise Conflict(
            "Thorough training builds on the quick model. Choose that in Settings first."
        )
    return _request_long_job(user, project, Job.Kind.TUNE, recipe=tuned.name)


def start_comparison(user: User, project: Project, recipes: Sequence[str]) -> Job:
    require_role(user, project, Role.MANAGER)
    names = list(dict.fromkeys(recipe_named(name).name for name in recipes))
    if not names:
        raise TaggerError("Choose at least one recipe.")
    marked = gold_sentences(project).exclude(gold=[])
    if not all(marked.filter(in_check_set=side).exists() for side in (True, False)):
        raise Conflict(TOO_FEW_TO_COMPARE)
    if active_jobs(project).filter(kind=Job.Kind.COMPARE).exists():
        raise Conflict("A comparison is under way. Wait for it, or cancel it.")
    return request_job(project, Job.Kind.COMPARE, user, recipes=names)


def start_tagging_pile(user: User, project: Project) -> Job:
    require_role(user, project, Role.MANAGER)
    if project.live_model_id is None:
        raise Conflict(NO_MODEL)
    if (counts := tally(project)).done == counts.sentences:
        raise Conflict("Every sentence has gold, so there is no pile to tag.")
    return _request_long_job(user, project, Job.Kind.PILE)


def _request_long_job(user: User, project: Project, kind: Job.Kind, **parameters: str) -> Job:
    """A second press must not queue the same long work again."""
    under_way = active_jobs(project).filter(kind=kind).first()
    return under_way or request_job(project, kind, user, **parameters)


def cancel_training(user: User, project: Project) -> int:
    require_role(user, project, Role.MANAGER)
    return cancel_jobs(project.jobs.filter(kind=Job.Kind.TRAIN))


def cancel_job(user: User, project: Project, job_id: int) -> int:
    jobs = project.jobs.filter(pk=job_id)
    is_reviewers = jobs.filter(kind__in=[Job.Kind.AUDIT, Job.Kind.BULK]).exists()
    require_role(user, project, Role.REVIEWER if is_reviewers else Role.MANAGER)
    return cancel_jobs(jobs)


@transaction.atomic
def make_live(user: User, model: TrainedModel, pinned: bool = False) -> None:
    """Roll back, or overrule the gate. Later models start from this one, and are held to it.

    None of them replaces it while it is pinned.
    """
    require_role(user, model.project, Role.MANAGER)
    project = lock_project(model.project)
    model.refresh_from_db(fields=["folder"])
    require_files(model)
    if model.final:
        raise Conflict("A final model has learned from the check set, so it cannot be live.")
    Project.objects.filter(pk=project.pk).update(
        live_model=model, best_model=model, live_model_pinned=pinned
    )
    if not model.stands_in_for(project.recipe):
        adopt_recipe(project, model)
    unpinned = project.live_model_id == model.pk and project.live_model_pinned and not pinned
    request_job(project, Job.Kind.TRAIN if unpinned else Job.Kind.SUGGEST)


def adopt_recipe(project: Project, model: TrainedModel) -> None:
    """So that later rounds can go on from this model."""
    if not model.made_by.is_like(RECIPES[project.recipe]):
        project.recipe = next(name for name, one in RECIPES.items() if one.is_like(model.made_by))
        project.save(update_fields=["recipe"])


def retire_live(project: Project) -> None:
    """No model suggests until the next, which then has no rival."""
    project.live_model = project.best_model = None
    project.live_model_pinned = False
    project.save(update_fields=["live_model", "best_model", "live_model_pinned"])
    project.predictions.all().delete()


def require_files(model: TrainedModel) -> None:
    if not model.folder:
        raise Conflict(
            "Model {version} is too old: its files have been removed.", version=model.version
        )


def set_caution(user: User, project: Project, level: int) -> None:
    """Trade the suggestions' recall for precision, or the reverse, from the next sentence on."""
    require_role(user, project, Role.MANAGER)
    if level not in CAUTION_LEVELS:
        raise TaggerError(
            "Caution goes from {least} to {most}.", least=CAUTION_LEVELS[0], most=CAUTION_LEVELS[-1]
        )
    Project.objects.filter(pk=project.pk).update(caution=level)
