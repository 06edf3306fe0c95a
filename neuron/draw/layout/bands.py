"""Breaking a long row of columns into bands, as text is broken into lines."""

from __future__ import annotations

import math
from itertools import accumulate, pairwise

from neuron.draw.layout.columns import PASSING, Cell
from neuron.draw.layout.heights import column_height, set_heights
from neuron.draw.picture import Point
from neuron.draw.sheet import ROOM

PITCH = 9  # points between the wires that go round from one band to the next
_ARROW, _LEAST_GAP, _MOST_GAP = 10, 6, 70  # points between two columns
_GAP_FOR_A_DROP = 0.4  # of the height that a wire has to make up
_BETWEEN_BANDS = 22
_WIDER, _WIDTHS_TRIED = 1.2, 12
_UNEVEN = 40  # what an empty band would count for, in points of height


def column_width(column: list[Cell]) -> float:
    return max(c.part.width for c in column) + max(c.part.wire_width for c in column)


def gap_before(column: list[Cell]) -> float:
    """Wider for steeper wires, and for their arrowheads."""
    drop = max((abs(cell.y - each.y) for cell in column for each in cell.before), default=0.0)
    return min(_LEAST_GAP + _GAP_FOR_A_DROP * drop, _MOST_GAP) + _ARROW


def breaks_for(columns: list[list[Cell]], stride: int, most_wires: float) -> list[int]:
    """The first column of each band, for the picture to come out large on a slide."""
    set_heights(columns)
    ends = list(accumulate((gap_before(c) + column_width(c) for c in columns), initial=0.0))
    if ends[-1] - gap_before(columns[0]) <= ROOM[0] or not most_wires:
        return [0]
    # A band starts after a step, so that inputs and labels stay with the node that they lead to.
    first = next(
        at
        for at, e in enumerate(columns)
        if any(c.before and not c.is_passing for c in e) and at % stride == 0
    )
    places = [0, *range(first + 1, len(columns), stride), len(columns)]
    wires = {at: sum(bool(cell.after) for cell in columns[at - 1]) for at in places}
    wires = {at: count for at, count in wires.items() if count <= most_wires}
    best, largest = [0], 0.0
    for turn in range(_WIDTHS_TRIED):
        width = ROOM[0] * _WIDER**turn
        height, breaks = _lowest(columns, ends, wires, width)
        scale = min(ROOM[0] / width, ROOM[1] / height)
        if scale <= largest and largest:
            break
        best, largest = breaks, scale
    return best


def _lowest(
    columns: list[list[Cell]], ends: list[float], wires: dict[int, int], width: float
) -> tuple[float, list[int]]:
    """The breaks that keep each band within `width` and give the least height, and that height."""
    heights = [column_height(column) for column in columns]
    best: dict[int, tuple[float, list[int]]] = {0: (0.0, [])}
    for end in [*wires][1:]:
        options = [(math.inf, [0])]
        for start in (at for at in best if at < end):
            length = ends[end] - ends[start] + PITCH * (wires[start] + wires[end])
            if length <= width:
                height = max(heights[start:end]) + _BETWEEN_BANDS + PITCH * wires[end]
                uneven = _UNEVEN * (1 - length / width) ** 2
                options.append((best[start][0] + height + uneven, [*best[start][1], start]))
        best[end] = min(options)
    return best[len(columns)]


class Band:
    """Its first column takes in the wires from the band above, if there is one."""

    def __init__(self, columns: list[list[Cell]], above: Band | None) -> None:
        arriving = [cell for cell in above.columns[-1] if cell.after] if above else []
        self.entries = {cell: _entry_for(cell) for cell in arriving}
        self.columns: list[list[Cell]] = [[*self.entries.values()], *columns] if above else columns
        set_heights(self.columns)

        self.sides: dict[Cell, Point] = {}  # the left and the right of each cell's column
        self.right = 0.0
        for index, column in enumerate(self.columns):
            left = self.right + gap_before(column) if index else 0.0
            self.right = left + column_width(column)
            for cell in column:
                cell.x = left + max(each.part.width for each in column) / 2
                self.sides[cell] = left, self.right

        self.above = above
        self.channel = above.bottom + _BETWEEN_BANDS / 2 if above else 0.0  # for the wires to here
        top = self.channel + PITCH * (len(arriving) - 1) + _BETWEEN_BANDS / 2
        shift = top - min(cell.y + cell.part.drop - cell.part.height / 2 for cell in self.sides)
        for cell in self.sides:
            cell.y += shift
        self.bottom: float = max(
            cell.y + cell.part.drop + cell.part.height / 2 for cell in self.sides
        )

    def corners_from(self, cell: Cell) -> list[Point]:
        """The way round from a cell at the end of the band above. No two such ways cross."""
        assert self.above is not None
        inner, entry = list(self.entries).index(cell), self.entries[cell]
        outer = len(self.entries) - 1 - inner
        right, left = self.above.right + PITCH * (outer + 1), -PITCH * (inner + 1)
        channel = self.channel + PITCH * outer
        return [(right, cell.y), (right, channel), (left, channel), (left, entry.y)]


def _entry_for(cell: Cell) -> Cell:
    entry = Cell(PASSING, is_passing=True, before=[cell], after=cell.after)
    for each in cell.after:
        each.before = [entry if source is cell else source for source in each.before]
    cell.after = [entry]
    return entry


def bands_of(columns: list[list[Cell]], breaks: list[int]) -> list[Band]:
    bands: list[Band] = []
    for start, end in pairwise([*breaks, len(columns)]):
        bands.append(Band(columns[start:end], bands[-1] if bands else None))
    return bands
