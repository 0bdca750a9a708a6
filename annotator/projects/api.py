from dataclasses import asdict
from typing import Any

from ninja import Field, Router, Schema

from annotator.accounts.models import SignedInRequest
from annotator.projects.access import get_project
from annotator.projects.label_changes import add_labels
from annotator.projects.labels import Labels
from annotator.projects.models import Project
from annotator.projects.operations import choose_recipe
from annotator.projects.status import Notice, status_of

router = Router(tags=["projects"])


class ModelOut(Schema):
    version: int
    recipe: str
    trained_on: int
    f1: float | None


class LabelOut(Schema):
    id: int
    name: str
    key: str
    colour: int
    description: str


class LabelIn(Schema):
    name: str = Field(min_length=1)


class RecipeIn(Schema):
    recipe: str


class ProjectOut(Schema):
    slug: str
    name: str
    task: str
    recipe: str
    language: str
    labels: list[LabelOut]
    former_labels: dict[str, str | None] = Field(description="What each old name is now")
    label_set: int | None
    sentences: int
    done: int
    busy: bool
    model: ModelOut | None
    notices: list[Notice]


def describe(project: Project) -> ProjectOut:
    status, labels = status_of(project), Labels(project)
    fields: dict[str, Any] = {
        "labels": labels.all,
        "former_labels": {name: labels.name_of(pk) for name, pk in labels.former_ids.items()},
        "busy": bool(status.jobs),
        "model": project.live_model,
        "notices": status.notices,
    }
    return ProjectOut(
        slug=project.slug,
        name=project.name,
        task=project.task,
        recipe=project.recipe,
        language=project.language,
        label_set=project.label_set_id,
        **asdict(status.tally),
        **fields,
    )


@router.get("/projects/{slug}", response=ProjectOut)
def project(request: SignedInRequest, slug: str) -> ProjectOut:
    """Progress and the live model. `busy` means that a job is queued or running."""
    return describe(get_project(request.user, slug))


@router.post("/projects/{slug}/labels", response=ProjectOut)
def add_label(request: SignedInRequest, slug: str, body: LabelIn) -> ProjectOut:
    """Add a label, unless the project has it."""
    project = get_project(request.user, slug)
    add_labels(request.user, project, [body.name])
    return describe(project)


@router.put("/projects/{slug}/recipe", response=ProjectOut)
def set_recipe(request: SignedInRequest, slug: str, body: RecipeIn) -> ProjectOut:
    """Choose the recipe that the project's models are trained by."""
    choose_recipe(request.user, get_project(request.user, slug), body.recipe)
    return describe(get_project(request.user, slug))
