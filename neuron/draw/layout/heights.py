"""Choosing each cell's height, so that the wires run level wherever they can."""

from __future__ import annotations

from itertools import accumulate, pairwise

from neuron.draw.layout.columns import Cell

_CLEARANCE = 9  # points between two cells
_ROUGH_SWEEPS, _FINE_SWEEPS = 8, 14
_LEVEL = 0.5  # points
# How hard a wire pulls its two ends level. An input can hang anywhere, and a trunk should not bend.
_FROM_AN_INPUT, _USUAL, _TRUNK = 1.0, 3.0, 4.0


def column_height(column: list[Cell]) -> float:
    return sum(cell.part.height for cell in column) + _CLEARANCE * (len(column) - 1)


def set_heights(columns: list[list[Cell]]) -> None:
    """Set every `y`, in the order given. Neighbours outside these columns have no say."""
    inside = {cell for column in columns for cell in column}
    wires = {cell: _wires(cell, inside) for cell in inside}
    for column in columns:
        _place(column, [0.0] * len(column), [1.0] * len(column))
    for sweep in range(_ROUGH_SWEEPS + _FINE_SWEEPS):
        for column in columns[::-1] if sweep % 2 == 0 else columns:
            pulls = [_pull(cell, wires[cell], is_fine=sweep >= _ROUGH_SWEEPS) for cell in column]
            _place(column, [wanted for wanted, _ in pulls], [force for _, force in pulls])


def _wires(cell: Cell, inside: set[Cell]) -> list[tuple[Cell, float]]:
    """The other end of each, and its strength."""
    arriving = [(tail, _strength(tail, cell)) for tail in cell.before if tail in inside]
    return arriving + [(head, _strength(cell, head)) for head in cell.after if head in inside]


def _pull(cell: Cell, wires: list[tuple[Cell, float]], is_fine: bool) -> tuple[float, float]:
    """Where its wires would have it, and how hard they pull.

    At first a wire pulls like a spring. Later it pulls alike however far off it is, which leaves
    most wires quite level, and the slope to a few.
    """
    total, force = 0.0, 0.0
    for other, strength in wires:
        if is_fine:
            strength /= max(abs(other.y - cell.y), _LEVEL)
        total, force = total + strength * other.y, force + strength
    return (total / force, force) if force else (cell.y, _FROM_AN_INPUT)


def _strength(tail: Cell, head: Cell) -> float:
    if tail.is_passing and head.is_passing:
        return _TRUNK
    is_alone = len(head.before) == 1
    while len(tail.before) == 1 and not is_alone and tail.part.height < head.part.height:
        tail = tail.before[0]  # look past a label, to where the wire comes from
    return _USUAL if tail.before or is_alone else _FROM_AN_INPUT


def _place(column: list[Cell], wanted: list[float], forces: list[float]) -> None:
    """As near to `wanted` as can be without overlap: cells that would collide move as a block."""
    parts = pairwise(cell.part for cell in column)
    gaps = [(a.height + b.height) / 2 + a.drop - b.drop + _CLEARANCE for a, b in parts]
    offsets = list(accumulate(gaps, initial=0.0))
    blocks: list[tuple[float, float, int]] = []  # where its top wants to be, how hard, its size
    for y, offset, force in zip(wanted, offsets, forces):
        top, size = y - offset, 1
        while blocks and blocks[-1][0] > top:
            other_top, other_force, other_size = blocks.pop()
            top = (top * force + other_top * other_force) / (force + other_force)
            force, size = force + other_force, size + other_size
        blocks.append((top, force, size))
    tops = [top for top, _, size in blocks for _ in range(size)]
    for cell, top, offset in zip(column, tops, offsets):
        cell.y = top + offset
