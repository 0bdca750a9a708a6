"""The sets of sentences that the rest of the app works from."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Exists, F, OuterRef, Q, QuerySet, Sum

from annotator.database.prepared import first_of, prepared
from annotator.exchange.models import Import
from annotator.labelling.models import Document, Reservation, Revision, Sentence
from annotator.projects.labels import Labels
from annotator.projects.models import Project
from tagger.text import documents
from tagger.text.spans import Range, Span

# With an outer join, PostgreSQL would expect next to no rows, and sort the whole pile.
UNRESERVED = ~Q(pk__in=Reservation.objects.values("sentence"))

_DOCUMENTS_AT_ONCE = 100


@dataclass(frozen=True)
class Tally:
    sentences: int
    done: int


def tally(project: Project) -> Tally:
    return Tally(*first_of(_totals(project)) or (0, 0))


@prepared
def _totals(project: Project) -> QuerySet[Import, tuple[int, int]]:
    published = project.imports.filter(published=True).values("project")
    return published.annotate(all=Sum("sentences"), gold=Sum("done")).values_list("all", "gold")


@prepared
def sentence_now(sentence: Sentence) -> QuerySet[Sentence]:
    return Sentence.objects.filter(pk=sentence.pk)


def reservation_of(sentence: Sentence) -> Reservation | None:
    return first_of(_reservations(sentence))


@prepared
def _reservations(sentence: Sentence) -> QuerySet[Reservation]:
    return Reservation.objects.filter(sentence=sentence)


def state_counts(project: Project) -> dict[str, int]:
    return {
        "skipped": sentences_in(project, Sentence.State.SKIPPED).count(),
        "shared": sentences_in(project, Sentence.State.SHARED).count(),
        "disputed": sentences_in(project, Sentence.State.DISPUTED).count(),
    }


def published_sentences(project: Project) -> QuerySet[Sentence]:
    # Excluding the hidden imports, and not joining the others, leaves the indexes in charge.
    hidden = project.imports.filter(published=False)
    rows = Sentence.objects.filter(project=project).exclude(source__in=hidden)
    return rows.exclude(state=Sentence.State.RETIRED)


def published_among(
    project: Project, ids: Iterable[int] | QuerySet[Any, Any]
) -> QuerySet[Sentence]:
    """Given the project itself, SQLite would read all of it in search of the ids."""
    rows = Sentence.objects.filter(pk__in=ids).alias(owner=F("project") + 0)
    hidden = project.imports.filter(published=False)
    return (
        rows.filter(owner=project.pk)
        .exclude(source__in=hidden)
        .exclude(state=Sentence.State.RETIRED)
    )


def sentences_in(project: Project, state: Sentence.State) -> QuerySet[Sentence]:
    return published_sentences(project).filter(state=state)


def gold_sentences(project: Project) -> QuerySet[Sentence]:
    return sentences_in(project, Sentence.State.DONE)


def outdated_sentences(project: Project, labels: Labels) -> QuerySet[Sentence]:
    """Gold from before one of the labels was added."""
    return gold_sentences(project).filter(gold_label_set__in=labels.incomplete_sets)


def free_sentences(project: Project) -> QuerySet[Sentence]:
    """Those that nobody has answered, skipped, reserved or been assigned, in reading order."""
    rows = sentences_in(project, Sentence.State.OPEN).filter(UNRESERVED, assignee=None)
    return rows.order_by("position")


def last_revisions(own: QuerySet[Revision]) -> QuerySet[Revision]:
    """Of one person's revisions, the answers and skips that stand."""
    own = own.filter(is_ruling=False)
    later = own.filter(sentence=OuterRef("sentence"), pk__gt=OuterRef("pk"))
    return own.filter(~Exists(later), withdrawn=False)


def held_out_imports(project: Project) -> QuerySet[Import]:
    """Those whose gold must not help anyone: dev and test splits, and any that is hidden."""
    held_out = Q(split__in=[Import.Split.DEV, Import.Split.TEST]) | Q(published=False)
    return project.imports.filter(held_out)


def has_gold_twin(project: Project) -> Exists:
    return Exists(gold_sentences(project).filter(digest=OuterRef("digest")))


def random_draws(project: Project) -> QuerySet[Sentence]:
    """The sentences that will join the check set next, in a random order that is known ahead."""
    return may_be_checked(project, free_sentences(project)).order_by("digest")


def may_be_checked(project: Project, sentences: QuerySet[Sentence]) -> QuerySet[Sentence]:
    tests = project.imports.filter(split=Import.Split.TEST)
    unlearned = sentences.filter(~has_gold_twin(project), was_gold=False)
    return unlearned.filter(in_check_set=False).exclude(source__in=tests)


def for_tagger(sentence: Sentence, labels: Labels) -> documents.Sentence:
    """A row as the library takes it, with its gold if it has any."""
    tokens: list[Range] | None = sentence.tokens and [(a, b) for a, b in sentence.tokens]
    return documents.Sentence(
        sentence.text,
        None if sentence.gold is None else labels.unpack(sentence.gold),
        tokens,
        start=sentence.start,
        known_labels=labels.incomplete_sets.get(sentence.gold_label_set_id),
        task=labels.task,
    )


def in_context(
    rows: Sequence[Sentence], labels: Labels, hidden: QuerySet[Sentence] | None = None
) -> list[documents.Sentence]:
    """Like `for_tagger`, with the text around each sentence, less that of the hidden sentences."""
    by_document, gaps = defaultdict(list), defaultdict(list)
    for row in rows:
        by_document[row.document_id].append(row)
    if hidden is not None:
        for pk, start, text in hidden.order_by("start").values_list("document", "start", "text"):
            gaps[pk].append((start, start + len(text)))
    found, ids = {}, list(by_document)
    for first in range(0, len(ids), _DOCUMENTS_AT_ONCE):
        texts = Document.objects.filter(pk__in=ids[first : first + _DOCUMENTS_AT_ONCE])
        for pk, text in texts.values_list("pk", "text"):
            shown = _blanked(text, gaps[pk])
            for row in by_document[pk]:
                found[row.pk] = documents.with_context(for_tagger(row, labels), shown)
    return [found[row.pk] for row in rows]


def _blanked(text: str, gaps: Sequence[Range]) -> str:
    parts, position = [], 0
    for start, end in gaps:
        parts += [text[position:start], " " * (end - start)]
        position = end
    return "".join([*parts, text[position:]])


def answers_to(ids: Iterable[int], labels: Labels) -> dict[int, dict[str, list[Span]]]:
    """By sentence and name, each person's own answer that stands."""
    revisions = Revision.objects.filter(sentence__in=ids, is_ruling=False)
    named = revisions.exclude(user=None, annotator="").order_by("pk")
    answers = defaultdict[int, dict[str, list[Span]]](dict)
    for pk, user, annotator, spans in named.values_list(
        "sentence", "user__username", "annotator", "spans"
    ):
        answers[pk].pop(user or annotator, None)
        if spans is not None:
            answers[pk][user or annotator] = labels.unpack(spans)
    return answers
