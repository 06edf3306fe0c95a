"""Choosing how to show a computation: the fullest picture whose text is readable on a slide."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import pairwise

from neuron.draw.boxes import box_picture
from neuron.draw.choosing import first_readable
from neuron.draw.circuit import circuit_picture
from neuron.draw.options import Options
from neuron.draw.picture import FONT_SIZE, Edge, Ink, Picture, Point
from neuron.draw.sheet import READABLE, SLIDE, Sheet
from neuron.engine import Value
from neuron.engine.graph import Graph
from neuron.explain.levels import MOST_OPERATIONS, is_small
from neuron.explain.outline import ROOMS_ON_A_SLIDE, Outline

Style = Callable[[Outline, Options, Point, bool], Picture]

# In points, where text is just readable. A little is kept for margins, notes and the legend.
_ROOM = SLIDE[0] * FONT_SIZE / READABLE - 40, SLIDE[1] * FONT_SIZE / READABLE - 100
ONE_BAND = float("inf"), _ROOM[1]
_MOST_RETURNING = 4  # the eye loses a wire in a thicker bundle
_MARGIN = 1.01  # for what a renderer rounds


def graph_picture(root: Value, options: Options) -> Picture:
    pictures = (
        style(outline, options, room, stagger)
        for style, outline, room in _choices(Graph(root), options)
        for stagger in (False, True)
    )
    best = first_readable(pictures, options, _MARGIN * READABLE, _has_few_returning_wires)
    sums = [note for note in best.notes if note.ink is Ink.GRADIENT]
    if sums and options.detail == "auto" and Sheet(best, options).text_on_a_slide < READABLE:
        best.notes = [note for note in best.notes if note not in sums]  # they give up their room
    return best


def _has_few_returning_wires(picture: Picture) -> bool:
    """Those run back across the picture, to the start of its next band."""
    return len({edge.tail for edge in picture.edges if _turns_back(edge)}) <= _MOST_RETURNING


def _turns_back(edge: Edge) -> bool:
    corners = edge.path[::3]  # without the curves' control points
    return any(after[0] < before[0] - 1 for before, after in pairwise(corners))


def _choices(graph: Graph, options: Options) -> Iterator[tuple[Style, Outline, Point]]:
    """The most telling first."""
    detail, backward = options.detail, options.is_computed

    def outline(detail: str, room: int = ROOMS_ON_A_SLIDE[0]) -> Outline:
        return Outline(graph, detail, backward, room)

    if detail in ("full", "rows"):
        yield box_picture, outline(detail), _ROOM
    elif detail == "circuit" and graph.size <= MOST_OPERATIONS:
        yield circuit_picture, outline("full"), _ROOM
    elif detail == "auto" and is_small(graph):
        yield box_picture, outline("auto"), ONE_BAND
        yield circuit_picture, outline("full"), _ROOM
        yield circuit_picture, outline("auto"), _ROOM
    else:
        for room in ROOMS_ON_A_SLIDE:
            cut = outline("auto" if detail == "circuit" else detail, room)
            if detail != "circuit":
                yield box_picture, cut, _ROOM
            yield circuit_picture, cut, _ROOM
