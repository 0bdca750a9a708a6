from dataclasses import asdict
from typing import Any

from django.db.models import QuerySet
from ninja import Field, Query, Router, Schema, Status

from annotator.accounts.models import SignedInRequest
from annotator.accounts.operations import user_named
from annotator.errors import refuse_unknown
from annotator.jobs.models import Job
from annotator.labelling import schemas
from annotator.labelling.answers import get_sentence
from annotator.projects.access import get_project
from annotator.projects.labels import Labels
from annotator.projects.models import Role
from annotator.review import bulk, comments, history, phrases, queues, rulings
from annotator.review.acceptance import acceptance
from annotator.review.assigning import assign
from annotator.review.models import BulkChange, Comment
from annotator.review.search import Search, Text, matching, page_of
from annotator.review.surveys import current_survey
from annotator.training.api import JobOut

router = Router(tags=["review"])

_DONE = Status(204, None)
_LARGEST_ID = 2**63 - 1


class PageIn(Search):
    after: int = Field(0, ge=0, le=_LARGEST_ID, description="The `next` of the page before")
    count: int = Field(50, ge=1, le=1000)
    total: bool = Field(False, description="Also count all that match")


class FoundOut(Schema):
    id: int
    text: str
    state: str
    spans: list[schemas.SpanSchema] | None = Field(description="The gold")


class PageOut(Schema):
    sentences: list[FoundOut]
    next: int | None
    total: int | None


class QueueIn(Search):
    queue: queues.Queue = "review"
    count: int = Field(1, ge=1, le=1000)
    after: int | None = Field(
        None, ge=0, le=_LARGEST_ID, description="In a search, a sentence's id"
    )


class AssignmentIn(Schema):
    search: Search
    name: str | None = Field(description="null frees them")


class ChangeIn(Schema):
    search: Search
    edit: bulk.Edit


class ChangeOut(Schema):
    id: int
    name: str = Field(alias="user.username")
    search: dict[str, Any]
    edit: dict[str, Any]
    sentences: int
    undone: bool
    job: JobOut | None


class PhrasesIn(Schema):
    q: Text = ""
    varied: bool = Field(
        False, description="Only those labelled in different ways, and not dismissed"
    )
    skip: int = Field(0, ge=0, le=10**9)
    count: int = Field(100, ge=1, le=1000)


class PhraseIn(Schema):
    text: Text


class CommentOut(Schema):
    id: int
    sentence: int = Field(alias="sentence_id")
    name: str = Field(alias="author.username")
    text: str


@router.get("/projects/{slug}/sentences", response=PageOut)
def search(request: SignedInRequest, slug: str, wanted: Query[PageIn]) -> dict[str, Any]:
    """In reading order."""
    project = get_project(request.user, slug, Role.REVIEWER)
    refuse_unknown(request.GET, PageIn)
    rows = matching(project, wanted, labels := Labels(project))
    found = page_of(rows, wanted.after, wanted.count + 1)
    is_all = not wanted.after and len(found) <= wanted.count
    return {
        "sentences": [
            {
                "id": r.pk,
                "text": r.text,
                "state": r.state,
                "spans": r.gold and labels.unpack(r.gold),
            }
            for r in found[: wanted.count]
        ],
        "next": found[-2].position if len(found) > wanted.count else None,
        "total": (len(found) if is_all else rows.count()) if wanted.total else None,
    }


@router.post("/projects/{slug}/review/next", response=schemas.SentencesOut)
def next_to_review(
    request: SignedInRequest, slug: str, wanted: Query[QueueIn]
) -> schemas.SentencesOut:
    """To decide one, save its annotation with its `review`."""
    user, project = request.user, get_project(request.user, slug)
    found = queues.next_to_review(user, project, wanted.queue, wanted.count, wanted, wanted.after)
    return queues.describe_queue(user, project, found, wanted.queue)


@router.post("/projects/{slug}/mistakes", response=JobOut)
def look_for_mistakes(request: SignedInRequest, slug: str) -> Job:
    """Fill the queue of likely mistakes anew."""
    return queues.start_audit(request.user, get_project(request.user, slug))


