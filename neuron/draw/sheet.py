"""Putting a picture on its sheet: the title and notes above it, the caption and legend below."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from statistics import median
from typing import NamedTuple

from neuron.draw.measure import corners_of, height_of, text, width_of, wrapped
from neuron.draw.options import Options
from neuron.draw.picture import FONT_SIZE, Edge, Ink, Line, Node, Picture, Point, Role, Stroke
from neuron.draw.themes import THEMES, Theme

SLIDE = 1920, 1080  # pixels
READABLE = 24  # pixels: the size of text that the back row can read
# In points, where text is just readable. A little is kept for margins, notes and the legend.
ROOM = SLIDE[0] * FONT_SIZE / READABLE - 40, SLIDE[1] * FONT_SIZE / READABLE - 100

_MARGIN, _GAP, _BETWEEN_KEYS = 10, 10, 26  # points
_TITLE_SIZE, _CAPTION_SIZE = 26, 18
_LEAST_TEXT_WIDTH = 760  # a narrow picture does not squeeze its captions further
_CAPTION_LINES = 3
_LIT = 3.2  # a border or an edge, in points
_ROUNDING = 1.01  # for what a renderer rounds


class View(NamedTuple):
    """A sheet as it shows at one moment. Its lines hold only what can be seen."""

    size: Point
    nodes: list[Node]
    edges: list[Edge]
    theme: Theme
    is_transparent: bool
    lit: set[str]
    is_backward: bool

    def paint(self, node: Node) -> tuple[str, str, float]:
        """Its fill, and the colour and thickness of its border."""
        fill, border = self.theme.boxes[node.role]
        if node.id not in self.lit:
            return fill, border, node.thickness
        if node.role is not Role.INPUT:
            fill = self.theme.lit_backward if self.is_backward else self.theme.lit_forward
        return fill, self._accent, _LIT

    def stroke(self, edge: Edge) -> tuple[str, float]:
        if edge.id in self.lit:
            return self._accent, max(edge.thickness, _LIT)
        return self.theme.strokes[edge.stroke], edge.thickness

    @property
    def _accent(self) -> str:
        return self.theme.inks[Ink.GRADIENT if self.is_backward else Ink.VALUE]


class Sheet:
    """All of its views have the same size, and nothing moves between them."""

    def __init__(self, picture: Picture, options: Options) -> None:
        self.picture, self.options = picture, options
        (left, top), (right, bottom) = corners_of(picture)
        across = (bottom - top) * SLIDE[0] / SLIDE[1] * options.has_captions
        self._middle, self._room = (left + right) / 2, max(right - left, across, _LEAST_TEXT_WIDTH)
        self._extras: list[Node] = []

        notes = [part for note in picture.notes for part in self._wrap(note, FONT_SIZE)]
        top = self._stack("notes", notes, FONT_SIZE, top, direction=-1)
        title = self._wrap(Line(options.title), _TITLE_SIZE) if options.title else []
        self._stack("title", title, _TITLE_SIZE, top, direction=-1)
        if options.has_captions:
            bottom = self._stack("caption", [Line("")] * _CAPTION_LINES, _CAPTION_SIZE, bottom, 1)
            self._extras[-1].width = self._room
        if options.legend:
            self._add_legend(bottom)

        self._parts: list[Node | Edge] = [*picture.nodes, *self._extras, *picture.edges]
        whole = replace(picture, nodes=picture.nodes + self._extras)
        (left, top), (right, bottom) = corners_of(whole)
        self.size = right - left + 2 * _MARGIN, bottom - top + 2 * _MARGIN
        if options.has_captions:  # then it is a slide
            unit = math.ceil(max(self.size[0] / 16, self.size[1] / 9))
            self.size = 16 * unit, 9 * unit
        self._origin = (left + right - self.size[0]) / 2, (top + bottom - self.size[1]) / 2

    @property
    def text_on_a_slide(self) -> float:
        """The median size of its text in pixels, where the sheet fills a slide."""
        size = median(part.font_size for part in self._parts for _ in part.lines)
        return size * min(SLIDE[0] / self.size[0], SLIDE[1] / self.size[1])

    def _wrap(self, line: Line, font_size: float) -> list[Line]:
        first, *others = wrapped(line.words, self._room, font_size)
        return [line._replace(words=first), *(line._replace(words=e, blank="") for e in others)]

    def _stack(
        self, id: str, lines: list[Line], font_size: float, edge: float, direction: int
    ) -> float:
        """Put lines above (−1) or below (1) the `edge` of what there is. Return the new edge."""
        if not lines:
            return edge
        node = text(id, lines, font_size)
        node.x, node.y = self._middle, edge + direction * (_GAP + node.height / 2)
        self._extras.append(node)
        return edge + direction * (_GAP + node.height)

    def caption(self, index: int) -> str:
        step = self.picture.steps[index]
        return step.question if self.options.blanks else step.caption

    def _caption_lines(self, index: int) -> list[Line]:
        ink = Ink.GRADIENT if self.picture.steps[index].is_backward else Ink.PLAIN
        lines = wrapped(self.caption(index), self._room, _CAPTION_SIZE, most=_CAPTION_LINES)
        return [Line(words, ink) for words in lines]

    def _add_legend(self, edge: float) -> None:
        """The keys side by side, on as few rows as hold them."""
        rows: list[list[Line]] = []
        for key in self.picture.legend:
            if not rows or _row_width([*rows[-1], key]) > self._room:
                rows.append([])
            rows[-1].append(key)
        for row in rows:
            x, height = self._middle - _row_width(row) / 2, height_of(row[:1])
            for key in row:
                width, id = width_of([key]), f"key{len(self._extras)}"
                y = edge + _GAP + height / 2
                self._extras.append(Node(id, [key], Role.TEXT, width, height, x + width / 2, y))
                x += width + _BETWEEN_KEYS
            edge += height

    @property
    def lines(self) -> list[Line]:
        """All of them, in the order in which a view has them: the nodes', and then the edges'."""
        return [line for part in self._parts for line in part.lines]

    def reader(self, index: int | None) -> Callable[[Line], str]:
        """What a line says in the whole picture or, with an `index`, once that step is reached."""
        steps = [] if index is None else self.picture.steps[: index + 1]
        known = {key for step in steps for key in step.reveals}

        def words(line: Line) -> str:
            is_reached = index is None or line.key in known
            is_shown = not line.key or (is_reached and not self.options.blanks)
            return line.words if is_shown else line.blank

        return words

    def view(self, index: int | None = None) -> View:
        """On a step back, the arrows that are lit point backward."""
        words, step = self.reader(index), None if index is None else self.picture.steps[index]
        lit, is_backward = (step.lit, step.is_backward) if step else (set(), False)

        def seen(lines: list[Line]) -> list[Line]:
            return [Line(words(line), line.ink) for line in lines]

        nodes, edges = [], []
        for node in sorted(self.picture.nodes + self._extras, key=_is_in_front):
            is_caption = step and node.id == "caption"
            lines = self._caption_lines(index or 0) if is_caption else seen(node.lines)
            x, y = self._moved((node.x, node.y))
            nodes.append(replace(node, lines=lines, x=x, y=y))
        for edge in self.picture.edges:
            path = [self._moved(point) for point in edge.path]
            edge = replace(
                edge, lines=seen(edge.lines), lines_at=self._moved(edge.lines_at), path=path
            )
            if is_backward and edge.id in lit and edge.stroke is not Stroke.BACKWARD:
                edge = replace(
                    edge, tail=edge.head, head=edge.tail, path=path[::-1], has_arrow=True
                )
            edges.append(edge)
        theme = THEMES[self.options.theme]
        return View(self.size, nodes, edges, theme, self.options.transparent, lit, is_backward)

    def _moved(self, point: Point) -> Point:
        return point[0] - self._origin[0], point[1] - self._origin[1]


def first_readable(pictures: Iterable[Picture], options: Options) -> Picture:
    """Of pictures of the same thing. If none is readable, the one with the largest text."""
    sizes = []
    for picture in pictures:
        sizes.append((Sheet(picture, options).text_on_a_slide, picture))
        if sizes[-1][0] >= READABLE * _ROUNDING:
            return picture
    return max(sizes, key=lambda pair: pair[0])[1]


def _is_in_front(node: Node) -> bool:
    return node.role is not Role.PANEL


def _row_width(keys: list[Line]) -> float:
    return sum(width_of([key]) for key in keys) + _BETWEEN_KEYS * (len(keys) - 1)
