"""Choosing how to show a computation: the fullest picture whose text is readable on a slide."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator

from neuron.draw.boxes import box_picture
from neuron.draw.circuit import circuit_picture
from neuron.draw.options import Options
from neuron.draw.picture import Picture
from neuron.draw.scene import Style
from neuron.draw.sheet import first_readable
from neuron.explain.fusing import MOST_OPERATIONS, levels_of
from neuron.explain.naming import NamedGraph
from neuron.explain.outline import Outline

_ROOMS = 16, 11, 7, 4  # boxes, of a graph that has to be cut
_MOST_BOXES = 42  # no more could be read on a slide

Choices = Iterator[tuple[Callable[[Outline, Options, Style], Picture], Outline, tuple[Style, ...]]]

_PLAIN, _TERSE = Style(factors=False), Style(factors=False, is_terse=True)
_IN_ONE_ROW = Style(), Style(stagger=2)
_WRAPPED_ANYWHERE = Style(wires=math.inf), Style(wires=math.inf, stagger=2)
# The most telling first.
_STYLES = (
    *_IN_ONE_ROW,
    Style(most_above=2),
    _PLAIN,
    _PLAIN._replace(is_snug=True),
    _TERSE,
    _TERSE._replace(is_snug=True),
    _TERSE._replace(stagger=2),
    Style(wires=1),
    _TERSE._replace(wires=1),
    _TERSE._replace(wires=1, is_snug=True),
    _TERSE._replace(has_data=False),
    _TERSE._replace(has_data=False, copies=False),
    _TERSE._replace(stagger=3, wires=1),
    _TERSE._replace(copies=False, stagger=2, wires=1),
)


def graph_picture(named: NamedGraph, options: Options) -> Picture:
    def outline(detail: str, room: int = _MOST_BOXES) -> Outline:
        return Outline(named, detail, options.is_computed, room, options.wrt)

    choices = _by_default(named, options.detail, outline)
    if options.detail not in ("auto", "folded", "top"):
        choices = _as_asked(named, options.detail, outline)
    pictures = (draw(shown, options, each) for draw, shown, styles in choices for each in styles)
    return first_readable(pictures, options)


def _as_asked(named: NamedGraph, detail: str, outline: Callable[..., Outline]) -> Choices:
    if detail == "named":
        yield box_picture, outline(detail), _STYLES
    elif detail != "circuit":
        yield box_picture, outline(detail), (Style(wires=1), *_WRAPPED_ANYWHERE)
    elif named.graph.size <= MOST_OPERATIONS:
        yield circuit_picture, outline("full"), _WRAPPED_ANYWHERE
    else:
        yield from ((circuit_picture, outline("auto", e), _WRAPPED_ANYWHERE) for e in _ROOMS)


def _by_default(named: NamedGraph, detail: str, outline: Callable[..., Outline]) -> Choices:
    """Every operation in one row, or else the named steps, or else fused ones, or else a part."""
    levels, size = levels_of(named) if detail == "auto" else [detail], named.graph.size
    for level in levels:
        if level == "full" and size <= _MOST_BOXES:
            yield box_picture, outline(level), _IN_ONE_ROW
            yield circuit_picture, outline(level), () if "named" in levels else _IN_ONE_ROW
        elif level != "full" and (level != "rows" or size <= MOST_OPERATIONS):
            whole = outline(level)
            if len(whole.boxes) <= _MOST_BOXES and not whole.left_out + whole.leaves_left_out:
                yield box_picture, whole, _STYLES
    if not named.is_small:
        yield from ((box_picture, outline(levels[-1], room), _STYLES) for room in _ROOMS)
    elif detail == "auto":  # every input keeps its gradient, in however few steps
        yield circuit_picture, outline("full"), (Style(wires=1), Style(wires=1, stagger=2))
        yield box_picture, outline("named"), _STYLES
