"""What the pages show of models: scores, confusions, mistakes and the learning curve."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import get_language, gettext

from annotator.accounts.models import User
from annotator.jobs.models import in_active_language
from annotator.labelling.models import Sentence
from annotator.projects.access import get_project
from annotator.projects.labels import Labels
from annotator.projects.models import Label, Project, Role
from annotator.training.models import Comparison, TrainedModel
from tagger.messages import Message
from tagger.models.recipes import RECIPES
from tagger.scoring.charts import as_svg, drawn, xy_chart
from tagger.scoring.comparison import Outcome

Cell = tuple[int | None, int | None]
"""The label ids of a gold span and of what was found in its place; None is nothing."""

_CURVE_POINTS = 60
_ENTITIES_FOR_A_TREND = 50
_POINTS_WORTH_A_DOUBLING = 1.0
_MARGIN_CHARACTERS = 120


def get_model(user: User, slug: str, version: int) -> TrainedModel:
    project = get_project(user, slug, Role.MANAGER)
    return get_object_or_404(project.trained_models, version=version)


def kept_models(project: Project) -> QuerySet[TrainedModel]:
    return project.trained_models.exclude(folder="").defer("mistakes").order_by("-version")


def label_scores(model: TrainedModel, labels: Labels) -> list[tuple[Label, dict[str, Any] | None]]:
    by_id = {row["id"]: row for row in model.scores.get("labels", {}).values()}
    return [(label, by_id.get(label.pk)) for label in labels.all]


def confusion_matrix(model: TrainedModel, labels: Labels) -> dict[str, Any]:
    """Gold labels down, found ones across, and nothing last. Only labels that occur are listed."""
    scored = {label: row for label, row in label_scores(model, labels) if row}
    wrong = {(wanted, found): count for wanted, found, count in model.scores.get("confused", [])}
    right: dict[Cell, int] = {
        (label.pk, label.pk): round(row["recall"] * row["support"]) for label, row in scored.items()
    }
    axis, ids = [*scored, None], [*(label.pk for label in scored), None]
    rows = []
    for label, wanted in zip(axis, ids, strict=True):
        cells = [(wanted, found) for found in ids]
        rows.append((label, [(cell, right.get(cell), wrong.get(cell)) for cell in cells]))
    return {"axis": axis, "rows": rows}


def cell_of(mistake: list[Any]) -> Cell:
    _, wanted, found = mistake
    return wanted and wanted[2], found and found[2]


def mistakes_in(model: TrainedModel, cell: Cell | None) -> list[list[Any]]:
    return [mistake for mistake in model.mistakes if cell in (None, cell_of(mistake))]


@dataclass(frozen=True)
class Excerpt:
    before: str
    phrase: str
    after: str
    label: Label | None


def excerpts(mistakes: Sequence[list[Any]], labels: Labels) -> list[tuple[int, list[Excerpt]]]:
    """Each mistake's sentence, and one stretch of it as the gold has it and as the model does."""
    texts = Sentence.objects.only("text").in_bulk({mistake[0] for mistake in mistakes})
    shown = []
    for pk, wanted, found in mistakes:
        if pk not in texts:  # its import has been undone
            continue
        text, spans = texts[pk].text, [span for span in (wanted, found) if span]
        first = max(0, min(span[0] for span in spans) - _MARGIN_CHARACTERS)
        stop = max(span[1] for span in spans) + _MARGIN_CHARACTERS
        lead, trail = "…" * (first > 0), "…" * (stop < len(text))
        pair = []
        for span in (wanted, found):
            start, end = (span or spans[0])[:2]
            label = span and labels.rows[span[2]]
            pair.append(
                Excerpt(lead + text[first:start], text[start:end], text[end:stop] + trail, label)
            )
        shown.append((pk, pair))
    return shown


@dataclass(frozen=True)
class Curve:
    svg: str
    advice: Message


def learning_curve(project: Project) -> Curve | None:
    """F1 against the sentences trained on, from the newest model at each size."""
    models = project.trained_models.filter(f1__isnull=False, clearly_worse=False, origin="")
    if live := project.live_model:
        like = (name for name, one in RECIPES.items() if one.is_like(live.made_by))
        alike = [live.made_by.in_rounds.name, *like]
        models = models.filter(encoder=live.encoder, recipe__in=alike)
    rows = models.order_by("version").values_list("trained_on", "f1", "checked_on")
    points = sorted({row[0]: row for row in rows}.values())
    if not points:
        return None
    step = len(points) // _CURVE_POINTS + 1
    svg = _draw(tuple(point[:2] for point in points[::-step][::-1]), get_language())
    entities = project.live_model.scores.get("support", 0) if project.live_model else 0
    return Curve(svg, _advice(np.array(points, dtype=float), entities))


def _advice(points: np.ndarray, entities: int) -> Message:
    """From a line through the last two doublings, trusting larger check sets more."""
    size, f1, checked = points[points[:, 0] >= points[-1, 0] / 4].T
    if entities < _ENTITIES_FOR_A_TREND or len(size) < 3 or size[-1] < 2 * size[0]:
        return Message("It is too early to tell how much more labels will help.")
    gain = 100 * np.polyfit(np.log2(size), f1, 1, w=np.sqrt(checked))[0]
    if gain >= _POINTS_WORTH_A_DOUBLING:
        return Message(
            "More labels still help: lately, twice as many added about {gain} to the score.",
            gain=round(gain),
        )
    return Message(
        "The curve has levelled off: twice as many labels have lately added less than a point. "
        "Correcting labels, or thorough training, may help more."
    )


@lru_cache(maxsize=64)
def _draw(points: tuple[tuple[int, float | None], ...], language: str) -> str:
    """`language` is the active one, and is here to be part of the cache's key."""
    most = points[-1][0]
    chart = xy_chart(
        in_page=True,
        width=520,
        height=280,
        margin_right=20,
        range=(0, 100),
        xrange=(0, max(10, most * 1.05)),
        y_labels=range(0, 101, 25),
        max_scale=6,
        order_min=0,
        x_title=gettext("Sentences trained on"),
    )
    chart.add("F1", [(size, round(100 * (f1 or 0), 1)) for size, f1 in points])
    return as_svg(drawn(chart, gettext("The score against the number of sentences trained on")))


def last_comparison(project: Project) -> tuple[Comparison | None, list[Outcome]]:
    """The best recipe first."""
    comparison = Comparison.objects.filter(job__project=project).order_by("pk").last()
    outcomes = [
        Outcome(**row | {"failure": row["failure"] and Message(in_active_language(row["failure"]))})
        for row in (comparison.outcomes if comparison else ())
    ]
    return comparison, sorted(outcomes, key=lambda outcome: -outcome.f1)
