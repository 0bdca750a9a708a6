"""What a person is shown with each sentence. Nothing here waits for a model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from annotator.accounts.models import User
from annotator.dictionaries.lexicons import lexicon_of
from annotator.labelling.models import Revision, Sentence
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
    decoded = training.Prediction.objects.in_bulk([sentence.pk for sentence in sentences])
    own = {
        r.sentence_id: r
        for r in user.revision_set.filter(sentence__in=sentences, is_ruling=False).order_by("pk")
    }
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
    held = list(project.reservations.filter(user=user, sentence__in=shown))
    changed = [one for one in held if one.suggestions != shown[one.sentence_id]]
    for reservation in changed:
        reservation.suggestions = shown[reservation.sentence_id]
    project.reservations.bulk_update(changed, ["suggestions"])
    if any(reservation.sentence_id not in decoded for reservation in held):
        request_suggestions(project)
    return handouts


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
        held_out = set(held_out_imports(self._project))
        gold = published_sentences(self._project).filter(gold_at__isnull=False)
        if self._project.imports.filter(published=False).exists():
            # The latest gold is then the hidden import's, and there may be a million to pass over.
            latest = self._project.revisions.filter(user__isnull=False).order_by("-pk")
            ids = list(latest.values_list("sentence", flat=True)[:_REMEMBERED_SENTENCES])
            gold = Sentence.objects.filter(pk__in=ids, gold_at__isnull=False)
        remembered, characters = [], 0
        for row in gold.defer("columns").order_by("-gold_at")[:_REMEMBERED_SENTENCES]:
            if row.source_id not in held_out and characters < _REMEMBERED_CHARACTERS:
                remembered.append(for_tagger(row, self._labels))
                characters += len(row.text)
        return remembered
