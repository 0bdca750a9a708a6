"""Pace, edits saved and time left, from people's latest answers."""

from dataclasses import dataclass
from statistics import mean

from annotator.projects.models import Project
from tagger.scoring.edits import Edits

_LATEST_REVISIONS = 500


@dataclass(frozen=True)
class Effort:
    sentences: int
    edits: Edits
    seconds_each: float | None
    """Active time, where it was recorded."""
    remaining: int

    @property
    def per_hour(self) -> int | None:
        return round(3600 / self.seconds_each) if self.seconds_each else None

    @property
    def seconds_left(self) -> float:
        return self.remaining * (self.seconds_each or 0)

    @property
    def saved(self) -> int:
        return self.edits.unaided - self.edits.total


def recent_effort(project: Project, remaining: int) -> Effort | None:
    """A sentence that was saved again counts once, with its last answer and all of its time."""
    revisions = project.revisions.filter(user__isnull=False, is_ruling=False).order_by("-pk")[
        :_LATEST_REVISIONS
    ]
    latest: dict[tuple[int, int], dict[str, int] | None] = {}
    seconds: dict[tuple[int, int], float] = {}
    for sentence, user, edits, active_ms in revisions.values_list(
        "sentence", "user", "edits", "active_ms"
    ):
        latest.setdefault((sentence, user), edits)
        if active_ms:
            seconds[sentence, user] = seconds.get((sentence, user), 0) + active_ms / 1000
    answers = [edits for edits in latest.values() if edits]
    if not answers:
        return None
    totals = Edits(**{kind: sum(edits[kind] for edits in answers) for kind in answers[0]})
    return Effort(len(answers), totals, mean(seconds.values()) if seconds else None, remaining)
