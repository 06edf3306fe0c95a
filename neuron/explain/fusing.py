"""Fusing chains of operations into boxes, outward from the output, for as long as there is room."""

from __future__ import annotations

import math
from collections import deque
from dataclasses import dataclass, field
from typing import Any

from neuron.engine.core import Value, add, div, mul, neg, pos, sub
from neuron.engine.graph import Graph, operands
from neuron.explain.rows import SHARED, Rows, name_data, owners
from neuron.nn.losses import Call

_MOST_FUSED = 250  # operations in one box


@dataclass(eq=False)
class Box:
    node: Value
    value: float
    lane: int  # the row that it belongs to, or SHARED
    name: str = ""
    formula: Value | None = None  # a graph of its own, over the links' stand-ins
    links: list[Link] = field(default_factory=list)
    gradient: float = 0.0
    elsewhere: float | None = None  # the part of its gradient that comes from what is not shown

    @property
    def is_cut(self) -> bool:
        """Whether there was no room for its inputs."""
        return self.node.op is not None and self.formula is None


@dataclass(eq=False)
class Link:
    source: Box
    target: Box
    stand_in: Value  # the leaf of the target's formula that stands for the source
    factor: float = 0.0  # the local derivative

    @property
    def share(self) -> float:
        return self.target.gradient * self.factor


class Fusion:
    """Of `rows`, only those in `lanes` get boxes. With `fuse` off, each operation gets its own."""

    def __init__(self, graph: Graph, rows: Rows | None, lanes: list[int], fuse: bool) -> None:
        self.graph, self.rows, self.lanes, self._fuse = graph, rows, lanes, fuse
        self._owner = owners(graph, rows.terms) if rows else {}
        self._data_names = name_data(rows, lanes[0]) if rows and len(lanes) == 1 else {}
        self.sum_of_rows = Value(0.0)  # the stand-in for all the rows together

    def expand(self, most: float, deepest: float) -> int:
        """Make `boxes`, with at most so many formulas. Return how many operations are left out."""
        self.boxes: dict[Value, Box] = {}
        self.shown: set[Value] = set()  # the operations that some formula includes
        self.row_data: dict[str, float] = {}  # the data of a row that stands for all
        queue = deque([(self.box(self.graph.root), 0)])
        while queue and most > 0:
            box, depth = queue.popleft()
            if box.is_cut and depth < deepest:
                self._budget, most = _MOST_FUSED, most - 1
                box.formula = self._copy(box.node, box)
                queue += [(link.source, depth + 1) for link in box.links]
        behind, left_out = {node for node, box in self.boxes.items() if box.is_cut}, 0
        for node in self.graph.inner if behind else []:
            if node in behind and node not in self.shown:
                behind.update((node._left, node._right))
                left_out += 1
        return left_out

    def lane(self, node: Value) -> int:
        return self._owner.get(node, SHARED)

    def box(self, node: Value) -> Box:
        return self.boxes.setdefault(node, Box(node, self.graph.numbers[node], self.lane(node)))

    def _copy(self, node: Any, box: Box) -> Any:
        """`node` built again for the formula of `box`, with all that fuses into it."""
        self.shown.add(node)
        self._budget -= 1
        if self.rows and node is self.rows.sums[0]:
            return self._copy_sum(self.rows, box)
        inputs = [self._input(each, node, box) for each in operands(node)]
        for position, each in enumerate(inputs):
            if name := self._data_names.get((node, position)):
                self.row_data[name], inputs[position] = each, Value(each, name)
        if not isinstance(node, Call):
            return node.op(*inputs)
        inside: list[Value] = [node]
        given = {each for each in node.arguments if isinstance(each, Value)}
        for each in inside:
            inside += [e for e in each.inputs if isinstance(e, Value) and e not in given]
        self.shown.update(inside)
        return node.function(*inputs)

    def _copy_sum(self, rows: Rows, box: Box) -> Value:
        self.shown.update(rows.sums)
        total, numbers = self.sum_of_rows, self.graph.numbers
        total.data = math.fsum(numbers[term] for term in rows.terms)
        box.links += [Link(self.box(rows.terms[lane]), box, total) for lane in self.lanes]
        total = total if rows.sign > 0 else -total
        for sign, term in rows.others:
            is_bare = not isinstance(term, Value) or not (term.op or term.label)
            if not (is_bare and numbers.get(term, term) == 0):  # where a running total starts
                total = (add if sign > 0 else sub)(total, self._input(term, rows.sums[0], box))
        return total

    def _input(self, each: Value | float, user: Value, box: Box) -> Any:
        if not isinstance(each, Value):
            return each
        if self._fuse:
            if each.op is None and self.lane(each) != SHARED:  # one row's data
                return Value(self.graph.numbers[each], each.label)
            if each.op and self._budget > 0 and self._belongs_with(each, user):
                return self._copy(each, box)
            for link in box.links:
                if link.source.node is each:
                    return link.stand_in
        box.links.append(Link(self.box(each), box, Value(self.graph.numbers[each])))
        return box.links[-1].stand_in

    def _belongs_with(self, node: Value, user: Value) -> bool:
        """A box reads as one idea: a weighted sum, an error, or a function and its scale."""
        if node.label or self.graph.uses[node] > 1 or Call in (type(node), type(user)):
            return False
        has_number = user._left is None or user._right is None
        scales = user.op in (neg, pos) or (user.op in (mul, div) and has_number)
        if self.rows and node is self.rows.sums[0]:
            return scales
        if user.op is sub and node is user._left and self.lane(node) != SHARED:
            return False  # a row's prediction
        if user.op in (add, sub) and (node.op in (mul, div) or node.op is user.op is add):
            return True
        return node.op is neg or (scales and node.op not in (add, sub))
