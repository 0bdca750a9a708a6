"""What a person is shown with each sentence. Nothing here waits for a model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from django.db.models import QuerySet

from annotator.accounts.models import User
from annotator.database.prepared import prepared
from annotator.database.rows import save_fields
from annotator.database.transactions import unflushed
from annotator.dictionaries.lexicons import lexicon_of
from annotator.exchange.models import Import
from annotator.labelling.models import Reservation, Revision, Sentence
from annotator.labelling.queries import for_tagger, held_out_imports, published_sentences
from annotator.projects.labels import Labels
from annotator.projects.models import Project
from annotator.training import models as training
from annotator.training.operations import request_suggestions
from tagger.errors import TaggerError
from tagger.text import documents
from tagger.text.lexicon import Lexicon, Record
from tagger.text.phrases import PhraseMemory
from tagger.text.predictions import Prediction, Reading
from tagger.text.spans import Span
from tagger.text.tasks import token_spans

_REMEMBERED_SENTENCES = 50
_REMEMBERED_CHARACTERS = 50_000
_LEAST_LISTED = 0.5


@dataclass(frozen=True)
class Handout:
    sentence: Sentence
    revision: Revision | None
    """The person's last answer or skip, if they have seen the sentence before."""
    suggestions: list[Span]
    alternatives: Sequence[Reading] = ()
    rivals: Sequence[Span] = ()
    missing_labels: Sequence[str] = ()
    """Those added since the sentence was answered."""


def with_suggestions(
    user: User, project: Project, sentences: Sequence[Sentence], labels: Labels
) -> list[Handout]:
    decoded = {row.sentence_id: row for row in _predictions([*sentences])}
    own = {revision.sentence_id: revision for revision in _own_revisions(user, [*sentences])}
    suggester, handouts = _Suggester(project, labels), []
    for sentence in sentences:
        row, last = decoded.get(sentence.pk), own.get(sentence.pk)
        predicted = Prediction()
        if row and not sentence.blind:
            predicted = Prediction(labels.unpack(row.spans), labels.unpack(row.rivals))
        handouts.append(
            suggester.hand(sentence, None if last and last.withdrawn else last, predicted)
        )

    shown = {item.sentence.pk: labels.pack(item.suggestions) for item in handouts}
    held = _own_reservations(user, [*sentences])
    if changed := [one for one in held if one.suggestions != shown[one.sentence_id]]:
        with unflushed():
            for one in changed:
                one.suggestions = shown[one.sentence_id]
                save_fields(one, "suggestions")
    if any(reservation.sentence_id not in decoded for reservation in held):
        request_suggestions(project)
    return handouts


@prepared
def _predictions(sentences: list[Sentence]) -> QuerySet[training.Prediction]:
    return training.Prediction.objects.filter(sentence__in=sentences)


@prepared
def _own_revisions(user: User, sentences: list[Sentence]) -> QuerySet[Revision]:
    return user.revision_set.filter(sentence__in=sentences, is_ruling=False).order_by("pk")


@prepared
def _own_reservations(user: User, sentences: list[Sentence]) -> QuerySet[Reservation]:
    return Reservation.objects.filter(user=user, sentence__in=sentences)


class _Suggester:
    def __init__(self, project: Project, labels: Labels) -> None:
        self._project, self._labels = project, labels

    def hand(self, sentence: Sentence, last: Revision | None, predicted: Prediction) -> Handout:
        if last and last.spans is not None:
            return self._again(sentence, last, predicted)
        if sentence.gold is not None:
            return self._again(sentence, None, predicted)
        if sentence.imported_suggestions is not None and not sentence.blind:
            return Handout(sentence, last, self._labels.unpack(sentence.imported_suggestions))
        if not sentence.blind:
            text = for_tagger(sentence, self._labels)
            found = self._phrases.add_matches(text, predicted.spans)
            predicted = predicted.with_spans(self._with_listed(text, found))
        spans = predicted.at_caution(self._project.caution)
        others = [other for other in predicted.runners_up() if other.spans != spans]
        passed_over = Prediction(rivals=[*predicted.spans, *predicted.rivals]).with_spans(spans)
        return Handout(sentence, last, spans, others, passed_over.rivals)

    def _again(self, sentence: Sentence, answer: Revision | None, predicted: Prediction) -> Handout:
        """A sentence that has an answer gets new suggestions only for labels that it lacked."""
        shown = self._labels.unpack(answer.suggestions if answer else sentence.gold or [])
        missing = self._labels.missing_from(
            answer.label_set_id if answer else sentence.gold_label_set_id
        )
        new, rivals = (
            [s for s in spans if s.label in missing]
            for spans in (predicted.spans, predicted.rivals)
        )
        kept = [span for span in shown if not any(map(span.overlaps, new))] if answer else shown
        return Handout(
            sentence, answer, Prediction(kept, new).filled(0).spans, (), [*new, *rivals], missing
        )

    def _with_listed(self, sentence: documents.Sentence, spans: list[Span]) -> list[Span]:
        """Dictionaries fill the gaps, less the entries that people have lately turned down."""
        try:
            matches = self._lexicon.spans(sentence).items()
            listed = [replace(s, confidence=self._record.confidence(e)) for s, e in matches]
        except TaggerError:  # a rule is too slow, which training reports
            self._lexicon = Lexicon(())
            return spans
        found = Prediction(spans, listed).filled(_LEAST_LISTED).spans if listed else spans
        return token_spans(found, sentence.token_ranges()) if self._project.tags_tokens else found

    @cached_property
    def _lexicon(self) -> Lexicon:
        return lexicon_of(self._project, self._labels)

    @cached_property
    def _record(self) -> Record:
        return Record(self._lexicon, self._remembered)

    @cached_property
    def _phrases(self) -> PhraseMemory:
        return PhraseMemory(self._remembered)

    @cached_property
    def _remembered(self) -> list[documents.Sentence]:
        held_out = dict(_held_out(self._project))
        remembered, characters = [], 0
        for row in _latest_gold(self._project, by_people=not all(held_out.values())):
            if row.source_id not in held_out and characters < _REMEMBERED_CHARACTERS:
                remembered.append(for_tagger(row, self._labels))
                characters += len(row.text)
        return remembered


@prepared
def _held_out(project: Project) -> QuerySet[Import, tuple[int, bool]]:
    return held_out_imports(project).values_list("pk", "published")


@prepared
def _latest_gold(project: Project, *, by_people: bool) -> QuerySet[Sentence]:
    """While an import is hidden, the latest gold is its own, and there may be a million to pass."""
    gold = published_sentences(project)
    if by_people:
        latest = project.revisions.filter(user__isnull=False).order_by("-pk")
        gold = Sentence.objects.filter(pk__in=latest.values("sentence")[:_REMEMBERED_SENTENCES])
    read = gold.only("text", "tokens", "start", "gold", "gold_label_set", "source")
    return read.filter(gold_at__isnull=False).order_by("-gold_at")[:_REMEMBERED_SENTENCES]
