"""Creating projects, and changing their members and settings."""

from collections.abc import Sequence
from itertools import count
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.text import slugify

from annotator.accounts.operations import Actor, require_admin
from annotator.projects.access import require_role
from annotator.projects.label_changes import add_labels
from annotator.projects.models import Project, Role
from annotator.training.operations import request_suggestions, request_training
from tagger.errors import TaggerError, quoted
from tagger.models.recipes import RECIPES


@transaction.atomic
def create_project(
    actor: Actor,
    name: str,
    *,
    slug: str | None = None,
    labels: Sequence[str] = (),
    language: str = "",
    description: str = "",
    task: str = "",
) -> Project:
    require_admin(actor)
    project = Project(
        slug=_free_slug(name) if slug is None else slug,
        name=name,
        task=task or Project.Task.ENTITIES,
        description=description,
        language=language,
        language_given=bool(language),
    )
    try:
        Project._meta.get_field("slug").clean(project.slug, project)
    except ValidationError:
        raise TaggerError(
            "{slug} cannot be a project's slug. "
            "Use up to 60 letters, digits, hyphens and underscores.",
            slug=quoted(project.slug),
        ) from None
    project.save()
    add_labels(actor, project, labels)
    return project


def _free_slug(name: str) -> str:
    stem = slugify(name, allow_unicode=True)[:50] or "project"
    candidates = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(slug for slug in candidates if not Project.objects.filter(slug=slug).exists())


@transaction.atomic
def change_settings(actor: Actor, project: Project, language: str, **settings: Any) -> None:
    """An empty language leaves it to be detected from the text."""
    require_role(actor, project, Role.MANAGER)
    if settings.get("recipe") == "rules" != project.recipe and not project.dictionaries.exists():
        raise TaggerError("There are no rules or dictionaries yet. Add some under Labels.")
    chosen = language or project.language
    Project.objects.filter(pk=project.pk).update(
        language=chosen, language_given=bool(language), **settings
    )
    if chosen != project.language or settings.get("recipe", project.recipe) != project.recipe:
        request_training(project)
    request_suggestions(project)


def choose_recipe(actor: Actor, project: Project, name: str) -> None:
    if name not in RECIPES:
        raise TaggerError(
            'There is no recipe "{name}". Choose from {choices}.',
            name=name,
            choices=", ".join(RECIPES),
        )
    change_settings(actor, project, project.language if project.language_given else "", recipe=name)


def set_guidelines(actor: Actor, project: Project, guidelines: str) -> None:
    require_role(actor, project, Role.MANAGER)
    Project.objects.filter(pk=project.pk).update(guidelines=guidelines)
