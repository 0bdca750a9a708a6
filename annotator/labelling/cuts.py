"""Splitting and joining sentences that were cut wrongly.

The old sentences retire with their revisions, and the new ones take over their answers. Where only
one of two joined sentences had an answer, its spans become suggestions.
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
from annotator.labelling.gold import refresh_gold, rulings, set_gold, standing
from annotator.labelling.handout import hold, open_sentence
from annotator.labelling.models import (
    UNFINISHED,
    Document,
    Flag,
    Reservation,
    Revision,
    Sentence,
    digest_of,
)
from annotator.labelling.suggesting import with_suggestions
from annotator.labelling.surroundings import beside
from annotator.labelling.text_blocks import record_texts
from annotator.projects.labels import Labels, StoredSpans
from annotator.training.operations import request_training
from tagger.errors import TaggerError
from tagger.text.documents import MAX_SENTENCE_LENGTH
from tagger.text.spans import Range, trim
from tagger.text.tokens import tokenize

_Rows = list[list[Any]]
"""Tokens or stored spans: anything that begins with a start and an end."""


class Cut(NamedTuple):
    old: Sequence[Sentence]
    new: Sequence[Sentence]


@transaction.atomic
def split_sentence(user: User, sentence: Sentence, offset: int) -> Cut:
    """Begin a new sentence at the token that starts at `offset`."""
    sentence = open_sentence(user, sentence)
    tokens = sentence.tokens or tokenize(sentence.text)
    if offset not in [start for start, _ in tokens][1:]:
        raise TaggerError("Choose the first word of the second sentence.")
    # The space between the two is left out, unless a file made it a token.
    end = max(trim(sentence.text, 0, offset)[1], *(end for _, end in tokens if end <= offset))
    return _recut(user, [sentence], sentence.text, [(0, end), (offset, len(sentence.text))])


@transaction.atomic
def join_sentences(user: User, sentence: Sentence, later: bool) -> Cut:
    """Join a sentence to the next one of its document, or to the one before."""
    sentence = open_sentence(user, sentence)
    other = beside(sentence.project, sentence.position, later).first()
    if other is None or other.document_id != sentence.document_id:
        raise Conflict("There is no sentence to join: the document begins or ends here.")
    first, second = sorted([sentence, open_sentence(user, other)], key=lambda row: row.start)
    length = second.start + len(second.text) - first.start
    if length > MAX_SENTENCE_LENGTH:
        raise TaggerError(
            "A sentence can have at most {limit} characters.", limit=f"{MAX_SENTENCE_LENGTH:,}"
        )
    document = Document.objects.filter(pk=first.document_id)
    text = document.values_list(Substr("text", first.start + 1, length), flat=True).get()
    return _recut(user, [first, second], text, [(0, length)])


def _recut(user: User, old: Sequence[Sentence], text: str, parts: Sequence[Range]) -> Cut:
    """Offsets count in `text`, which runs from the first old sentence to the last."""
    project = old[0].project
    labels = Labels(project)
    answers, suggested = _whole_answers(user, old, labels), _shown(user, old, labels)
    if answers:
        suggested = []  # they would show this person's answer to the next
    new = [_new_sentence(old, text, part, suggested) for part in parts]
    record_texts(old[0].source_id, [row.pk for row in new], [row.text for row in new])
    for row in new:
        # Suggestions made of one person's answer must not reach a second.
        is_own = not answers and any(one.wanted for one in old)
        row.wanted = 1 if is_own else max(one.wanted or 0 for one in old) or None
    for answer, spans in answers:
        if sum(len(_within(spans, part)) for part in parts) < len(spans):
            raise TaggerError("A saved span lies across that place. Shorten it, and save, first.")
        for row, part in zip(new, parts, strict=True):
            row.revisions.create(
                project=project,
                user_id=answer.user_id,
                source_id=answer.source_id,
                annotator=answer.annotator,
                is_ruling=answer.is_ruling,
                spans=_within(spans, part),
                label_set_id=answer.label_set_id,
            )
    for row in old:
        if set_gold(row, Sentence.State.RETIRED):
            request_training(project)
    for row in new:
        refresh_gold(row, row.history(), labels)
        if row.state in UNFINISHED and all(answer.user_id != user.pk for answer, _ in answers):
            hold(user, row)
    Reservation.objects.filter(sentence__in=old).delete()
    Flag.objects.filter(sentence__in=old).update(sentence=new[0])
    Import.objects.filter(pk=old[0].source_id).update(
        sentences=F("sentences") + len(new) - len(old)
    )
    return Cut(old, new)


def _whole_answers(
    user: User, old: Sequence[Sentence], labels: Labels
) -> list[tuple[Revision, StoredSpans]]:
    """For each person who answered them all: the answer that knew fewest labels, and all spans."""
    histories = [row.history() for row in old]
    # A reviewer's decision goes under 0, which is nobody's id.
    given = [standing(own) | dict(enumerate(rulings(own)[-1:])) for own in histories]
    whole = []
    for person in {person: None for answers in given for person in answers}:
        own = [a[person] for a in given if person in a and a[person].spans is not None]
        if len(own) == len(old):
            least = max(own, key=lambda answer: len(labels.missing_from(answer.label_set_id)))
            whole.append((least, _joined(old, [answer.spans for answer in own])))
        elif own and person not in (None, user.pk):
            raise Conflict("A colleague has answered that sentence.")
    return sorted(whole, key=lambda pair: pair[0].pk)


def _shown(user: User, old: Sequence[Sentence], labels: Labels) -> StoredSpans:
    handouts = with_suggestions(user, old[0].project, old, labels)
    answers = [one.revision.spans if one.revision else None for one in handouts]
    pairs = zip(handouts, answers, strict=True)
    return _joined(
        old, [labels.pack(one.suggestions) if own is None else own for one, own in pairs]
    )


def _new_sentence(
    old: Sequence[Sentence], text: str, part: Range, suggested: StoredSpans
) -> Sentence:
    first, (start, end) = old[0], part
    tokens = _joined(old, [row.tokens for row in old])
    kept = [start <= token[0] < end for token in tokens]
    columns = {
        name: list(compress((cell for row in old for cell in (row.columns or {})[name]), kept))
        for name in first.columns or ()
        # A CoNLL-U word's head is a number, which the cut has made wrong.
        if name not in ("head", "deps") and all(name in (row.columns or ()) for row in old)
    }
    return Sentence.objects.create(
        project=first.project,
        source_id=first.source_id,
        document_id=first.document_id,
        start=first.start + start,
        text=text[start:end],
        digest=digest_of(text[start:end]),
        tokens=_within(tokens, part) or None,
        columns=columns or None,
        assignee_id=first.assignee_id,
        picked_by=max(row.picked_by for row in old),
        imported_suggestions=_within(suggested, part) or None,
        # Text that a model may have learned from cannot score it.
        in_check_set=all(row.in_check_set for row in old),
        was_gold=any(row.was_gold or row.gold is not None for row in old),
        blind=all(row.blind for row in old),
    )


def _joined(old: Sequence[Sentence], each: Sequence[_Rows | None]) -> _Rows:
    pairs = zip(old, each, strict=True)
    return [row for one, rows in pairs for row in _moved(rows or [], one.start - old[0].start)]


def _within(rows: _Rows, part: Range) -> _Rows:
    return _moved((row for row in rows if part[0] <= row[0] and row[1] <= part[1]), -part[0])


def _moved(rows: Iterable[list[Any]], by: int) -> _Rows:
    return [[start + by, end + by, *rest] for start, end, *rest in rows]
