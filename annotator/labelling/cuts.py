"""Splitting and joining sentences that were cut wrongly.

The old sentences retire with their revisions. Their spans come back as suggestions on the new
ones, which the person who made the cut then answers.
"""

from collections.abc import Iterable, Sequence
from itertools import compress
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import F
from django.db.models.functions import Substr

from annotator.accounts.models import User
from annotator.errors import Conflict
from annotator.exchange.models import Import
from annotator.labelling.gold import set_gold
from annotator.labelling.handout import hold, open_sentence
from annotator.labelling.models import Document, Flag, Reservation, Sentence, digest_of
from annotator.labelling.suggesting import with_suggestions
from annotator.labelling.surroundings import beside
from annotator.projects.labels import Labels, StoredSpans
from tagger.errors import TaggerError
from tagger.formats.reading import MAX_SENTENCE_LENGTH
from tagger.text.spans import Range, Span, clean_spans, trim
from tagger.text.tokens import tokenize


class Cut(NamedTuple):
    old: Sequence[Sentence]
    new: Sequence[Sentence]


@transaction.atomic
def split_sentence(
    user: User, sentence: Sentence, offset: int, spans: Sequence[Span] | None = None
) -> Cut:
    """Begin a new sentence at the token that starts at `offset`. `spans` are those on screen."""
    sentence = open_sentence(user, sentence)
    if offset not in [start for start, _ in sentence.tokens or tokenize(sentence.text)][1:]:
        raise TaggerError("Choose the first word of the second sentence.")
    carried = _spans_of(user, sentence, spans)
    if any(start < offset < end for start, end, *_ in carried):
        raise TaggerError("A span lies across that place. Shorten it first.")
    parts = [(0, _end_before(sentence, offset)), (offset, len(sentence.text))]
    return _recut(user, [sentence], sentence.text, parts, carried)


@transaction.atomic
def join_sentences(
    user: User, sentence: Sentence, later: bool, spans: Sequence[Span] | None = None
) -> Cut:
    """Join a sentence to the next one of its document, or to the one before."""
    sentence = open_sentence(user, sentence)
    other = beside(sentence.project, sentence.position, later).first()
    if other is None or other.document_id != sentence.document_id:
        raise Conflict("Its document has no sentence on that side.")
    other = open_sentence(user, other)
    first, second = (sentence, other) if later else (other, sentence)
    length = second.start + len(second.text) - first.start
    if length > MAX_SENTENCE_LENGTH:
        raise TaggerError(
            "A sentence can have at most {limit} characters.", limit=f"{MAX_SENTENCE_LENGTH:,}"
        )
    document = Document.objects.filter(pk=first.document_id)
    text = document.values_list(Substr("text", first.start + 1, length), flat=True).get()
    carried = [
        span
        for row in (first, second)
        for span in _moved(
            _spans_of(user, row, spans if row == sentence else None), row.start - first.start
        )
    ]
    return _recut(user, [first, second], text, [(0, length)], carried)


def _end_before(sentence: Sentence, offset: int) -> int:
    """The space between the two is left out, unless the file made it a token."""
    ends = [end for _, end in sentence.tokens or () if end <= offset]
    return max([trim(sentence.text, 0, offset)[1], *ends])


def _spans_of(user: User, sentence: Sentence, on_screen: Sequence[Span] | None) -> StoredSpans:
    labels = Labels(sentence.project)
    if on_screen is not None:
        return labels.pack(clean_spans(on_screen, sentence.text), late=True)
    (shown,) = with_suggestions(user, sentence.project, [sentence], labels)
    answer = shown.revision.spans if shown.revision else None
    return labels.pack(shown.suggestions) if answer is None else answer


def _recut(
    user: User, old: Sequence[Sentence], text: str, parts: Sequence[Range], spans: StoredSpans
) -> Cut:
    """Offsets count in `text`, which runs from the first old sentence to the last."""
    first = old[0]
    tokens = [token for row in old for token in _moved(row.tokens or [], row.start - first.start)]
    columns = [cells for row in old for cells in row.columns or ()]
    new = []
    for start, end in parts:
        inside = [start <= token[0] < end for token in tokens]
        row = Sentence.objects.create(
            project=first.project,
            source_id=first.source_id,
            document_id=first.document_id,
            start=first.start + start,
            text=text[start:end],
            digest=digest_of(text[start:end]),
            tokens=_moved(compress(tokens, inside), -start) or None,
            columns=list(compress(columns, inside)) or None,
            imported_suggestions=_moved((s for s in spans if start <= s[0] < end), -start) or None,
            # Text that a model may have learned from cannot score it.
            in_check_set=all(row.in_check_set for row in old),
        )
        hold(user, row)
        new.append(row)
    for row in old:
        set_gold(row, Sentence.State.RETIRED)
    Reservation.objects.filter(sentence__in=old).delete()
    Flag.objects.filter(sentence__in=old).update(sentence=new[0])
    Import.objects.filter(pk=first.source_id).update(sentences=F("sentences") + len(new) - len(old))
    return Cut(old, new)


def _moved(rows: Iterable[list[Any]], by: int) -> list[list[Any]]:
    return [[start + by, end + by, *rest] for start, end, *rest in rows]
