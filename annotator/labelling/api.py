from collections.abc import Sequence
from typing import Annotated

from ninja import Field, Query, Router, Schema, Status
from pydantic import StrictInt

from annotator.accounts.models import SignedInRequest
from annotator.labelling import answers, handout
from annotator.labelling.handout import Handout
from annotator.labelling.models import Revision
from annotator.projects.access import get_project
from annotator.projects.labels import Labels
from annotator.projects.models import Project
from tagger.text.spans import Span
from tagger.text.tokens import tokenize

router = Router(tags=["labelling"])


class SpanSchema(Schema):
    """A half-open range of Unicode code points, counted from the sentence's start."""

    start: StrictInt
    end: StrictInt
    label: str


class SuggestionSchema(SpanSchema):
    confidence: Annotated[float | None, Field(ge=0, le=1)] = None


class AlternativeOut(Schema):
    """Another reading of the whole sentence."""

    spans: list[SuggestionSchema]
    confidence: float = Field(description="That it is right where it differs")


class AnnotationOut(Schema):
    revision: int
    spans: list[SpanSchema] | None = Field(description="null is a skip")


class SentenceOut(Schema):
    id: int
    text: str
    tokens: list[tuple[int, int]]
    blind: bool
    suggestions: list[SuggestionSchema]
    alternatives: list[AlternativeOut]
    annotation: AnnotationOut | None


class SentencesOut(Schema):
    sentences: list[SentenceOut]


class NextIn(Schema):
    count: int = Field(1, ge=1, le=1000)


class SkipIn(Schema):
    revision: int | None = Field(None, description="Your revision that this replaces; 0 for none")
    idempotency_key: str = Field("", max_length=100, pattern=r"^[ -~]*$")
    suggestions: list[SuggestionSchema] | None = Field(None, description="Those that were shown")
    active_ms: int | None = Field(None, ge=0, lt=2**31)
    label_set: int | None = Field(None, description="The project's, when the answer was made")


class AnnotationIn(SkipIn):
    spans: list[SpanSchema]


class ConflictOut(Schema):
    detail: str
    annotation: AnnotationOut | None


class ReservedOut(Schema):
    reserved: int


Saved = Status[AnnotationOut] | Status[ConflictOut]


@router.post("/projects/{slug}/next", response=SentencesOut)
def next_sentences(request: SignedInRequest, slug: str, options: Query[NextIn]) -> SentencesOut:
    """The sentences that you hold, then newly reserved ones. Empty at the end."""
    project = get_project(request.user, slug)
    return describe(handout.next_sentences(request.user, project, options.count), project)


@router.post("/projects/{slug}/skipped", response=ReservedOut)
def take_back_skipped(request: SignedInRequest, slug: str) -> ReservedOut:
    """Reserve the sentences that you skipped, so that `next` gives them to you again."""
    project = get_project(request.user, slug)
    return ReservedOut(reserved=handout.take_back_skipped(request.user, project))


@router.put("/sentences/{id}/annotation", response={200: AnnotationOut, 409: ConflictOut})
def save_annotation(request: SignedInRequest, id: int, body: AnnotationIn) -> Saved:
    """Save your answer. No spans means that the sentence has no entities."""
    return _save(request, id, [Span(s.start, s.end, s.label) for s in body.spans], body)


@router.put("/sentences/{id}/skip", response={200: AnnotationOut, 409: ConflictOut})
def skip(request: SignedInRequest, id: int, body: SkipIn) -> Saved:
    """Pass over a sentence. If you have answered it, that answer stays."""
    return _save(request, id, None, body)


def _save(request: SignedInRequest, pk: int, spans: list[Span] | None, body: SkipIn) -> Saved:
    sentence = answers.get_sentence(request.user, pk)
    shown = None if body.suggestions is None else [Span(**s.dict()) for s in body.suggestions]
    answer = answers.Answer(
        spans, body.revision, body.idempotency_key, shown, body.active_ms, body.label_set
    )
    labels = Labels(sentence.project)
    try:
        revision = answers.save_annotation(request.user, sentence, answer)
    except answers.StaleRevision as stale:
        latest = _annotation(stale.latest, labels) if stale.latest else None
        return Status(409, ConflictOut(detail=str(stale), annotation=latest))
    return Status(200, _annotation(revision, labels))


def describe(handouts: Sequence[Handout], project: Project) -> SentencesOut:
    labels = Labels(project)
    sentences = [
        {
            "id": item.sentence.pk,
            "text": item.sentence.text,
            "tokens": item.sentence.tokens or tokenize(item.sentence.text),
            "blind": item.sentence.blind,
            "suggestions": item.suggestions,
            "alternatives": item.alternatives,
            "annotation": _annotation(item.revision, labels) if item.revision else None,
        }
        for item in handouts
    ]
    return SentencesOut.model_validate({"sentences": sentences})


def _annotation(revision: Revision, labels: Labels) -> AnnotationOut:
    spans = None if revision.spans is None else labels.unpack(revision.spans)
    return AnnotationOut.model_validate({"revision": revision.pk, "spans": spans})
