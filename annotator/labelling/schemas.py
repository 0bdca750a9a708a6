"""The shapes of labelling's requests and replies, which the editor's page carries too."""

from collections.abc import Sequence
from typing import Annotated, Literal

from ninja import Field, Schema
from pydantic import BaseModel, StrictInt

from annotator.accounts.models import User
from annotator.labelling.flags import MAX_COMMENT_LENGTH, own_comments
from annotator.labelling.models import Revision, Sentence
from annotator.labelling.suggesting import with_suggestions
from annotator.labelling.surroundings import neighbours
from annotator.projects.labels import Labels
from annotator.projects.models import Project
from tagger.scoring.edits import Edits
from tagger.text.spans import Span
from tagger.text.tokens import tokenize

# No database takes a NUL, and a constraint makes pydantic refuse lone surrogates too.
_Text = Annotated[str, Field(pattern=r"^[^\x00]*$")]


class _Plain(BaseModel, from_attributes=True):
    """Ninja's own base class runs Python for every field, which is slow over many spans."""


class SpanSchema(_Plain):
    """A half-open range of Unicode code points, counted from the sentence's start."""

    start: StrictInt
    end: StrictInt
    label: str


class SuggestionSchema(SpanSchema):
    confidence: Annotated[float | None, Field(ge=0, le=1)] = None


class AlternativeOut(_Plain):
    """Another reading of the whole sentence."""

    spans: list[SuggestionSchema]
    confidence: float = Field(description="That it is right where it differs")


class AnnotationOut(_Plain):
    revision: int = Field(description="0 once it has been withdrawn")
    spans: list[SpanSchema] | None = Field(description="null is a skip")
    label_set: int | None = None
    edits: Edits | None = Field(None, description="What was done to the suggestions")


class AnswerOut(_Plain):
    name: str
    spans: list[SpanSchema]
    reliability: float | None = Field(description="How often their spans are a colleague's exactly")


class FlagOut(_Plain):
    name: str
    comment: str


class Reviewing(_Plain):
    queue: Literal["review", "mistakes", "search"] = "review"
    as_of: int = Field(
        0, ge=0, lt=2**63, description="The sentence's last revision when it was handed out"
    )


class ReviewOut(Reviewing):
    gold: list[SpanSchema] | None
    answers: list[AnswerOut]
    flags: list[FlagOut]


class SentenceOut(_Plain):
    id: int
    text: str
    start: int = Field(description="Where it begins in its document")
    tokens: list[tuple[int, int]]
    task: str = Field(description="With tags, each token is a span of its own")
    before: str = Field(description="The end of the sentence before it in its document")
    after: str = Field(description="The start of the next")
    blind: bool
    suggestions: list[SuggestionSchema]
    alternatives: list[AlternativeOut]
    rivals: list[SuggestionSchema] = Field(description="Spans that the model passed over")
    annotation: AnnotationOut | None
    missing_labels: list[str] = Field(description="Labels added since it was answered")
    flag: str | None = Field(description="The comment of your flag or, in review, your comment")
    review: ReviewOut | None = Field(None, description="In review, `suggestions` is the proposal")


class SentencesOut(_Plain):
    sentences: list[SentenceOut]


class CutOut(SentencesOut):
    retired: dict[int, int] = Field(description="The old sentences' ids, each with its start")


class PassageOut(_Plain):
    id: int
    document: int
    text: str
    state: str
    spans: list[SpanSchema]


class NextIn(Schema):
    count: int = Field(1, ge=1, le=1000)
    after: int | None = Field(None, description="Go on in reading order from this sentence")
    revisit: bool = Field(False, description="Your answers from before a label was added")


class SkipIn(_Plain):
    revision: int | None = Field(None, description="Your revision that this replaces; 0 for none")
    idempotency_key: str = Field("", max_length=100, pattern=r"^[ -~]*$")
    suggestions: list[SuggestionSchema] | None = Field(None, description="Those that were shown")
    active_ms: int | None = Field(None, ge=0, lt=2**31)
    label_set: int | None = Field(None, description="The project's, when the answer was made")
    review: Reviewing | None = Field(None, description="Makes it a reviewer's decision")


class AnnotationIn(SkipIn):
    spans: list[SpanSchema]


class ConflictOut(_Plain):
    detail: str
    annotation: AnnotationOut | None


class ReservedOut(_Plain):
    reserved: int


class FlagSchema(_Plain):
    comment: Annotated[_Text, Field(max_length=MAX_COMMENT_LENGTH)] | None
    review: Reviewing | None = Field(None, description="Makes it a comment for the annotators")


class PhrasesIn(_Plain):
    phrases: list[_Text] = Field(max_length=1000)


class SplitIn(_Plain):
    offset: StrictInt = Field(description="Where the second sentence's first token starts")


class JoinIn(_Plain):
    previous: bool = Field(False, description="Join it to the sentence before, and not the next")


def as_spans(given: Sequence[SpanSchema] | None) -> list[Span] | None:
    return None if given is None else [Span(**dict(span)) for span in given]


def describe(user: User, project: Project, sentences: Sequence[Sentence]) -> SentencesOut:
    labels = Labels(project)
    around, comments = neighbours(project, sentences), own_comments(user, sentences)
    described = [
        {
            "id": item.sentence.pk,
            "text": item.sentence.text,
            "start": item.sentence.start,
            "tokens": item.sentence.tokens or tokenize(item.sentence.text),
            "task": project.task,
            "before": around[item.sentence.pk][0],
            "after": around[item.sentence.pk][1],
            "blind": item.sentence.blind,
            "suggestions": item.suggestions,
            "alternatives": item.alternatives,
            "rivals": item.rivals,
            "annotation": describe_answer(item.revision, labels) if item.revision else None,
            "missing_labels": item.missing_labels,
            "flag": comments.get(item.sentence.pk),
        }
        for item in with_suggestions(user, project, sentences, labels)
    ]
    return SentencesOut.model_validate({"sentences": described})


def describe_answer(revision: Revision | None, labels: Labels) -> AnnotationOut:
    if revision is None:
        return AnnotationOut(revision=0, spans=None, edits=None)
    spans = None if revision.spans is None else labels.unpack(revision.spans)
    return AnnotationOut.model_validate(
        {
            "revision": revision.pk,
            "spans": spans,
            "label_set": revision.label_set_id,
            "edits": revision.edits,
        }
    )
