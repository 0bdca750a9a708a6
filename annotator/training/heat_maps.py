"""An explanation as the page draws it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from tagger.scoring.explanation import Explanation

_MOST_COLUMNS, _MOST_IN_TRANSITIONS = 11, 41
_SHADES = 5


class Cell(NamedTuple):
    text: str
    look: str


@dataclass(frozen=True)
class HeatMap:
    columns: list[str]
    rows: list[tuple[str, list[Cell]]]
    lines: dict[str, str]
    """Each path's points, in cells."""


def sentence_maps(explanation: Explanation, rows: range) -> dict[str, Any]:
    """Of many tags, those that the paths take and the likeliest others."""
    part, tags = slice(rows.start, rows.stop), explanation.tags
    path, greedy, tokens = (
        explanation.path[part],
        explanation.greedy[part],
        explanation.tokens[part],
    )
    emissions, chances = (
        np.array(explanation.emissions[part]),
        np.array(explanation.marginals[part]),
    )
    shown = _likeliest(chances.max(0), {*path, *greedy}, _MOST_COLUMNS)

    def heat_map(values: Any, heat: Any, form: str, **paths: Sequence[int]) -> HeatMap:
        def cell(row: int, tag: int) -> Cell:
            on = [name for name, own in paths.items() if own[row] == tag]
            text = format(values[row, tag], form).replace("-", "−")
            return Cell(text, " ".join([_shade(heat[row, tag]), *on[:1]]))

        lines = {
            name: " ".join(f"{shown.index(tag) + 0.5},{row + 0.5}" for row, tag in enumerate(own))
            for name, own in paths.items()
        }
        cells = [(token, [cell(row, tag) for tag in shown]) for row, token in enumerate(tokens)]
        return HeatMap([tags[tag] for tag in shown], cells, lines)

    alone = np.exp((emissions - emissions.max(1, keepdims=True)) / 3)
    return {
        "emissions": heat_map(emissions, alone, ".1f", viterbi=path, greedy=greedy),
        "marginals": heat_map(chances, chances, ".0%", viterbi=path),
        "hidden": len(tags) - len(shown),
    }


def disagreements(explanation: Explanation, rows: range) -> list[dict[str, Any]]:
    """Where each token's own best tag is not the path's, and whether it could stand there."""
    tags, greedy = explanation.tags, explanation.greedy
    allowed = [explanation.transitions[a][b] is not None for a, b in pairwise([len(tags), *greedy])]
    return [
        {
            "token": explanation.tokens[row],
            "viterbi": tags[explanation.path[row]],
            "greedy": tags[greedy[row]],
            "allowed": allowed[row],
        }
        for row in rows
        if greedy[row] != explanation.path[row]
    ]


def transition_map(explanation: Explanation) -> HeatMap:
    size = len(explanation.tags)
    names = [*explanation.tags, "START", "END"]
    chances = np.array(explanation.marginals or [[0] * size]).max(0)
    shown = _likeliest(chances, set(), _MOST_IN_TRANSITIONS)
    sources, targets = [size, *shown], [*shown, size + 1]
    steps = [[explanation.transitions[source][target] for target in targets] for source in sources]
    scale = max(abs(step or 0) for row in steps for step in row) or 1

    def cell(step: float | None) -> Cell:
        if step is None:
            return Cell("×", "forbidden")
        return Cell(
            f"{step:z.2f}".replace("-", "−"), _shade(abs(step) / scale) + " cold" * (step < 0)
        )

    rows = [(names[source], [*map(cell, row)]) for source, row in zip(sources, steps, strict=True)]
    return HeatMap([names[target] for target in targets], rows, {})


def _likeliest(chances: np.ndarray, needed: set[int], count: int) -> list[int]:
    others = [tag for tag in np.argsort(-chances, kind="stable").tolist() if tag not in needed]
    return sorted([*needed, *others[: max(0, count - len(needed))]])


def _shade(heat: float) -> str:
    return f"heat-{round(_SHADES * float(heat) ** 0.7)}"
