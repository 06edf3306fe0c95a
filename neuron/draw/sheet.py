"""Putting a picture on its sheet: the title and notes above it, the caption and legend below."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from statistics import median
from typing import NamedTuple

from neuron.draw.measure import corners_of, height_of, width_of, wrapped
from neuron.draw.options import Options
from neuron.draw.picture import FONT_SIZE, Edge, Ink, Line, Look, Node, Picture, Point

SLIDE = 1920, 1080  # pixels
READABLE = 24  # pixels: the size of text that the back row can read

_MARGIN, _GAP, _BETWEEN_KEYS = 10, 10, 26  # points
_TITLE_SIZE, _CAPTION_SIZE = 26, 18
_LEAST_TEXT_WIDTH = 760  # a narrow picture does not squeeze its captions further
_MOST_CAPTION_LINES = 3


class View(NamedTuple):
    """A sheet as it shows at one moment. Its lines hold only what can be seen."""

    size: Point
    nodes: list[Node]
    edges: list[Edge]
    lit: frozenset[str]
    is_backward: bool
    caption: str


class Sheet:
    """All of its views have the same size, and nothing moves between them."""

    def __init__(self, picture: Picture, options: Options) -> None:
        self.picture, self.options = picture, options
        (left, top), (right, bottom) = corners_of(picture)
        self._middle, self._room = (left + right) / 2, max(right - left, _LEAST_TEXT_WIDTH)
        self._extras: list[Node] = []

        notes = [part for note in picture.notes for part in self._wrap(note, FONT_SIZE)]
        top = self._stack("notes", notes, FONT_SIZE, top, direction=-1)
        title = self._wrap(Line(options.title), _TITLE_SIZE) if options.title else []
        self._stack("title", title, _TITLE_SIZE, top, direction=-1)
        if options.has_captions:
            bottom = self._keep_room_for_captions(bottom)
        if options.legend:
            self._add_legend(bottom)

        self._parts: list[Node | Edge] = [*picture.nodes, *self._extras, *picture.edges]
        whole = replace(picture, nodes=picture.nodes + self._extras)
        (left, top), (right, bottom) = corners_of(whole)
        self._origin = left - _MARGIN, top - _MARGIN
        self.size = right - left + 2 * _MARGIN, bottom - top + 2 * _MARGIN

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
        width, height = width_of(lines, font_size), height_of(lines, font_size)
        y = edge + direction * (_GAP + height / 2)
        node = Node(id, lines, Look.TEXT, width, height, self._middle, y, font_size=font_size)
        self._extras.append(node)
        return edge + direction * (_GAP + height)

    def caption(self, index: int) -> str:
        step = self.picture.steps[index]
        return step.question if self.options.blanks else step.caption

    def _caption_lines(self, index: int) -> list[Line]:
        ink = Ink.GRADIENT if self.picture.steps[index].is_backward else Ink.PLAIN
        lines = self._wrap(Line(self.caption(index), ink), _CAPTION_SIZE)
        if len(lines) > _MOST_CAPTION_LINES:  # the start and the result matter most
            lines[1:-1] = [Line("…", ink)]
        return lines

    def _keep_room_for_captions(self, edge: float) -> float:
        captions = [self._caption_lines(index) for index in range(len(self.picture.steps))]
        edge = self._stack("caption", max(captions, key=len), _CAPTION_SIZE, edge, direction=1)
        self._extras[-1].width = max(width_of(lines, _CAPTION_SIZE) for lines in captions)
        return edge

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
                self._extras.append(Node(id, [key], Look.TEXT, width, height, x + width / 2, y))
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
        words = self.reader(index)

        def seen(lines: list[Line]) -> list[Line]:
            return [Line(words(line), line.ink) for line in lines]

        nodes = []
        for node in self.picture.nodes + self._extras:
            is_caption = node.id == "caption" and index is not None
            lines = self._caption_lines(index or 0) if is_caption else seen(node.lines)
            x, y = self._moved((node.x, node.y))
            nodes.append(replace(node, lines=lines, x=x, y=y))
        edges = [
            replace(
                edge,
                lines=seen(edge.lines),
                lines_at=self._moved(edge.lines_at),
                path=[self._moved(point) for point in edge.path],
            )
            for edge in self.picture.edges
        ]
        if index is None:
            return View(self.size, nodes, edges, frozenset(), False, "")
        step = self.picture.steps[index]
        return View(self.size, nodes, edges, step.lit, step.is_backward, self.caption(index))

    def _moved(self, point: Point) -> Point:
        return point[0] - self._origin[0], point[1] - self._origin[1]


def _row_width(keys: list[Line]) -> float:
    return sum(width_of([key]) for key in keys) + _BETWEEN_KEYS * (len(keys) - 1)
