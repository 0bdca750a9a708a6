"""What a comparison of recipes found, and its plots."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, floor, log10
from typing import Any

from tagger.messages import Message
from tagger.scoring.charts import as_svg, drawn, xy_chart

_WIDTH, _HEIGHT = 440, 340
_LINE_HEIGHT, _LETTER_WIDTH = 12, 6.5
_COSTS = {
    "training_seconds": Message("Training, seconds"),
    "sentences_a_second": Message("Tagging, sentences a second"),
    "megabytes": Message("Size, MB"),
}


@dataclass(frozen=True)
class Outcome:
    recipe: str
    f1: float = 0.0
    interval: tuple[float, float] = (0.0, 0.0)
    training_seconds: float = 0.0
    sentences_a_second: float = 0.0
    megabytes: float = 0.0
    failure: Message | None = None


def plots(outcomes: Sequence[Outcome], in_page: bool) -> list[str]:
    """The score with its interval against each cost, as SVG."""
    scored = [outcome for outcome in outcomes if outcome.failure is None]
    return [_plot(scored, cost, in_page) for cost in _COSTS] if scored else []


def side_by_side(outcomes: Sequence[Outcome]) -> str:
    """The plots as one SVG file."""
    parts = [
        f'<svg x="{number * _WIDTH}" width="{_WIDTH}" height="{_HEIGHT}">{plot}</svg>'
        for number, plot in enumerate(plots(outcomes, in_page=False))
    ]
    box = f"0 0 {len(_COSTS) * _WIDTH} {_HEIGHT}"
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{box}">{"".join(parts)}</svg>'


def _plot(outcomes: Sequence[Outcome], cost: str, in_page: bool) -> str:
    # pygal would make both axes logarithmic.
    places = [log10(max(getattr(outcome, cost), 1e-3)) for outcome in outcomes]
    least, most = floor(min(places)), max(places) + 0.3 * (max(places) - min(places)) + 0.4
    lowest = floor(min(10 * outcome.interval[0] for outcome in outcomes))
    highest = max(ceil(max(10 * outcome.interval[1] for outcome in outcomes)), lowest + 1)
    chart = xy_chart(
        in_page,
        width=_WIDTH,
        height=_HEIGHT,
        print_labels=True,
        range=(10 * lowest, 10 * highest),
        y_labels=range(10 * lowest, 10 * highest + 1, 5 if highest - lowest < 4 else 10),
        xrange=(least, most),
        x_labels=[{"value": n, "label": f"{10**n:,}"} for n in range(least, floor(most) + 1)],
        x_title=str(_COSTS[cost]),
    )
    pairs = list(zip(places, outcomes, strict=True))
    for place, one in pairs:  # pygal draws no intervals on an XY chart
        chart.add("", [(place, 100 * end) for end in one.interval], show_dots=False)
    points = [{"value": (place, 100 * one.f1), "label": one.recipe} for place, one in pairs]
    chart.add("", points, stroke=False)
    tree = drawn(chart, str(_COSTS[cost]))
    _move_apart([text for text in tree.iter("text") if text.get("class") == "label"])
    return as_svg(tree)


def _move_apart(names: list[Any]) -> None:
    """Put each name beside its dot, or as little below that as keeps it clear of the others."""
    taken = list[tuple[float, float, float]]()
    for name in sorted(names, key=lambda name: float(name.get("y"))):
        left, y = float(name.get("x")) - 4, float(name.get("y")) - 16
        right = left + _LETTER_WIDTH * len(name.text)
        for other_y, other_left, other_right in sorted(taken):
            if abs(y - other_y) < _LINE_HEIGHT and left < other_right and other_left < right:
                y = other_y + _LINE_HEIGHT
        taken.append((y, left, right))
        name.attrib.update({"x": f"{left:.1f}", "y": f"{y:.1f}"})
