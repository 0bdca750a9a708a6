"""One edit to the gold of every sentence that a search finds, with a preview and an undo."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from django.db import transaction
from django.db.models import F, QuerySet
from django.http import Http404
from pydantic import BaseModel, Field

from annotator.accounts.models import User
from annotator.exchange.loading import id_batches
from annotator.jobs.models import Job
from annotator.jobs.operations import cancel_jobs, create_job
from annotator.jobs.runs import Run
from annotator.labelling.gold import rulings
from annotator.labelling.models import Revision, Sentence
from annotator.labelling.queries import for_tagger
from annotator.projects.access import lock_project, require_role
from annotator.projects.labels import Labels
from annotator.projects.models import Project, Role
from annotator.review.models import BulkChange
from annotator.review.rulings import append_rulings
from annotator.review.search import Search, Text, matching, page_of
from annotator.training.operations import request_training
from tagger.errors import TaggerError
from tagger.messages import Message, Paragraph, Plural
from tagger.text import documents
from tagger.text.phrases import Matcher
from tagger.text.spans import Span, overlapping
from tagger.text.tasks import token_spans

PREVIEWED = 20_000

_AT_ONCE = 20  # keeps each transaction short
_PAUSE_SECONDS = 0.015  # SQLite has no queue for writers, so a waiting save must find a gap
_SHOWN = 30


class Edit(BaseModel):
    action: Literal["label", "relabel", "remove"]
    text: Text = Field("", description="The phrase; to relabel or remove, any by default")
    old: Text = Field("", description="The label to relabel or remove; any by default")
    new: Text = Field("", description="The label to give")

    def check(self, labels: Labels) -> None:
        if not (self.text if self.action == "label" else self.text or self.old):
            raise TaggerError("Name the phrase, or the label, that is to change.")
        if self.action != "remove":
            labels.ids_of(self.new)
        if self.old and self.action != "label":
            labels.ids_of(self.old)

    def applied_to(self, sentence: documents.Sentence) -> list[Span]:
        spans = list(sentence.spans or ())
        if self.action == "label":
            matcher = Matcher(sentence, spans)
            for start, end in matcher.free_matches(self.text):
                matcher.take(start, end)
                spans.append(Span(start, end, self.new))
            by_token = sentence.task == "tags"
            return token_spans(spans, sentence.token_ranges()) if by_token else sorted(spans)
        hit = {
            span
            for span in spans
            if self.old in ("", span.label)
            and self.text in ("", sentence.text[span.start : span.end])
        }
        if self.action == "remove":
            return [span for span in spans if span not in hit]
        return [replace(span, label=self.new) if span in hit else span for span in spans]


@dataclass(frozen=True)
class Example:
    id: int
    text: str
    before: list[Span]
    after: list[Span]


@dataclass(frozen=True)
class Preview:
    sentences: int
    is_whole: bool
    """Otherwise there are more than were counted."""
    examples: list[Example]


def preview_change(
    user: User, project: Project, search: Search, edit: Edit, limit: int = PREVIEWED
) -> Preview:
    require_role(user, project, Role.REVIEWER)
    edit.check(labels := Labels(project))
    rows, changed = page_of(_candidates(project, search, edit, labels), 0, limit), []
    for row in rows:
        sentence = for_tagger(row, labels)
        if (after := edit.applied_to(sentence)) != sentence.spans:
            changed.append(Example(row.pk, row.text, sentence.spans or [], after))
    return Preview(len(changed), len(rows) < limit, changed[:_SHOWN])


@transaction.atomic
def start_change(user: User, project: Project, search: Search, edit: Edit) -> BulkChange:
    require_role(user, project, Role.REVIEWER)
    edit.check(labels := Labels(project))
    matching(project, search, labels)  # so that a bad filter is refused now
    change = project.changes.create(user=user, edit=edit.model_dump(), search=search.given())
    return _with_job(user, change)


@transaction.atomic
def undo_change(user: User, project: Project, change_id: int) -> BulkChange:
    """It stops a change that is under way. Asked again, it finishes an undo that was stopped."""
    require_role(user, project, Role.REVIEWER)
    change = lock_project(project).changes.filter(pk=change_id).first()
    if change is None:
        raise Http404
    cancel_jobs(project.jobs.filter(pk=change.job_id or 0))
    change.undone = True
    return _with_job(user, change)


def _with_job(user: User, change: BulkChange) -> BulkChange:
    change.job = create_job(change.project, Job.Kind.BULK, user, {"change": change.pk})
    change.save(update_fields=["job", "undone"])
    return change


def run_change(run: Run) -> Message:
    project = run.job.project
    change, labels = project.changes.get(pk=run.job.parameters["change"]), Labels(project)
    try:
        return _undo(run, change, labels) if change.undone else _apply(run, change, labels)
    finally:
        request_training(project)


def _candidates(project: Project, search: Search, edit: Edit, labels: Labels) -> QuerySet[Sentence]:
    """Only gold changes: one span does not make a sentence done."""
    if edit.action != "label":
        # Where the search names its own, the edit still passes over what it does not fit.
        narrower = {"label": edit.old, "phrase": edit.text}
        search = search if search.label or search.phrase else search.model_copy(update=narrower)
    rows = matching(project, search, labels).filter(state=Sentence.State.DONE)
    return rows.filter(text__contains=edit.text)


def _apply(run: Run, change: BulkChange, labels: Labels) -> Message:
    edit = Edit(**change.edit)
    edit.check(labels)

    def apply(row: Sentence) -> None:
        sentence = for_tagger(row, labels)
        if row.gold is not None and (spans := edit.applied_to(sentence)) != sentence.spans:
            append_rulings(row, row.history(), [_ruling(run, change, row, spans, labels)], labels)
            BulkChange.objects.filter(pk=change.pk).update(sentences=F("sentences") + 1)

    rows = _candidates(change.project, Search(**change.search), edit, labels)
    _each(run, [pk for batch in id_batches(rows) for pk in batch], apply)
    change.refresh_from_db()
    return Plural("Changed {count} sentence.", "Changed {count} sentences.", change.sentences)


def _undo(run: Run, change: BulkChange, labels: Labels) -> Message:
    kept = 0

    def undo(row: Sentence) -> None:
        nonlocal kept
        history = row.history()
        made, *undone = (revision for revision in history if revision.change_id == change.pk)
        if undone:
            return
        is_unanswered = all(one.is_ruling for one in history if one.pk > made.pk)
        if (
            rulings(history)[-1:] == [made]
            and row.state != Sentence.State.RETIRED
            and (is_unanswered or row.gold is None)
        ):
            withdrawal = Revision(user=run.job.requested_by, change=change, withdrawn=True)
            append_rulings(row, history, [withdrawal], labels)
            return
        spans = (
            None
            if row.gold is None
            else _reverted(*map(labels.unpack, (made.suggestions, made.spans or [], row.gold)))
        )
        if spans is None:
            kept += 1
        else:
            append_rulings(row, history, [_ruling(run, change, row, spans, labels)], labels)

    made = Revision.objects.filter(change=change, sentence__source__published=True)
    _each(run, sorted(set(made.values_list("sentence", flat=True))), undo)
    later = Message(
        "Sentences left as they are, because the same spans were edited later: {count}.",
        count=f"{kept:,}",
    )
    return Paragraph([Message("Undone."), later if kept else None])


def _reverted(
    before: Sequence[Span], after: Sequence[Span], now: Sequence[Span]
) -> list[Span] | None:
    """Without the change, and with what was edited later. None if nothing of it can be undone."""
    added, removed = set(after) - set(before), set(before) - set(after)
    spans = [span for span in now if span not in added]
    gone = sorted(added - set(now))
    spans = sorted(
        [*spans, *(s for s in removed if not (overlapping(s, spans) or overlapping(s, gone)))]
    )
    return None if spans == list(now) else spans


def _ruling(
    run: Run, change: BulkChange, row: Sentence, spans: Sequence[Span], labels: Labels
) -> Revision:
    # A deleted label may be restored, so its spans stay stored.
    hidden = [one for one in row.gold or () if labels.current(one[2]) is None]
    kept = [one for one in hidden if not overlapping(Span(one[0], one[1], ""), spans)]
    return Revision(
        user=run.job.requested_by,
        change=change,
        spans=sorted([*labels.pack(spans), *kept]),
        suggestions=row.gold,
        label_set_id=row.gold_label_set_id,
    )


def _each(run: Run, ids: Sequence[int], work: Callable[[Sentence], None]) -> None:
    for first in range(0, len(ids), _AT_ONCE):
        run.progress("Changing in bulk", first / len(ids))
        with run.publishing(done=first / len(ids)):
            lock_project(run.job.project)
            for row in Sentence.objects.filter(pk__in=ids[first : first + _AT_ONCE]):
                work(row)
        time.sleep(_PAUSE_SECONDS)
