"""Do people just accept what they see? Then the model looks worse where it was not shown."""

from dataclasses import dataclass

from annotator.projects.models import Project

_LEAST_BLIND = 5


@dataclass(frozen=True)
class Score:
    sentences: int
    f1: float
    interval: tuple[float, float]


@dataclass(frozen=True)
class Acceptance:
    blind: Score
    shown: Score

    @property
    def is_rubber_stamped(self) -> bool:
        return self.blind.interval[1] < self.shown.interval[0]


def acceptance(project: Project) -> Acceptance | None:
    """By the newest model, live or not, once there are enough sentences of both kinds."""
    scored = project.trained_models.filter(final=False).order_by("-version")
    groups = (scored.values_list("scores", flat=True).first() or {}).get("by_sight", {})
    if len(groups) < 2 or groups["blind"]["sentences"] < _LEAST_BLIND:
        return None
    return Acceptance(Score(**groups["blind"]), Score(**groups["shown"]))