@router.get("/projects/{slug}/team")
def team(request: SignedInRequest, slug: str) -> dict[str, Any]:
    """Each person's work, agreement and acceptance. If `stale`, newer figures are on their way."""
    project = get_project(request.user, slug, Role.REVIEWER)
    survey, stale = current_survey(project)
    found = acceptance(project)
    accepted = found and asdict(found) | {"is_rubber_stamped": found.is_rubber_stamped}
    return {"stale": stale, "acceptance": accepted, **((survey and survey.figures) or {})}


@router.get("/projects/{slug}/phrases")
def entity_list(request: SignedInRequest, slug: str, wanted: Query[PhrasesIn]) -> dict[str, Any]:
    """The gold's phrases, with their counts by label."""
    project = get_project(request.user, slug, Role.REVIEWER)
    survey, stale = current_survey(project)
    rows = phrases.phrases_of(project, survey, wanted.q, wanted.varied)[wanted.skip :][
        : wanted.count
    ]
    return {"stale": stale, "phrases": [{"text": p.text, "counts": dict(p.counts)} for p in rows]}


@router.post("/projects/{slug}/phrases/dismissed", response={204: None})
def dismiss_phrase(request: SignedInRequest, slug: str, body: PhraseIn) -> Status[None]:
    phrases.dismiss_phrase(request.user, get_project(request.user, slug), body.text)
    return _DONE


@router.post("/projects/{slug}/assignments")
def assign_sentences(request: SignedInRequest, slug: str, body: AssignmentIn) -> dict[str, int]:
    project = get_project(request.user, slug, Role.MANAGER)
    user = None if body.name is None else user_named(body.name)
    return {"sentences": assign(request.user, project, body.search, user)}


@router.post("/projects/{slug}/changes/preview", response=bulk.Preview)
def preview_change(request: SignedInRequest, slug: str, body: ChangeIn) -> bulk.Preview:
    return bulk.preview_change(
        request.user, get_project(request.user, slug), body.search, body.edit
    )


@router.post("/projects/{slug}/changes", response=ChangeOut)
def start_change(request: SignedInRequest, slug: str, body: ChangeIn) -> BulkChange:
    return bulk.start_change(request.user, get_project(request.user, slug), body.search, body.edit)


@router.get("/projects/{slug}/changes", response=list[ChangeOut])
def changes(request: SignedInRequest, slug: str) -> QuerySet[BulkChange]:
    project = get_project(request.user, slug, Role.REVIEWER)
    return project.changes.select_related("user", "job").order_by("-pk")


@router.delete("/projects/{slug}/changes/{id}", response=ChangeOut)
def undo_change(request: SignedInRequest, slug: str, id: int) -> BulkChange:
    """Later edits are kept."""
    return bulk.undo_change(request.user, get_project(request.user, slug), id)


@router.get("/sentences/{id}/history", response=list[history.Version])
def versions(request: SignedInRequest, id: int) -> list[history.Version]:
    """Newest first. An annotator gets only their own revisions."""
    return history.versions_of(request.user, get_sentence(request.user, id))


@router.post("/sentences/{id}/history/{revision}/restore", response=schemas.AnnotationOut)
def restore(request: SignedInRequest, id: int, revision: int) -> schemas.AnnotationOut:
    """Make that revision's spans the gold."""
    sentence = get_sentence(request.user, id)
    ruling = rulings.restore(request.user, sentence, revision)
    return schemas.describe_answer(ruling, Labels(sentence.project))


@router.get("/projects/{slug}/comments", response=list[CommentOut])
def unread_comments(request: SignedInRequest, slug: str) -> QuerySet[Comment]:
    """Reviewers' comments for you."""
    return comments.unread_comments(request.user, get_project(request.user, slug))


@router.put("/projects/{slug}/comments/{id}/read", response={204: None})
def mark_read(request: SignedInRequest, slug: str, id: int) -> Status[None]:
    comments.mark_read(request.user, get_project(request.user, slug), id)
    return _DONE
