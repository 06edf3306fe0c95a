"""Fusing chains of operations into boxes, outward from the output, for as long as there is room."""

from __future__ import annotations

import math
from collections import deque
from dataclasses import dataclass, field

from neuron.engine.core import Op, Value, add, div, mul, neg, sub
from neuron.engine.functions import pos
from neuron.engine.graph import Graph, size_of, sources
from neuron.engine.many import weighted_sum
from neuron.explain.row_data import Place, name_data
from neuron.explain.rows import SHARED, Rows, owners
from neuron.formula.notation import Notation

ADDITIONS = add, weighted_sum
_MOST_IN_A_TITLE = 5  # terms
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

    def title(self, notation: Notation) -> str:
        """Its name and its formula, or the name alone where the formula would add nothing."""
        name = notation.name(self.name).text
        if self.formula is None:
            return name
        formula = notation.brief(_MOST_IN_A_TITLE).write(self.formula, notation.symbol).text
        return f"{name} = {formula}"


@dataclass(eq=False)
class Link:
    source: Box
    target: Box
    stand_in: Value  # the leaf of the target's formula that stands for the source
    factor: float = 0.0  # the local derivative

    @property
    def is_defined(self) -> bool:
        return math.isfinite(self.target.gradient * self.factor)

    @property
    def share(self) -> float:
        """An undefined share reaches its source too, unless a factor of 0 cuts it off."""
        if not self.is_defined and math.isfinite(self.source.gradient):
            return 0.0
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
                most -= 1
                self._write_formula(box)
                queue += [(link.source, depth + 1) for link in box.links]
        return self._count_left_out()

    def _count_left_out(self) -> int:
        behind = {node for node, box in self.boxes.items() if box.is_cut}
        count = 0
        for node in self.graph.inner:
            if node in behind and node not in self.shown:
                behind.update(sources(node))
                count += 1
        return count

    def lane(self, node: Value) -> int:
        return self._owner.get(node, SHARED)

    def box(self, node: Value) -> Box:
        return self.boxes.setdefault(node, Box(node, self.graph.numbers[node], self.lane(node)))

    def _write_formula(self, box: Box) -> None:
        self._budget = _MOST_FUSED
        self._stand_ins: dict[Value, Value] = {}
        box.formula = self._copy(box.node, box)

    def _copy(self, node: Value, box: Box) -> Value:
        """`node` built again for the formula of `box`, with all that fuses into it."""
        assert node.op is not None
        self.shown.add(node)
        self._budget -= size_of(node)
        if self.rows and node is self.rows.sums[0]:
            return self._copy_sum(self.rows, box)
        inputs = [self._input(each, node, box) for each in node.inputs]
        for position, each in enumerate(node.inputs):
            name = self._data_names.get(Place(node, position))
            if name and not isinstance(each, Value):
                self.row_data[name] = each
                inputs[position] = Value(each, name)
        return node.op(*inputs)

    def _copy_sum(self, rows: Rows, box: Box) -> Value:
        self.shown.update(rows.sums)
        total, numbers = self.sum_of_rows, self.graph.numbers
        total.data = math.fsum(numbers[term] for term in rows.terms)
        box.links += [Link(self.box(rows.terms[lane]), box, total) for lane in self.lanes]
        total = total if rows.sign > 0 else -total
        for sign, term in rows.others:
            if not self._is_start_of_sum(term):
                total = (add if sign > 0 else sub)(total, self._input(term, rows.sums[0], box))
        return total

    def _is_start_of_sum(self, term: Value | float) -> bool:
        if not isinstance(term, Value):
            return term == 0
        return term.op is None and not term.label and self.graph.numbers[term] == 0

    def _input(self, each: Value | float, user: Value, box: Box) -> Value | float:
        if not isinstance(each, Value):
            return each
        if self._fuse:
            if each.op is None and self.lane(each) != SHARED:  # one row's data
                return Value(self.graph.numbers[each], each.label)
            if each.op and self._budget > 0 and self._belongs_with(each, user):
                return self._copy(each, box)
            if each in self._stand_ins:
                return self._stand_ins[each]
        self._stand_ins[each] = Value(self.graph.numbers[each])
        box.links.append(Link(self.box(each), box, self._stand_ins[each]))
        return self._stand_ins[each]

    def _belongs_with(self, node: Value, user: Value) -> bool:
        """A box reads as one idea: a weighted sum, an error, or a function and its scale."""
        if node.label or self.graph.uses[node] > 1:
            return False
        if self.rows and node is self.rows.sums[0]:
            return _only_scales(user)
        if user.op is sub and node is user.inputs[0] and self.lane(node) != SHARED:
            return False  # a row's prediction
        if _is_part_of_sum(node.op, user.op):
            return True
        return node.op is neg or (_only_scales(user) and node.op not in (*ADDITIONS, sub))


def _only_scales(node: Value) -> bool:
    has_plain_number = len(sources(node)) < len(node.inputs)
    return node.op in (neg, pos) or (node.op in (mul, div) and has_plain_number)


def _is_part_of_sum(op: Op | None, user: Op | None) -> bool:
    return (user in (add, sub) and op in (mul, div)) or (user is add and op in ADDITIONS)
