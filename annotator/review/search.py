"""Finding sentences. Pages, exports, assignments and bulk changes share one filter."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Annotated, Any, Literal

from django.db.models import Exists, OuterRef, Q, QuerySet, TextField
from django.db.models.fields.json import KeyTextTransform
from django.db.models.functions import Cast
from pydantic import BaseModel, Field

from annotator.accounts.models import User
from annotator.labelling.models import MAX_PHRASE_LENGTH, Mention, Sentence
from annotator.labelling.queries import last_revisions, published_among, published_sentences
from annotator.labelling.text_blocks import ids_holding
from annotator.projects.labels import Labels
from annotator.projects.models import Project
from annotator.review.models import Disagreement
from annotator.review.surveys import latest_survey
from tagger.errors import TaggerError

State = Literal["all", "gold", "complete", "open", "skipped", "shared", "disputed", "flagged"]
Text = Annotated[str, Field(max_length=1000, pattern=r"^[^\x00]*$")]

GOLD_STATES = ("gold", "complete")
NOTHING = "O"
"""As a confused label: that one of the two marked nothing."""

_FEW = 2000


class Search(BaseModel, extra="forbid"):
    q: Text = Field(default="", description="Text that the sentence holds")
    label: Text = Field(default="", description="A label in its gold")
    phrase: Text = Field(default="", description="A phrase that its gold marks, exactly")
    annotator: Text = Field(default="", description="Someone who has answered it")
    assignee: Text = ""
    state: State = Field(
        default="all", description="complete is gold that knew all of today's labels"
    )
    confidence: int | None = Field(
        default=None, ge=0, le=100, description="A suggestion is less sure than this percentage"
    )
    meta: Text = Field(default="", description="KEY=VALUE; `document` is its document's name")
    sentence_id: int | None = Field(default=None, ge=0, lt=2**63)
    import_id: int | None = Field(default=None, ge=0, lt=2**63)
    between: list[Text] = Field(
        default=[], max_length=2, description="People who answered it differently"
    )
    confused: list[Text] = Field(
        default=[], max_length=2, description="Labels that people differ over; O is none"
    )

    def given(self) -> dict[str, Any]:
        return self.model_dump(include=set(Search.model_fields), exclude_defaults=True)


def matching(project: Project, search: Search, labels: Labels) -> QuerySet[Sentence]:
    # Few are fetched by id. Many are soon met when reading in order, however large the project.
    few, many = list[set[int]](), list[Exists | Q]()
    for related in _related(project, search, labels):
        ids = list(related.values_list("sentence", flat=True)[: _FEW + 1])
        if len(ids) <= _FEW:
            few.append(set(ids))
        else:
            # In two steps, so that only the index by sentence can serve.
            own = related.model.objects.filter(Exists(related.filter(pk=OuterRef("pk"))))
            many.append(Exists(own.filter(sentence=OuterRef("pk"))))
    if search.q:
        ids = list(islice(ids_holding(project, search.q), _FEW + 1))
        if len(ids) <= _FEW:
            few.append(set(ids))
        else:
            many.append(_holds(search.q))
    if search.confidence is not None:
        few.append(_doubted(project, search.confidence / 100))
    if search.sentence_id is not None:
        few.append({search.sentence_id})
    rows = published_among(project, set.intersection(*few)) if few else published_sentences(project)
    rows = rows.filter(*many)
    if search.state not in ("all", "flagged"):
        rows = rows.filter(
            state=Sentence.State.DONE if search.state in GOLD_STATES else search.state
        )
    if search.state == "complete":
        rows = rows.exclude(gold_label_set__in=labels.incomplete_sets)
    if search.assignee:
        rows = rows.filter(assignee=User.objects.filter(username=search.assignee).first() or 0)
    if search.import_id is not None:
        rows = rows.filter(source__in=project.imports.filter(job=search.import_id))
    return _with_meta(rows, search.meta) if search.meta else rows


def _holds(text: str) -> Q:
    """SQLite's LIKE knows the case of ASCII letters alone."""
    is_simple = text.isascii() or text.lower() == text.upper()
    return Q(text__icontains=text) if is_simple else Q(text__iregex=re.escape(text))


def _related(project: Project, search: Search, labels: Labels) -> Iterator[QuerySet[Any]]:
    """Rows of other tables, of each of which a sentence must have one."""
    if search.state == "flagged":
        yield project.flags.filter(resolved=False)
    if search.label or search.phrase:
        mentions = Mention.objects.filter(label__in=_label_ids(labels, search.label))
        yield (
            mentions.filter(phrase=search.phrase[:MAX_PHRASE_LENGTH]) if search.phrase else mentions
        )
    if search.annotator:
        user = User.objects.filter(username=search.annotator).first()
        named = project.revisions.filter(annotator=search.annotator).exclude(annotator="")
        own = named if user is None or named.exists() else user.revision_set.all()
        yield last_revisions(own).filter(project=project, spans__isnull=False)
    if search.between or search.confused:
        yield _disagreements(project, search)


def _label_ids(labels: Labels, name: str) -> list[int]:
    return labels.ids_of(name) if name else [pk for pk in labels.rows if labels.current(pk)]


def _doubted(project: Project, below: float) -> set[int]:
    """The model has read only the window of upcoming sentences."""
    read = project.predictions.values_list("sentence", "spans")
    return {pk for pk, spans in read if any(span[3:] and span[3] < below for span in spans)}


def _disagreements(project: Project, search: Search) -> QuerySet[Disagreement]:
    rows = Disagreement.objects.filter(survey=latest_survey(project) or 0)
    labels = ["" if name == NOTHING else name for name in search.confused]
    for names, (first, second) in (
        (search.between, ("first", "second")),
        (labels, ("label", "other_label")),
    ):
        if len(names) == 2:
            rows = rows.filter(**{first: min(names), second: max(names)})
        elif names:
            rows = rows.filter(Q(**{first: names[0]}) | Q(**{second: names[0]}))
    return rows


def _with_meta(rows: QuerySet[Sentence], pair: str) -> QuerySet[Sentence]:
    key, equals, value = (part.strip() for part in pair.partition("="))
    if not (key and equals) or '"' in key or key.lstrip("-").isdecimal():
        raise TaggerError("Write the metadata to look for as KEY=VALUE.")
    own, shared = (Cast(KeyTextTransform(key, f), TextField()) for f in ("meta", "document__meta"))
    wanted = Q(own=value) | Q(shared=value)
    named = Q(document__name=value) if key == "document" else Q()
    return rows.alias(own=own, shared=shared).filter(wanted | named)


def page_of(rows: QuerySet[Sentence], after: int, count: int) -> list[Sentence]:
    """In reading order, from after a position."""
    return list(rows.filter(position__gt=after).defer("columns").order_by("position")[:count])
