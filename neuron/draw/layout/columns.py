"""Sorting a graph into columns, and each column into the order that crosses the fewest wires."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import combinations, pairwise
from statistics import fmean
from typing import NamedTuple

_SWEEPS = 6


class Part(NamedTuple):
    """The room that a node needs."""

    width: float
    height: float
    wire_width: float = 0.0  # for the numbers on the wire that leaves it
    drop: float = 0.0  # how far the middle of this room is below the node's


class Wire(NamedTuple):
    tail: str
    head: str
    label: Part | None = None  # which stands just before the head


@dataclass(eq=False)
class Cell:
    """A place in a column: for a node, for a wire's label, or for a wire that passes through."""

    part: Part
    is_passing: bool = False
    before: list[Cell] = field(default_factory=list)
    after: list[Cell] = field(default_factory=list)
    x: float = 0.0
    y: float = 0.0


PASSING = Part(0.0, 0.0)


class Layering:
    """`parts` come in forward order. All the wires from one node share a trunk.

    The inputs of a column are spread over `stagger` columns, so that none is as tall.
    """

    def __init__(self, parts: dict[str, Part], wires: list[Wire], stagger: int) -> None:
        self.stride = 2 if any(wire.label for wire in wires) else 1  # columns from node to node
        self.cells = {id: Cell(part) for id, part in parts.items()}
        ranks = _ranks(list(parts), wires, stagger)
        self._places = {self.cells[id]: self.stride * rank for id, rank in ranks.items()}
        self._trunks: dict[tuple[str, int], Cell] = {}
        self.routes = [self._route(wire) for wire in wires]  # the cells that each wire visits
        self.columns = self._in_order_of_use()
        self._untangle()

    def _route(self, wire: Wire) -> list[Cell]:
        tail, head = self.cells[wire.tail], self.cells[wire.head]
        route = [tail]
        for place in range(self._places[tail] + 1, self._places[head]):
            if wire.label and place == self._places[head] - 1:
                cell = Cell(wire.label)
            else:
                cell = self._trunks.setdefault((wire.tail, place), Cell(PASSING, is_passing=True))
            self._places[cell] = place
            route.append(cell)
        route.append(head)
        for left, right in pairwise(route):
            if right not in left.after:
                left.after.append(right)
                right.before.append(left)
        return route

    def _in_order_of_use(self) -> list[list[Cell]]:
        """Going back from the result, first inputs first. For a tree, nothing then crosses."""
        columns: list[list[Cell]] = [[] for _ in range(max(self._places.values()) + 1)]
        seen, stack = set(), [cell for cell in self.cells.values() if not cell.after]
        while stack:
            cell = stack.pop()
            if cell not in seen:
                seen.add(cell)
                columns[self._places[cell]].append(cell)
                stack += reversed(cell.before)
        return columns

    def _untangle(self) -> None:
        best, fewest = self.columns, _crossings(self.columns)
        columns = best
        for sweep in range(_SWEEPS if fewest else 0):
            columns = _swept(columns, forward=sweep % 2 == 0)
            if (count := _crossings(columns)) < fewest:
                best, fewest = columns, count
        self.columns = best


def _ranks(ids: list[str], wires: list[Wire], stagger: int) -> dict[str, int]:
    """Each node stands as late as it can: just before the first that uses it."""
    users = defaultdict(list)
    for wire in wires:
        users[wire.tail].append(wire.head)
    ranks: dict[str, int] = {}
    for id in reversed(ids):
        ranks[id] = min((ranks[user] for user in users[id]), default=1) - 1
    heads, inputs = {wire.head for wire in wires}, Counter[int]()
    for id in ids:
        if id not in heads:
            inputs[ranks[id]] += 1
            ranks[id] -= (inputs[ranks[id]] - 1) % stagger
    return {id: rank - min(ranks.values()) for id, rank in ranks.items()}


def _swept(columns: list[list[Cell]], forward: bool) -> list[list[Cell]]:
    """Each column in turn, sorted by where its cells' neighbours are in the one before."""
    done: list[list[Cell]] = []
    places: dict[Cell, int] = {}
    for column in columns if forward else reversed(columns):
        wanted, last = {}, -1.0
        for cell in column:
            neighbours = cell.before if forward else cell.after
            last = wanted[cell] = fmean(places[each] for each in neighbours) if neighbours else last
        done.append(sorted(column, key=wanted.__getitem__))
        places = {cell: place for place, cell in enumerate(done[-1])}
    return done if forward else done[::-1]


def _crossings(columns: list[list[Cell]]) -> int:
    count = 0
    for left, right in pairwise(columns):
        places = {cell: place for place, cell in enumerate(right)}
        ends = [(start, places[each]) for start, cell in enumerate(left) for each in cell.after]
        count += sum((a - c) * (b - d) < 0 for (a, b), (c, d) in combinations(ends, 2))
    return count
