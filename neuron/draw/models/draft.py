"""A picture in the making, and the few shapes that both kinds of picture are made of."""

from __future__ import annotations

from collections import defaultdict

from neuron.draw.measure import height_of, width_of
from neuron.draw.picture import FONT_SIZE, Line, Look, Node, Picture

PADDING_ACROSS, PADDING_DOWN = 18, 12  # points around a box's text, both sides together


class Draft:
    def __init__(self) -> None:
        self.picture = Picture()
        self.inputs: set[str] = set()  # the ids that the first step lights
        self.lights: dict[str, set[str]] = defaultdict(set)  # by a number's key, its step's ids
        self.goes_by_layer = False  # whether a step works out a whole layer
        self.layers_left_out = range(0)

    def add(self, node: Node, x: float, y: float) -> Node:
        node.x, node.y = x, y
        self.picture.nodes.append(node)
        return node


def box(id: str, lines: list[Line], look: Look) -> Node:
    return Node(id, lines, look, width_of(lines) + PADDING_ACROSS, height_of(lines) + PADDING_DOWN)


def text(id: str, lines: list[Line], font_size: float = FONT_SIZE) -> Node:
    width, height = width_of(lines, font_size), height_of(lines, font_size)
    return Node(id, lines, Look.TEXT, width, height, font_size=font_size)


def indices_to_show(count: int, most: int) -> list[int]:
    """All of them if there is room, or else the first few and the last."""
    if count <= most:
        return list(range(count))
    return [*range(most - 1), count - 1]
