"""From sentences' rows to the library's documents, in batches that take little memory."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter

from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast
from orjson import loads

from annotator.labelling.models import Document, Sentence
from annotator.labelling.queries import answers_to
from annotator.projects.labels import Labels
from tagger.text import documents

BATCH = 1000

_JSON_FIELDS = ("gold", "tokens", "columns", "meta", "imported_suggestions", "document__meta")


def id_batches(sentences: QuerySet[Sentence]) -> Iterator[list[int]]:
    """In reading order."""
    ordered, position = sentences.order_by("position").values_list("pk", "position"), 0
    while rows := list(ordered.filter(position__gt=position)[:BATCH]):
        yield [pk for pk, _ in rows]
        position = rows[-1][1]


class Loader:
    """A document may come in several parts, of which only the first is marked."""

    def __init__(
        self, labels: Labels, with_texts: bool = False, with_answers: bool = False
    ) -> None:
        self._labels, self._with_texts, self._with_answers = labels, with_texts, with_answers
        self._last_document = 0

    def documents(self, ids: Sequence[int]) -> list[tuple[documents.Document, list[int]]]:
        """Each with its sentences' ids."""
        rows = list(
            Sentence.objects.filter(pk__in=ids)
            .order_by("position")
            .values_list(
                *("document", "document__name", "document__offset", "document__marked"),
                *("pk", "start", "text", "gold_label_set"),
                *(Cast(name, TextField()) for name in _JSON_FIELDS),  # for a quicker parser
            )
        )
        owners = Document.objects.filter(
            pk__in={row[0] for row in rows} if self._with_texts else ()
        )
        texts, answers = (
            dict(owners.values_list("pk", "text")),
            answers_to(ids if self._with_answers else (), self._labels),
        )
        unpack, incomplete, found = self._labels.unpack, self._labels.incomplete_sets, []
        for (pk, name, offset, marked), group in groupby(rows, itemgetter(0, 1, 2, 3)):
            sentences, own_ids = [], []
            for row in group:
                own, start, text, label_set, gold, tokens, columns, meta, suggested, shared = row[
                    4:
                ]
                sentence = documents.Sentence(
                    text,
                    gold and unpack(loads(gold)),
                    tokens and list(map(tuple, loads(tokens))),
                    columns and loads(columns),
                    start,
                    incomplete.get(label_set),
                    suggestions=unpack(loads(suggested)) if suggested and not gold else None,
                    answers=answers.get(own),
                    meta=meta and loads(meta),
                    task=self._labels.task,
                )
                sentences.append(sentence)
                own_ids.append(own)
            marked, self._last_document = marked and pk != self._last_document, pk
            text = texts.get(pk, "")
            found.append(
                (documents.Document(text, sentences, loads(shared), marked, name, offset), own_ids)
            )
        return found
