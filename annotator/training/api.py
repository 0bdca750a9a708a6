from typing import Annotated, Any

from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema

from annotator.accounts.models import SignedInRequest
from annotator.jobs.models import Job
from annotator.labelling.api import SuggestionSchema
from annotator.projects.access import get_project
from annotator.projects.models import Role
from annotator.training import operations

router = Router(tags=["training"])


class JobOut(Schema):
    id: int
    kind: str
    state: str
    stage: str
    progress: float
    message: str


class CancelledOut(Schema):
    cancelled: int


class TagIn(Schema):
    # A constraint makes pydantic refuse lone surrogates too, which no encoder can take.
    texts: list[Annotated[str, Field(min_length=0)]] = Field(max_length=10_000)


class TaggedText(Schema):
    text: str
    spans: list[SuggestionSchema]


class TagOut(Schema):
    results: list[TaggedText]


@router.post("/projects/{slug}/train", response=JobOut)
def train(request: SignedInRequest, slug: str) -> Job:
    """Queue a training run, or return the one that is queued already."""
    return operations.start_training(request.user, get_project(request.user, slug))


@router.delete("/projects/{slug}/train", response=CancelledOut)
def cancel_training(request: SignedInRequest, slug: str) -> CancelledOut:
    """Cancel the training that is running or queued."""
    project = get_project(request.user, slug)
    return CancelledOut(cancelled=operations.cancel_training(request.user, project))


@router.get("/projects/{slug}/jobs/{id}", response=JobOut)
def job(request: SignedInRequest, slug: str, id: int) -> Job:
    """A job's progress, and its outcome or the reason that it failed."""
    return get_object_or_404(get_project(request.user, slug, Role.MANAGER).jobs, pk=id)


@router.post("/projects/{slug}/tag", response=TagOut)
def tag(request: SignedInRequest, slug: str, body: TagIn) -> dict[str, Any]:
    """Tag texts with the live model."""
    found = operations.tag_texts(request.user, get_project(request.user, slug), body.texts)
    pairs = zip(body.texts, found, strict=True)
    return {"results": [{"text": text, "spans": spans} for text, spans in pairs]}
