from datetime import datetime
from typing import Annotated, Any, Literal

from django.db.models import QuerySet
from django.http import Http404, HttpResponseBase
from django.shortcuts import get_object_or_404
from ninja import Field, File, Router, Schema, UploadedFile

from annotator.accounts.models import SignedInRequest
from annotator.jobs.models import Job
from annotator.labelling.schemas import SuggestionSchema
from annotator.projects.access import get_project
from annotator.projects.models import Role
from annotator.training import asking, downloads, operations, report, starts
from annotator.training.models import TrainedModel
from tagger.models.recipes import COMPARED
from tagger.scoring.explanation import Explanation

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
    origin: str = Field(description="Where it is from, unless it was trained here")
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


class ExplainIn(Schema):
    text: str = Field(min_length=0)


class ExplanationOut(Schema):
    tokens: list[str]
    tags: list[str]
    emissions: list[list[float]]
    marginals: list[list[float]]
    path: list[int] = Field(description="The tags that decoding chose")
    greedy: list[int] = Field(description="Each token's best tag by its emission alone")
    transitions: list[list[float | None]] = Field(
        description="From and to, with START and END after the tags. Null is forbidden"
    )


class CompareIn(Schema):
    recipes: list[str] = Field(list(COMPARED), max_length=100)


class OutcomeOut(Schema):
    recipe: str
    f1: float
    interval: tuple[float, float]
    training_seconds: float
    sentences_a_second: float
    megabytes: float
    failure: str | None


class ComparisonOut(Schema):
    job: JobOut
    trained_on: int
    checked_on: int
    outcomes: list[OutcomeOut]


class StartIn(Schema):
    project: str = Field(description="The slug of a project that you manage")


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
    found = asking.tag_texts(request.user, get_project(request.user, slug), body.texts)
    pairs = zip(body.texts, found, strict=True)
    return {"results": [{"text": text, "spans": spans} for text, spans in pairs]}


@router.post("/projects/{slug}/explain", response=ExplanationOut)
def explain(request: SignedInRequest, slug: str, body: ExplainIn) -> Explanation:
    """Why the live model tags a sentence as it does."""
    return asking.explain_text(request.user, get_project(request.user, slug), body.text)


@router.post("/projects/{slug}/comparison", response=JobOut)
def compare(request: SignedInRequest, slug: str, body: CompareIn) -> Job:
    """Train these recipes on the gold, and score them on the check set."""
    return operations.start_comparison(request.user, get_project(request.user, slug), body.recipes)


@router.get("/projects/{slug}/comparison", response=ComparisonOut)
def comparison(request: SignedInRequest, slug: str) -> dict[str, Any]:
    """The latest comparison, as far as it has come, best first."""
    found, outcomes = report.last_comparison(get_project(request.user, slug, Role.MANAGER))
    if found is None:
        raise Http404
    rows = [vars(one) | {"failure": one.failure and str(one.failure)} for one in outcomes]
    return vars(found) | {"job": found.job, "outcomes": rows}


@router.put("/projects/{slug}/start", response=JobOut)
def start_from_project(request: SignedInRequest, slug: str, body: StartIn) -> Job:
    """Have new models start from another project's live model."""
    project = get_project(request.user, slug, Role.MANAGER)
    return starts.start_from_project(request.user, project, get_project(request.user, body.project))


@router.post("/projects/{slug}/start", response=JobOut)
def start_from_upload(request: SignedInRequest, slug: str, model: File[UploadedFile]) -> Job:
    """Have new models start from the model in this zip."""
    return starts.start_from_upload(request.user, get_project(request.user, slug), model)


@router.delete("/projects/{slug}/start", response={204: None})
def start_from_nothing(request: SignedInRequest, slug: str) -> None:
    """Have new models start from nothing again."""
    starts.start_from_nothing(request.user, get_project(request.user, slug))
