from datetime import datetime
from typing import Annotated, Any, Literal

from django.db.models import QuerySet
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema

from annotator.accounts.models import SignedInRequest
from annotator.jobs.models import Job
from annotator.labelling.schemas import SuggestionSchema
from annotator.projects.access import get_project
from annotator.projects.models import Role
from annotator.training import downloads, operations, report
from annotator.training.models import TrainedModel

router = Router(tags=["training"])


class JobOut(Schema):
    id: int
    kind: str
    state: str
    stage: str
    progress: float
    seconds_left: float | None = Field(description="An estimate, for this stage")
    message: str


class CancelledOut(Schema):
    cancelled: int


class HistoryOut(Schema):
    version: int
    recipe: str
    final: bool
    trained_on: int
    checked_on: int
    f1: float | None
    interval: tuple[float, float] | None = Field(description="95% confidence interval of F1")
    clearly_worse: bool
    created_at: datetime


class LiveIn(Schema):
    version: int
    pinned: bool = False


class TagIn(Schema):
    # A constraint makes pydantic refuse lone surrogates too, which no encoder can take.
    texts: list[Annotated[str, Field(min_length=0)]] = Field(max_length=10_000)


class TaggedText(Schema):
    text: str
    spans: list[SuggestionSchema]


class TagOut(Schema):
    results: list[TaggedText]


@router.post("/projects/{slug}/train", response=JobOut)
def train(request: SignedInRequest, slug: str, kind: operations.Training = "round") -> Job:
    """Queue a training run, or return the one that is queued already."""
    return operations.start_training(request.user, get_project(request.user, slug), kind)


@router.delete("/projects/{slug}/train", response=CancelledOut)
def cancel_training(request: SignedInRequest, slug: str) -> CancelledOut:
    """Cancel the training that is running or queued."""
    project = get_project(request.user, slug)
    return CancelledOut(cancelled=operations.cancel_training(request.user, project))


@router.get("/projects/{slug}/jobs/{id}", response=JobOut)
def job(request: SignedInRequest, slug: str, id: int) -> Job:
    """A job's progress, and its outcome or the reason that it failed."""
    return get_object_or_404(get_project(request.user, slug, Role.REVIEWER).jobs, pk=id)


@router.delete("/projects/{slug}/jobs/{id}", response=CancelledOut)
def cancel_job(request: SignedInRequest, slug: str, id: int) -> CancelledOut:
    project = get_project(request.user, slug)
    return CancelledOut(cancelled=operations.cancel_job(request.user, project, id))


@router.get("/projects/{slug}/models", response=list[HistoryOut])
def models(request: SignedInRequest, slug: str) -> QuerySet[TrainedModel]:
    """The models that still have their files, newest first."""
    return report.kept_models(get_project(request.user, slug, Role.MANAGER))


@router.put("/projects/{slug}/live", response=HistoryOut)
def make_live(request: SignedInRequest, slug: str, body: LiveIn) -> TrainedModel:
    """Roll back, overrule the gate, or pin a model so that no later one replaces it."""
    model = report.get_model(request.user, slug, body.version)
    operations.make_live(request.user, model, body.pinned)
    return model


@router.get("/projects/{slug}/models/{version}/download")
def download_model(request: SignedInRequest, slug: str, version: int) -> HttpResponseBase:
    """A zip of the model, its encoder and its card."""
    return downloads.model_archive(request.user, report.get_model(request.user, slug, version))


@router.post("/projects/{slug}/predictions", response=JobOut)
def tag_pile(request: SignedInRequest, slug: str) -> Job:
    """Have the live model tag every sentence that has no gold."""
    return operations.start_tagging_pile(request.user, get_project(request.user, slug))


@router.get("/projects/{slug}/predictions")
def download_predictions(
    request: SignedInRequest, slug: str, format: Literal["jsonl", "conll"] = "jsonl"
) -> HttpResponseBase:
    """The pile as it was last tagged."""
    return downloads.predictions_file(request.user, get_project(request.user, slug), format)


@router.post("/projects/{slug}/tag", response=TagOut)
def tag(request: SignedInRequest, slug: str, body: TagIn) -> dict[str, Any]:
    """Tag texts with the live model."""
    found = operations.tag_texts(request.user, get_project(request.user, slug), body.texts)
    pairs = zip(body.texts, found, strict=True)
    return {"results": [{"text": text, "spans": spans} for text, spans in pairs]}
