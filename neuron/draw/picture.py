"""The one description of a picture: what stands where, and what it says.

It knows nothing of Graphviz, colours or files. Positions are in points, and y grows downward.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from neuron.explain.outline import Outline
from neuron.explain.steps import Step

FONT_SIZE = 16
ARROW_LENGTH, CORNER = 8.0, 12.0
RAISED = 2  # points: Graphviz sets text this much higher, and the layouts allow for that
_THIN, _MARKED = 1.2, 1.7  # borders
Point = tuple[float, float]


class Ink(Enum):
    PLAIN = auto()
    MUTED = auto()
    VALUE = auto()  # also bold, for grey print
    GRADIENT = auto()


class Role(Enum):
    INPUT = auto()
    STEP = auto()
    RESULT = auto()
    FAINT = auto()  # it stands for what is left out
    PANEL = auto()  # it lies behind a group of others
    TEXT = auto()  # with no box


class Stroke(Enum):
    FORWARD = auto()
    BACKWARD = auto()
    FAINT = auto()
    POSITIVE = auto()  # a weight, by its sign
    NEGATIVE = auto()


class Line(NamedTuple):
    """A line of text. One that gives away an answer has a `key`, by which a step reveals it."""

    words: str
    ink: Ink = Ink.PLAIN
    key: str = ""
    blank: str = ""  # what stands there until then, and on a worksheet


@dataclass
class Node:
    """A box or, if it is round, a circle or a pill. Its lines are centred on (x, y)."""

    id: str
    lines: list[Line]
    role: Role
    width: float
    height: float
    x: float = 0.0
    y: float = 0.0
    is_round: bool = False
    font_size: float = FONT_SIZE

    @property
    def is_circle(self) -> bool:
        return self.is_round and self.width <= self.height

    @property
    def thickness(self) -> float:
        return _MARKED if self.role in (Role.INPUT, Role.RESULT) else _THIN


@dataclass
class Edge:
    """`path` is its start, and then two control points and an end for each cubic curve."""

    id: str
    tail: str
    head: str
    path: list[Point] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)
    lines_at: Point = (0.0, 0.0)
    is_on_a_patch: bool = False  # whether its lines hide the edges that pass under them
    stroke: Stroke = Stroke.FORWARD
    thickness: float = 1.3
    has_arrow: bool = True  # at the end of its path
    font_size: float = FONT_SIZE

    @property
    def is_dashed(self) -> bool:
        return self.stroke in (Stroke.BACKWARD, Stroke.FAINT)


class SlideStep(NamedTuple):
    """One slide. It shows the lines whose keys it or an earlier step `reveals`."""

    caption: str
    question: str  # the caption with no answer in it, for a worksheet
    reveals: set[str]
    lit: set[str]  # the ids of the nodes and edges that it is about
    is_backward: bool = False
    working: Step | None = None  # in a graph's picture, the line of the chain rule behind it


@dataclass
class Picture:
    nodes: list[Node] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)
    write_steps: Callable[[], list[SlideStep]] = list
    notes: list[Line] = field(default_factory=list)  # whole lines, which go above it
    legend: list[Line] = field(default_factory=list)  # keys, which go side by side below it
    outline: Outline | None = None  # what it shows, unless that is a model

    @cached_property
    def steps(self) -> list[SlideStep]:
        """The inputs, then forward, then backward. Most pictures are never asked for them."""
        return self.write_steps()

    def add(self, node: Node, x: float = 0.0, y: float = 0.0) -> Node:
        node.x, node.y = x, y
        self.nodes.append(node)
        return node

    def node(self, id: str) -> Node:
        return next(node for node in self.nodes if node.id == id)


def straight(start: Point, end: Point) -> list[Point]:
    """A straight stretch of a path, without its start."""
    return [start, end, end]


def s_curve(start: Point, end: Point) -> list[Point]:
    """A stretch that leaves and arrives level, without its start."""
    middle = (start[0] + end[0]) / 2
    return [(middle, start[1]), (middle, end[1]), end]


def short_of_its_end(path: list[Point]) -> list[Point]:
    """The path with room for an arrow's head."""
    end = path[-1]
    *body, near = [point for point in path if point != end]
    share = min(ARROW_LENGTH / math.dist(near, end), 1.0)
    stop = end[0] + share * (near[0] - end[0]), end[1] + share * (near[1] - end[1])
    return [*body, near, *[stop] * (len(path) - len(body) - 1)]
