"""Writing an import's rows out of sight, in transactions short enough not to hold up labelling."""

from collections.abc import Iterable, Iterator

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotator.exchange.models import Import
from annotator.labelling.mentions import record_mentions
from annotator.labelling.models import Document, Revision, Sentence, digest_of
from annotator.projects.label_changes import MAX_LABELS, reserve_label
from annotator.projects.labels import pack_spans
from annotator.projects.models import LabelSet, Project
from tagger.errors import TaggerError
from tagger.text import documents

_BATCH = 500


class Stage:
    def __init__(self, project: Project) -> None:
        self.sources: list[Import] = []
        self.label_ids: dict[str, int] = {}
        self._project = project
        self._label_sets: dict[frozenset[str] | None, LabelSet] = {}

    def write(self, source: Import, read: Iterable[documents.Document]) -> Iterator[int]:
        """Write a file's documents, yielding the characters done after each batch."""
        self.sources.append(source)
        new_documents: list[Document] = []
        sentences: list[Sentence] = []
        characters = 0
        for document in read:
            row = Document(
                source=source, text=document.text, meta=document.meta, marked=document.marked
            )
            new_documents.append(row)
            for sentence in document.sentences:
                sentences.append(self._sentence_row(source, row, sentence))
                characters += len(sentence.text)
                if len(sentences) == _BATCH:
                    _save_batch(source, new_documents, sentences)
                    new_documents, sentences = [], []
                    yield characters
        _save_batch(source, new_documents, sentences)

    def complete_label_set(self, project: Project) -> None:
        """Gold that names no known labels is complete for all that the project now has."""
        if None in self._label_sets and project.label_set:
            self._label_sets[None].label_ids = project.label_set.label_ids
            self._label_sets[None].save()

    def _sentence_row(
        self, source: Import, document: Document, sentence: documents.Sentence
    ) -> Sentence:
        row = Sentence(
            project_id=source.project_id,
            source_id=source.pk,
            document=document,
            start=sentence.start,
            text=sentence.text,
            tokens=sentence.tokens,
            columns=sentence.columns,
            digest=digest_of(sentence.text),
            in_check_set=source.split == Import.Split.DEV,
        )
        if sentence.spans is not None:
            self._reserve(span.label for span in sentence.spans)
            spans = pack_spans(sentence.spans, self.label_ids)
            if source.mode == Import.Mode.SUGGESTIONS:
                row.imported_suggestions = spans
            else:
                row.state, row.gold, row.gold_at = Sentence.State.DONE, spans, timezone.now()
                row.gold_label_set = self._label_set(sentence.known_labels)
        return row

    def _reserve(self, names: Iterable[str]) -> None:
        for name in names:
            if name not in self.label_ids:
                if len(self.label_ids) == MAX_LABELS:
                    raise TaggerError(
                        "{name} has over {limit} labels.",
                        name=self.sources[-1].name,
                        limit=MAX_LABELS,
                    )
                self.label_ids[name] = reserve_label(self._project, name).pk

    def _label_set(self, known: frozenset[str] | None) -> LabelSet:
        if known not in self._label_sets:
            self._reserve(known or ())
            ids = [self.label_ids[name] for name in known or ()]
            self._label_sets[known] = self._project.label_sets.create(label_ids=ids)
        return self._label_sets[known]


@transaction.atomic
def _save_batch(source: Import, new_documents: list[Document], sentences: list[Sentence]) -> None:
    Document.objects.bulk_create(new_documents)
    Sentence.objects.bulk_create(sentences)
    revisions = Revision.objects.bulk_create(
        Revision(
            sentence=row,
            project_id=source.project_id,
            source=source,
            spans=row.gold,
            label_set=row.gold_label_set,
        )
        for row in sentences
        if row.gold is not None
    )
    record_mentions(sentences)
    source.sentences += len(sentences)
    source.done += len(revisions)
    source.save(update_fields=["sentences", "done"])


def discard(sources: QuerySet[Import]) -> None:
    for source in sources:
        for rows in (source.sentence_set, source.document_set):
            while batch := list(rows.values_list("pk", flat=True)[:_BATCH]):
                rows.filter(pk__in=batch).delete()
        source.delete()
