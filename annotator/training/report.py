"""The live model's scores and the learning curve, for the dashboard."""

from functools import lru_cache
from typing import Any

import pygal
from pygal.style import Style

from annotator.projects.labels import Labels
from annotator.projects.models import Label, Project

_CURVE_POINTS = 60


def label_scores(project: Project) -> list[tuple[Label, dict[str, Any] | None]]:
    model = project.live_model
    by_name = model.scores["labels"] if model else {}
    by_id = {model.label_ids[name]: scores for name, scores in by_name.items()} if model else {}
    return [(label, by_id.get(label.pk)) for label in Labels(project).all]


def learning_curve(project: Project) -> str | None:
    """SVG of F1 against the sentences trained on, from the newest model at each size."""
    models = project.trained_models.filter(f1__isnull=False).order_by("version")
    points = sorted(dict(models.values_list("trained_on", "f1")).items())
    if not points:
        return None
    step = len(points) // _CURVE_POINTS + 1
    return _draw(tuple(points[::-step][::-1]))


@lru_cache(maxsize=64)
def _draw(points: tuple[tuple[int, float | None], ...]) -> str:
    most = points[-1][0]
    chart = pygal.XY(
        width=520,
        height=280,
        margin=8,
        margin_right=20,
        range=(0, 100),
        xrange=(0, max(10, most * 1.05)),
        y_labels=range(0, 101, 25),
        max_scale=6,
        order_min=0,
        dots_size=3.5,
        show_legend=False,
        x_title="Sentences trained on",
        style=Style(label_font_size=12, major_label_font_size=12, title_font_size=12),
        # The page's stylesheet draws it, and pygal's own script would come from a CDN.
        css=[],
        js=[],
        disable_xml_declaration=True,
    )
    chart.add("F1", [(size, round(100 * (f1 or 0), 1)) for size, f1 in points])
    tree = chart.render_tree()
    tree.remove(tree.find("defs"))
    tree.find("title").text = "F1 against the number of sentences trained on"
    return str(pygal.etree.etree.tostring(tree, encoding="unicode"))
