"""Charts as SVG, to go inside a page or to stand alone."""

from typing import Any

import pygal
from pygal.style import Style


def xy_chart(in_page: bool, **options: Any) -> pygal.XY:
    """A page's stylesheet draws the chart that is in it."""
    sizes = ("label", "major_label", "title", "value_label")
    fonts = {f"{name}_font_size": 12 for name in sizes}
    return pygal.XY(
        margin=8,
        dots_size=3.5,
        show_legend=False,
        style=Style(background="white", font_family="sans-serif", colors=("#2f5fd0",), **fonts),
        js=[],  # pygal's own script would come from a CDN
        **({"css": []} if in_page else {}),
        **options,
    )


def drawn(chart: pygal.XY, title: str) -> Any:
    """The root of its elements."""
    tree = chart.render_tree()
    if not chart.config.css:
        tree.remove(tree.find("defs"))
    for tooltip in tree.iterfind(".//g[@class='plot tooltip-overlay']"):
        tooltip.clear()  # it needs pygal's script, and its inline style would be blocked
    tree.find("title").text = title
    return tree


def as_svg(tree: Any) -> str:
    return str(pygal.etree.etree.tostring(tree, encoding="unicode"))
