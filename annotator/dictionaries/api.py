from typing import Annotated, Any

from django.shortcuts import get_object_or_404
from ninja import Field, File, Form, Router, Schema, UploadedFile

from annotator.accounts.models import SignedInRequest
from annotator.dictionaries import operations
from annotator.dictionaries.models import Dictionary
from annotator.dictionaries.trial import Example, Miss, Trial
from annotator.projects.access import get_project
from annotator.projects.labels import Labels
from annotator.projects.models import Project, Role

router = Router(tags=["dictionaries"])

_Line = Annotated[str, Field(pattern=r"^[^\x00\n]*$")]


class LinesIn(Schema):
    label: str
    lines: list[_Line] = Field(description="Phrases, /regular expressions/ and [{token patterns}]")


class DictionaryIn(LinesIn):
    name: _Line = Field("", max_length=100)


class DictionaryOut(Schema):
    id: int
    name: str
    label: str | None = Field(description="Null while its label is deleted")
    size: int


class LinesOut(DictionaryOut):
    lines: list[str]


class TrialOut(Schema):
    searched: int = Field(description="Sentences of the pile: as many as a moment allows")
    is_whole: bool
    matches: int
    examples: list[Example]
    gold_searched: int
    right: int
    wrong: int
    precision: float | None
    worst: list[Miss]


@router.get("/projects/{slug}/dictionaries", response=list[DictionaryOut])
def dictionaries(request: SignedInRequest, slug: str) -> list[dict[str, Any]]:
    """The project's dictionaries and rules."""
    project = get_project(request.user, slug, Role.MANAGER)
    return _described(project, *project.dictionaries.defer("lines").order_by("pk"))


@router.post("/projects/{slug}/dictionaries", response=DictionaryOut)
def add_dictionary(request: SignedInRequest, slug: str, body: DictionaryIn) -> dict[str, Any]:
    """Add phrases and rules for a label."""
    new = Dictionary(project=get_project(request.user, slug))
    return _described(new.project, operations.save_dictionary(request.user, new, **dict(body)))[0]


@router.post("/projects/{slug}/dictionaries/files", response=list[DictionaryOut])
def upload_dictionaries(
    request: SignedInRequest, slug: str, files: File[list[UploadedFile]], label: Form[str] = ""
) -> list[dict[str, Any]]:
    """Lines that name no label get `label`, or else their file's name."""
    project = get_project(request.user, slug)
    return _described(project, *operations.upload_dictionaries(request.user, project, files, label))


@router.post("/projects/{slug}/dictionaries/trial", response=TrialOut)
def try_lines(request: SignedInRequest, slug: str, body: LinesIn) -> Trial:
    """What these lines would match in the pile, and their precision against the gold."""
    return operations.preview(request.user, get_project(request.user, slug), **dict(body))


@router.get("/projects/{slug}/dictionaries/{int:id}", response=LinesOut)
def dictionary(request: SignedInRequest, slug: str, id: int) -> dict[str, Any]:
    """A dictionary with its lines."""
    one = _get(request, slug, id)
    return _described(one.project, one)[0] | {"lines": one.lines.split("\n") if one.lines else []}


@router.put("/projects/{slug}/dictionaries/{int:id}", response=DictionaryOut)
def replace_dictionary(
    request: SignedInRequest, slug: str, id: int, body: DictionaryIn
) -> dict[str, Any]:
    """Replace a dictionary's name, label and lines."""
    one = _get(request, slug, id)
    return _described(one.project, operations.save_dictionary(request.user, one, **dict(body)))[0]


@router.delete("/projects/{slug}/dictionaries/{int:id}", response={204: None})
def delete_dictionary(request: SignedInRequest, slug: str, id: int) -> None:
    """Delete a dictionary."""
    operations.delete_dictionary(request.user, _get(request, slug, id))


def _get(request: SignedInRequest, slug: str, pk: int) -> Dictionary:
    return get_object_or_404(get_project(request.user, slug, Role.MANAGER).dictionaries, pk=pk)


def _described(project: Project, *rows: Dictionary) -> list[dict[str, Any]]:
    labels = Labels(project)
    return [
        {"id": row.pk, "name": row.name, "label": labels.name_of(row.label_id), "size": row.size}
        for row in rows
    ]
