"""Who changed a sentence, when, and from what."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from annotator.accounts.models import User
from annotator.labelling.gold import standing
from annotator.labelling.models import UNFINISHED, Revision, Sentence
from annotator.projects.access import require_role
from annotator.projects.labels import Labels
from annotator.projects.models import Role
from tagger.text.spans import Span

Kind = Literal["answer", "skip", "undo", "import", "review", "bulk"]


@dataclass(frozen=True)
class Version:
    id: int
    name: str
    kind: Kind
    created_at: datetime
    spans: list[Span] | None
    suggestions: list[Span]
    """What was on screen: suggestions, a proposal, or the gold before."""


def versions_of(user: User, sentence: Sentence) -> list[Version]:
    """Newest first. An annotator gets only their own, as does a reviewer who may yet answer it."""
    role, labels = require_role(user, sentence.project, Role.ANNOTATOR), Labels(sentence.project)
    revisions = list(sentence.revisions.select_related("user").order_by("pk"))
    may_answer = sentence.state in UNFINISHED and user.pk not in standing(revisions)
    return [
        Version(
            revision.pk,
            revision.user.username if revision.user else revision.annotator,
            _kind_of(revision),
            revision.created_at,
            None if revision.spans is None else labels.unpack(revision.spans),
            labels.unpack(revision.suggestions),
        )
        for revision in reversed(revisions)
        if revision.user == user
        or (role >= Role.REVIEWER and not (may_answer and revision.spans is not None))
    ]


def _kind_of(revision: Revision) -> Kind:
    if revision.withdrawn:
        return "undo"
    if revision.is_ruling:
        return "bulk" if revision.change_id else "review"
    return "import" if revision.source_id else "skip" if revision.spans is None else "answer"
