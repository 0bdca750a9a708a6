"""Writing an import's rows out of sight, in transactions short enough not to hold up labelling."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from django.db import connection, transaction
from django.utils import timezone

from annotator.database.rows import as_json, insert_rows
from annotator.exchange.duplicates import Duplicates
from annotator.exchange.models import Import
from annotator.jobs.models import Job
from annotator.labelling.mentions import record_mentions
from annotator.labelling.models import Document, Revision, Sentence, digest_of
from annotator.labelling.text_blocks import record_texts
from annotator.projects.label_changes import MAX_LABELS, reserve_label
from annotator.projects.labels import StoredSpans
from annotator.projects.models import LabelSet, Project
from tagger.errors import TaggerError
from tagger.text import documents
from tagger.text.spans import Span

_BATCH = 3000
_MENTIONS_AT_ONCE = 20_000
_BATCH_CHARACTERS = 2_000_000
_CACHE_KILOBYTES = 80_000
_SENTENCE_FIELDS = (
    *("document", "start", "text", "digest"),
    *("tokens", "columns", "meta", "imported_suggestions"),
    *("state", "gold", "gold_label_set", "gold_at"),
)


class _Staged(NamedTuple):
    sentence: documents.Sentence
    gold: StoredSpans | None
    suggestions: StoredSpans | None


class _Pending(NamedTuple):
    document: documents.Document
    meta: str | None
    text_digest: int
    labelled_digest: int
    sentences: list[_Staged]


class Stage:
    def __init__(self, job: Job, mode: Import.Mode, duplicates: Duplicates) -> None:
        self.sources: dict[str, Import] = {}
        """By split."""
        self.label_ids = _LabelIds(job.project)
        self.duplicate_count = 0
        self._job, self._mode, self._duplicates = job, mode, duplicates
        self._label_sets: dict[frozenset[str] | None, int] = {}
        self._unmentioned: list[tuple[int, str, StoredSpans | None]] = []
        if connection.vendor == "sqlite":
            # Hashes arrive in no order, so their whole index is best kept at hand.
            connection.cursor().execute(f"PRAGMA cache_size=-{_CACHE_KILOBYTES}")

    def write(self, split: str, read: Iterable[documents.Document]) -> Iterator[None]:
        """Write the documents that are new, yielding after each transaction."""
        pending, count, characters = [], 0, 0
        for document in read:
            pending.append(self._pending(document))
            count, characters = count + len(document.sentences), characters + len(document.text)
            if count >= _BATCH or characters >= _BATCH_CHARACTERS:
                yield from self._write(split, pending)
                pending, count, characters = [], 0, 0
        yield from self._write(split, pending)
        self._save_mentions()

    def complete_label_set(self, project: Project) -> None:
        """Gold that names no known labels is complete for all that the project now has."""
        if None in self._label_sets and project.label_set:
            LabelSet.objects.filter(pk=self._label_sets[None]).update(
                label_ids=project.label_set.label_ids
            )

    def _pending(self, document: documents.Document) -> _Pending:
        staged, labels = [], []
        for sentence in document.sentences:
            gold, suggestions = self._packed(sentence.spans), self._packed(sentence.suggestions)
            if sentence.answers and gold is None:
                first, *others = sentence.answers.values()
                gold = self._packed(first) if all(one == first for one in others) else None
            if self._mode == Import.Mode.SUGGESTIONS:
                gold, suggestions, sentence.answers = (
                    None,
                    suggestions if gold is None else gold,
                    None,
                )
            if gold is not None or suggestions is not None or sentence.answers:
                labels.append(
                    (sentence.start, gold, suggestions, sentence.answers and list(sentence.answers))
                )
            staged.append(_Staged(sentence, gold, suggestions))
        meta = as_json(document.meta)
        plain = digest_of(f"{document.text}{meta}{document.offset}{document.sentences[0].meta}")
        labelled = plain ^ digest_of(str(as_json(labels))) if labels else plain
        return _Pending(document, meta, plain, labelled, staged)

    def _packed(self, spans: Iterable[Span] | None) -> StoredSpans | None:
        return None if spans is None else [[s.start, s.end, self.label_ids[s.label]] for s in spans]

    def _write(self, split: str, pending: Sequence[_Pending]) -> Iterator[None]:
        known = self._duplicates.among([one.labelled_digest for one in pending], split)
        unknown = (one for one, is_known in zip(pending, known, strict=True) if not is_known)
        parts = (self._new_part(one, split) if one.document.name else one for one in unknown)
        new = [one for one in parts if one.sentences]
        given, kept = (sum(len(one.sentences) for one in some) for some in (pending, new))
        self.duplicate_count += given - kept
        if new:
            if split not in self.sources:
                self.sources[split] = self._job.project.imports.create(
                    job=self._job, mode=self._mode, split=split
                )
            source = self.sources[split]
            pairs = zip(_save_documents(source, new), new, strict=True)
            sentences = ((pk, staged) for pk, one in pairs for staged in one.sentences)
            while batch := list(islice(sentences, _BATCH * 3 // 2)):
                self._save_sentences(source, batch)
                yield
        yield

    def _new_part(self, pending: _Pending, split: str) -> _Pending:
        """Less what an earlier version has: a namesake, with most of its sentences here too."""
        earlier = self._duplicates.earlier_version(pending.document.name, split)
        texts, size, new = Counter(text for text, _ in earlier.elements()), earlier.total(), []
        for staged in pending.sentences:
            text, is_raw = staged.sentence.text, staged.gold is None and staged.suggestions is None
            if texts[text] > 0 and (
                is_raw or (staged.gold is not None and (text, as_json(staged.gold)) in earlier)
            ):
                texts[text] -= 1
            else:
                new.append(staged)
        is_version = 2 * (len(pending.sentences) - len(new)) > size
        return pending._replace(sentences=new) if is_version else pending

    def _save_sentences(self, source: Import, batch: Sequence[tuple[int, _Staged]]) -> None:
        """All is made ready first, to keep the transaction short."""
        now, rows, answers = connection.ops.adapt_datetimefield_value(timezone.now()), [], []
        for index, (document, (sentence, gold, suggestions)) in enumerate(batch):
            is_gold, spans = gold is not None, as_json(gold)
            label_set = (
                self._label_set(sentence.known_labels) if is_gold or sentence.answers else None
            )
            given = map(as_json, (sentence.tokens, sentence.columns, sentence.meta, suggestions))
            lacking = "disputed" if sentence.answers else "open"
            state = ("done", spans, label_set, now) if is_gold else (lacking, None, None, None)
            text = sentence.text
            rows.append((document, sentence.start, text, digest_of(text), *given, *state))
            if sentence.answers:
                for name, own in sentence.answers.items():
                    answers.append((index, name, as_json(self._packed(own)), label_set))
            if is_gold:
                answers.append((index, "", spans, label_set))
        shared = {"project_id": source.project_id, "source": source}
        with transaction.atomic():
            is_dev = source.split == Import.Split.DEV
            ids = insert_rows(Sentence, _SENTENCE_FIELDS, rows, in_check_set=is_dev, **shared)
            revisions = [(ids[index], *rest) for index, *rest in answers]
            insert_rows(
                Revision, ("sentence", "annotator", "spans", "label_set"), revisions, **shared
            )
            record_texts(source.pk, ids, [staged.sentence.text for _, staged in batch])
            source.sentences += len(batch)
            source.count_gold(staged.gold for _, staged in batch)
            source.save(update_fields=["sentences", "done", "entities"])
        pairs = zip(ids, batch, strict=True)
        self._unmentioned += [(pk, s.sentence.text, s.gold) for pk, (_, s) in pairs if s.gold]
        if sum(len(gold or ()) for _, _, gold in self._unmentioned) >= _MENTIONS_AT_ONCE:
            self._save_mentions()

    @transaction.atomic
    def _save_mentions(self) -> None:
        """Many at once, since a few thousand already change most pages of the phrases' index."""
        record_mentions(self._unmentioned)
        self._unmentioned = []

    def _label_set(self, known: frozenset[str] | None) -> int:
        if known not in self._label_sets:
            ids = [self.label_ids[name] for name in known or ()]
            self._label_sets[known] = self._job.project.label_sets.create(label_ids=ids).pk
        return self._label_sets[known]


class _LabelIds(dict[str, int]):
    """Reserves a label when it is first asked for."""

    def __init__(self, project: Project) -> None:
        self._project = project

    def __missing__(self, name: str) -> int:
        if len(self) == MAX_LABELS:
            raise TaggerError("A project can have at most {limit} labels.", limit=MAX_LABELS)
        self[name] = reserve_label(self._project, name).pk
        return self[name]


@transaction.atomic
def _save_documents(source: Import, pending: Sequence[_Pending]) -> list[int]:
    fields = ("name", "offset", "marked", "text", "meta", "text_digest", "labelled_digest")
    rows = [(d.name, d.offset, d.marked, d.text, *rest) for d, *rest, _ in pending]
    return insert_rows(Document, fields, rows, source=source)
