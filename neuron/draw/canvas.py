"""Placing the parts of a model's picture by hand, so that they line up."""

from __future__ import annotations

import unicodedata
from typing import Any

from neuron import style
from neuron.data import as_table, default_names
from neuron.draw.render import FONT_SIZE, lines, new_diagram, span
from neuron.engine.core import Value
from neuron.engine.graph import Graph
from neuron.nn.models import BuiltIn
from neuron.text import number, printable

Text = list[tuple[str, str]]  # lines, each with its colour


class Canvas:
    """Positions are in points, and y grows downward."""

    def __init__(self) -> None:
        self.diagram = new_diagram(layout="neato", inputscale="72", nodesep="0.3")

    def box(self, name: str, x: float, y: float, text: Text, **look: str) -> None:
        spans = [span(line, colour, bold=colour == style.VALUE) for line, colour in text]
        look = {"fillcolor": style.STEP, "margin": "0.08,0.06", **look}
        self.diagram.node(name, lines(*spans) if spans else "", pos=f"{x:.0f},{-y:.0f}!", **look)

    def text(self, x: float, y: float, text: Text, size: int = FONT_SIZE) -> None:
        name = f"text{len(self.diagram.body)}"
        self.box(name, x, y, text, shape="plain", style="", fontsize=str(size))

    def arrow(self, tail: str, head: str, back: bool = False) -> None:
        self.diagram.edge(tail, head)
        if back:
            self.diagram.edge(tail, head, dir="back", style="dashed", color=style.GRADIENT)


def inches(points: float) -> str:
    return f"{points / 72:.2f}"


def width_of(*texts: Text) -> float:
    """Enough room for the longest line, in a wide font."""

    def ems(letter: str) -> float:
        wide = unicodedata.east_asian_width(letter) in "WF" or letter in "mwMW@%"
        return 1.0 if wide else 0.75 if letter.isupper() else 0.35 if letter in " ./" else 0.64

    lengths = [sum(map(ems, printable(line))) for text in texts for line, _ in text]
    return FONT_SIZE * max(lengths, default=0) + 18


def some(count: int, most: int) -> list[int]:
    """The first few indices and the last."""
    return list(range(count)) if count <= most else [*range(most - 1), count - 1]


class Pass:
    """A model at work on one row. With no `x` there are no numbers, and with no `y` no cost."""

    def __init__(self, model: BuiltIn, x: Any, y: Any, loss: Any, backward: bool) -> None:
        self.layers, self.has_numbers, count = model._columns(), x is not None, model.n_inputs
        names = model.names or default_names(count)
        row = [0.0] * count if x is None else model._row(x)
        self.columns = [
            [Value(v.data if isinstance(v, Value) else v, n) for v, n in zip(row, names)]
        ]
        for layer in self.layers:
            self.columns.append([neuron(self.columns[-1]) for neuron in layer])
        self.cost, self.gradients = None, {}
        if y is not None:
            self.targets = [Value(each).data for each in as_table([y], "y").ravel()]
            self.cost = model._loss_of(self.columns[-1], self.targets, loss)
            self.gradients = Graph(self.cost).gradients if backward else {}

    def value(self, node: Value, prefix: str = "") -> Text:
        return [(prefix + number(node.data), style.VALUE)] if self.has_numbers else []

    def gradient(self, node: Value, name: str) -> Text:
        found = self.gradients.get(node)
        return [] if found is None else [(f"∂J/∂{name} = {number(found)}", style.GRADIENT)]
