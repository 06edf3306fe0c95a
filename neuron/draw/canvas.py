"""Placing the parts of a model's picture by hand, so that they line up."""

from __future__ import annotations

import unicodedata
from typing import NamedTuple

from neuron import style
from neuron.draw.labels import lines, span
from neuron.draw.render import FONT_SIZE, new_diagram
from neuron.text import printable

_POINTS_PER_INCH = 72
_TEXT_PADDING = 18  # points, left and right together


class Line(NamedTuple):
    words: str
    colour: str = style.INK


Text = list[Line]


class Canvas:
    """Positions are those of a part's centre, in points, and y grows downward."""

    def __init__(self) -> None:
        # Unlike dot, neato leaves a node where it is put.
        self.diagram = new_diagram(layout="neato", inputscale=str(_POINTS_PER_INCH), nodesep="0.3")

    def box(self, name: str, x: float, y: float, text: Text, **look: str) -> None:
        spans = [span(line.words, line.colour, bold=line.colour == style.VALUE) for line in text]
        position = f"{x:.0f},{-y:.0f}!"  # Graphviz's y grows upward, and "!" pins the node
        look = {"fillcolor": style.STEP, "margin": "0.08,0.06", **look}
        self.diagram.node(name, lines(spans), pos=position, **look)

    def text(self, x: float, y: float, text: Text, size: int = FONT_SIZE) -> None:
        unused_name = f"text{len(self.diagram.body)}"
        self.box(unused_name, x, y, text, shape="plain", style="", fontsize=str(size))

    def arrow(self, tail: str, head: str, with_gradient: bool = False) -> None:
        self.diagram.edge(tail, head)
        if with_gradient:
            self.diagram.edge(tail, head, dir="back", style="dashed", color=style.GRADIENT)


def inches(points: float) -> str:
    """Graphviz takes the size of a box in inches."""
    return f"{points / _POINTS_PER_INCH:.2f}"


def width_of(*texts: Text) -> float:
    """Enough room for the longest line, in a wide font."""
    longest = 0.0
    for text in texts:
        for line in text:
            length = sum(_letter_width(letter) for letter in printable(line.words))
            longest = max(longest, length)
    return FONT_SIZE * longest + _TEXT_PADDING


def _letter_width(letter: str) -> float:
    """Roughly its width in DejaVu Sans, as a share of the font's size."""
    is_full_width = unicodedata.east_asian_width(letter) in ("W", "F")  # as in Chinese
    if is_full_width or letter in "mwMW@%":
        return 1.0
    if letter.isupper():
        return 0.75
    if letter in " ./":
        return 0.35
    return 0.64


def indices_to_show(count: int, most: int) -> list[int]:
    """All of them if there is room, or else the first few and the last."""
    if count <= most:
        return list(range(count))
    return [*range(most - 1), count - 1]
