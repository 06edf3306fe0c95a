"""Where the parts of a network's picture go, in points.

Edges cross in a fan behind each column. An edge with numbers then runs level in a lane of its own,
in front of the neuron that it feeds, so nothing else comes near them.
"""

from __future__ import annotations

from dataclasses import dataclass, field

from neuron.draw.measure import height_of, text, width_of
from neuron.draw.models.run import Unit
from neuron.draw.picture import CORNER, Ink, Line, Node, Picture, Point, s_curve, straight
from neuron.draw.sheet import ROOM, SLIDE

_SHORTEST_FAN, _EASY_FAN, _LONGEST_FAN = 52, 72, 170
_LANE_END = 12  # the level stretch on each side of an edge's numbers
_MERGE = 22  # where the lanes bend into their neuron
_BETWEEN_LANES, _BETWEEN_NEURONS = 10, 16
_LOOSEST = 1.6  # how far lanes spread where there is room, times their least spacing
_DOTS_HEIGHT = 22
_TITLE_GAP = 8


@dataclass
class LayerColumn:
    boxes: dict[int, Node]  # by each one's index in its layer
    size: int  # of the whole layer
    title: Node
    units: list[Unit] = field(default_factory=list)  # none, unless its boxes are neurons
    labels: dict[tuple[int, int], list[Line]] = field(default_factory=dict)  # by (neuron, input)

    @property
    def width(self) -> float:
        return max(node.width for node in self.boxes.values())


def indices_to_show(count: int, most: int) -> list[int]:
    """All of them if there is room, or else the first few and the last."""
    return [*range(min(count, most) - 1), count - 1]


class NetworkLayout:
    """It adds the columns' boxes to the picture."""

    def __init__(self, columns: list[LayerColumn], picture: Picture) -> None:
        self._columns, self._height = columns, max(map(_height_of, columns))
        fan, right = self._fan(), 0.0
        title_height = max(column.title.height for column in self._columns)
        for column in self._columns:
            right += fan + _lanes_width(column) + _room_for(column)
            x = right - _room_for(column) / 2
            picture.add(column.title, x, column.title.height / 2 - title_height - _TITLE_GAP)
            self._spread(picture, column, x)

    def _fan(self) -> float:
        """Long fans are easier to follow, and cost nothing up to the shape of a slide."""
        taken = sum(_room_for(column) + _lanes_width(column) for column in self._columns)
        count = len(self._columns) - 1
        free = (self._height * SLIDE[0] / SLIDE[1] - taken) / count
        wanted = min(max(free, _EASY_FAN), _LONGEST_FAN)
        return max(min(wanted, (ROOM[0] - taken) / count), _SHORTEST_FAN)

    def _share(self, column: LayerColumn) -> float:
        """Of the height, for each box."""
        return (self._height - _dots_height(column)) / len(column.boxes)

    def _spread(self, picture: Picture, column: LayerColumn, x: float) -> None:
        width, top = column.width, 0.0
        for slot, (index, node) in enumerate(column.boxes.items()):
            if index != slot:  # some are left out before it
                picture.add(
                    text(f"dots_{node.id}", [Line("⋮", Ink.MUTED)]), x, top + _DOTS_HEIGHT / 2
                )
                top += _DOTS_HEIGHT
            node.width = width
            picture.add(node, x, top + self._share(column) / 2)
            top += self._share(column)

    def lane(
        self, start: Point, column: LayerColumn, index: int, source: int
    ) -> tuple[list[Point], Point]:
        """A weight's path, and the middle of its level stretch."""
        head, count = column.boxes[index], len(column.units[index].neuron.w)
        room = (self._share(column) - _BETWEEN_NEURONS) / count
        spacing = min(room, _LOOSEST * _lane_height(column))
        spacing_on_the_box = min(spacing, (head.height - CORNER) / count)
        from_the_middle = source - (count - 1) / 2
        y = head.y + from_the_middle * spacing
        end = head.x - head.width / 2, head.y + from_the_middle * spacing_on_the_box
        left, right = (end[0] - _lanes_width(column), y), (end[0] - _MERGE, y)
        path = [start, *s_curve(start, left), *straight(left, right), *s_curve(right, end)]
        return path, ((left[0] + right[0]) / 2, y)


def _room_for(column: LayerColumn) -> float:
    return max(column.width, column.title.width)


def _dots_height(column: LayerColumn) -> float:
    return _DOTS_HEIGHT if len(column.boxes) < column.size else 0.0


def _lane_height(column: LayerColumn) -> float:
    return max((height_of(lines) + _BETWEEN_LANES for lines in column.labels.values()), default=0.0)


def _lanes_width(column: LayerColumn) -> float:
    widths = [width_of(lines) + 2 * _LANE_END + _MERGE for lines in column.labels.values()]
    return max(widths, default=0.0)


def _height_of(column: LayerColumn) -> float:
    count = len(column.boxes)
    boxes = count * max(node.height for node in column.boxes.values())
    lanes = len(column.labels) * _lane_height(column)
    return max(boxes, lanes) + count * _BETWEEN_NEURONS + _dots_height(column)
