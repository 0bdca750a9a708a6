"""The text around a sentence."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import OuterRef, QuerySet, Subquery
from django.db.models.functions import Left, Right

from annotator.accounts.models import User
from annotator.database.prepared import prepared
from annotator.labelling.models import Sentence
from annotator.labelling.queries import published_sentences
from annotator.projects.access import may_review, require_role
from annotator.projects.labels import Labels
from annotator.projects.models import Project, Role
from tagger.text.spans import Span

_NEIGHBOUR_CHARACTERS = 240
_SENTENCES_A_SIDE = 20
_PASSAGE_CHARACTERS = 2000


def beside(project: Project, position: int, later: bool) -> QuerySet[Sentence]:
    """The sentences on one side of a place, nearest first."""
    return _side_of(published_sentences(project), position, later)


def _side_of(rows: QuerySet[Sentence], position: int | OuterRef, later: bool) -> QuerySet[Sentence]:
    if later:
        return rows.filter(position__gt=position).order_by("position")
    return rows.filter(position__lt=position).order_by("-position")


def neighbours(project: Project, sentences: Sequence[Sentence]) -> dict[int, tuple[str, str]]:
    """By sentence, the end of the one before it in its document and the start of the next."""
    places, ends, starts = _places(project, [sentence.pk for sentence in sentences]), {}, {}
    for pk, document, end, start in _edges([pk for place in places for pk in place[2:] if pk]):
        ends[pk, document] = f"…{end[1:]}" if len(end) > _NEIGHBOUR_CHARACTERS else end
        starts[pk, document] = _shortened(start, _NEIGHBOUR_CHARACTERS)
    return {
        pk: (ends.get((earlier, document), ""), starts.get((later, document), ""))
        for pk, document, earlier, later in places
    }


@prepared
def _places(project: Project, ids: list[int]) -> QuerySet[Sentence, tuple[int, int, int, int]]:
    live = Sentence.objects.filter(project=project).exclude(state=Sentence.State.RETIRED)
    before, after = (
        Subquery(_side_of(live, OuterRef("position"), later).values("pk")[:1])
        for later in (False, True)
    )
    return Sentence.objects.filter(pk__in=ids).values_list("pk", "document", before, after)


@prepared
def _edges(ids: list[int]) -> QuerySet[Sentence, tuple[int, int, str, str]]:
    limit, rows = _NEIGHBOUR_CHARACTERS + 1, Sentence.objects.filter(pk__in=ids)
    return rows.values_list("pk", "document", Right("text", limit), Left("text", limit))


@dataclass(frozen=True)
class Passage:
    id: int
    document: int
    text: str
    state: str
    spans: list[Span]


def passages_around(user: User, sentence: Sentence) -> list[Passage]:
    """The sentence among its neighbours. An annotator sees no spans but their own."""
    project = sentence.project
    require_role(user, project, Role.ANNOTATOR)
    before, after = (
        list(
            beside(project, sentence.position, later).defer("tokens", "columns")[:_SENTENCES_A_SIDE]
        )
        for later in (False, True)
    )
    rows = [*reversed(before), sentence, *after]
    own = (
        user.revision_set.filter(sentence__in=rows, is_ruling=False)
        .order_by("pk")
        .values_list("sentence", "spans")
    )
    gold = {row.pk: row.gold for row in rows} if may_review(user, project) else {}
    spans = dict(own) | {pk: own for pk, own in gold.items() if own is not None}
    labels = Labels(project)
    return [
        Passage(
            row.pk,
            row.document_id,
            _shortened(row.text, _PASSAGE_CHARACTERS),
            # That a colleague disagrees is part of their answer.
            Sentence.State.DONE if row.state == Sentence.State.DISPUTED and not gold else row.state,
            [s for s in labels.unpack(spans.get(row.pk) or []) if s.end <= _PASSAGE_CHARACTERS],
        )
        for row in rows
    ]


def _shortened(text: str, limit: int) -> str:
    return f"{text[:limit]}…" if len(text) > limit else text
