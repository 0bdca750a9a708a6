from collections.abc import Mapping

from django.shortcuts import get_object_or_404
from ninja import Query, Router, Status

from annotator.accounts.models import SignedInRequest
from annotator.labelling import answers, cuts, flags, handout, mentions, schemas, surroundings
from annotator.labelling.models import Sentence
from annotator.labelling.schemas import AnnotationOut, ConflictOut, SentencesOut, as_spans, describe
from annotator.projects.access import get_project
from annotator.projects.labels import Labels
from annotator.review import comments, rulings
from tagger.text.spans import Span

router = Router(tags=["labelling"])

_SAVED = {200: AnnotationOut, 409: ConflictOut}
Saved = Status[AnnotationOut] | Status[ConflictOut]


@router.post("/projects/{slug}/next", response=SentencesOut)
def next_sentences(
    request: SignedInRequest, slug: str, options: Query[schemas.NextIn]
) -> SentencesOut:
    """The sentences that you hold, then newly reserved ones. Empty at the end."""
    user, after = request.user, None
    project = get_project(user, slug)
    if options.revisit:
        return describe(user, project, handout.next_to_revisit(user, project, options.count))
    if options.after is not None:
        after = get_object_or_404(Sentence, project=project, pk=options.after)
    return describe(user, project, handout.next_sentences(user, project, options.count, after))


@router.post("/projects/{slug}/skipped", response=schemas.ReservedOut)
def take_back_skipped(request: SignedInRequest, slug: str) -> dict[str, int]:
    """Reserve the sentences that you skipped, so that `next` gives them to you again."""
    return {"reserved": handout.take_back_skipped(request.user, get_project(request.user, slug))}


@router.post("/sentences/{id}/open", response=SentencesOut)
def open_sentence(request: SignedInRequest, id: int) -> SentencesOut:
    """One sentence of your choice, reserved for you if it has no answer."""
    sentence = answers.get_sentence(request.user, id)
    return describe(request.user, sentence.project, [handout.open_sentence(request.user, sentence)])


@router.put("/sentences/{id}/annotation", response=_SAVED)
def save_annotation(request: SignedInRequest, id: int, body: schemas.AnnotationIn) -> Saved:
    """Save your answer. No spans means that the sentence has no entities."""
    return _save(request, id, as_spans(body.spans), body)


@router.put("/sentences/{id}/skip", response=_SAVED)
def skip(request: SignedInRequest, id: int, body: schemas.SkipIn) -> Saved:
    """Pass over a sentence. If you have answered it, that answer stays."""
    return _save(request, id, None, body)


@router.put("/sentences/{id}/withdrawal", response=_SAVED)
def withdraw(request: SignedInRequest, id: int, body: schemas.SkipIn) -> Saved:
    """Take your answer or skip back. Its revision stays in the history."""
    return _save(request, id, None, body, withdraws=True)


@router.put("/sentences/{id}/flag", response=schemas.FlagSchema)
def flag(request: SignedInRequest, id: int, body: schemas.FlagSchema) -> schemas.FlagSchema:
    """Ask a reviewer to look at a sentence. A null comment takes your flag away."""
    save = comments.set_comment if body.review else flags.set_flag
    save(request.user, answers.get_sentence(request.user, id), body.comment)
    return body


@router.post("/sentences/{id}/precedents", response=dict[str, dict[str, int]])
def precedents(
    request: SignedInRequest, id: int, body: schemas.PhrasesIn
) -> Mapping[str, Mapping[str, int]]:
    """How often the gold of other sentences gives each of these phrases each label."""
    return mentions.precedents(answers.get_sentence(request.user, id), body.phrases)


@router.get("/sentences/{id}/surroundings", response=list[schemas.PassageOut])
def passages(request: SignedInRequest, id: int) -> list[surroundings.Passage]:
    """The sentence and up to twenty on each side, in reading order."""
    return surroundings.passages_around(request.user, answers.get_sentence(request.user, id))


@router.post("/sentences/{id}/split", response=schemas.CutOut)
def split(request: SignedInRequest, id: int, body: schemas.SplitIn) -> schemas.CutOut:
    """Replace a sentence with two, which take over its answers."""
    sentence = answers.get_sentence(request.user, id)
    cut = cuts.split_sentence(request.user, sentence, body.offset)
    return _describe_cut(request, cut)


@router.post("/sentences/{id}/join", response=schemas.CutOut)
def join(request: SignedInRequest, id: int, body: schemas.JoinIn) -> schemas.CutOut:
    """Replace a sentence and its neighbour with one. It keeps an answer that both had."""
    sentence = answers.get_sentence(request.user, id)
    cut = cuts.join_sentences(request.user, sentence, not body.previous)
    return _describe_cut(request, cut)


def _describe_cut(request: SignedInRequest, cut: cuts.Cut) -> schemas.CutOut:
    new = describe(request.user, cut.new[0].project, cut.new).sentences
    return schemas.CutOut(
        sentences=new, retired={sentence.pk: sentence.start for sentence in cut.old}
    )


def _save(
    request: SignedInRequest,
    pk: int,
    spans: list[Span] | None,
    body: schemas.SkipIn,
    withdraws: bool = False,
) -> Saved:
    sentence = answers.get_sentence(request.user, pk)
    shown = as_spans(body.suggestions)
    answer = answers.Answer(
        spans, body.revision, body.idempotency_key, shown, body.active_ms, body.label_set, withdraws
    )
    labels = Labels(sentence.project)
    try:
        if body.review:
            return Status(200, _review(request, sentence, answer, body.review, labels))
        revision = answers.save_annotation(request.user, sentence, answer)
    except answers.StaleRevision as stale:
        latest = schemas.describe_answer(stale.latest, labels) if stale.latest else None
        return Status(409, ConflictOut(detail=str(stale), annotation=latest))
    return Status(200, schemas.describe_answer(revision, labels))


def _review(
    request: SignedInRequest,
    sentence: Sentence,
    answer: answers.Answer,
    review: schemas.Reviewing,
    labels: Labels,
) -> AnnotationOut:
    """A skip dismisses a likely mistake, and leaves anything else in its queue."""
    if answer.spans is not None:
        return schemas.describe_answer(
            rulings.rule(request.user, sentence, answer, review.as_of), labels
        )
    if answer.withdraws:
        rulings.take_back(request.user, sentence, review.as_of, review.queue == "mistakes")
        return schemas.describe_answer(None, labels)
    if review.queue == "mistakes":
        rulings.dismiss(request.user, sentence)
    return AnnotationOut(revision=max(1, review.as_of), spans=None, edits=None)
