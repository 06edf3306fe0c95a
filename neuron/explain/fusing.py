"""Which nodes get a box at each level of detail, and which operations share it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Container, Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from neuron.engine.core import Value, add, div, mul, neg, power, sub
from neuron.engine.functions import absolute, pos
from neuron.engine.graph import sources, values_among
from neuron.explain.naming import MOST_LANES, NamedGraph
from neuron.explain.rows import ADDITIONS, SHARED

DETAILS = ("auto", "full", "named", "rows", "folded", "top")
MOST_OPERATIONS = 300  # when all are asked for; no one can read more
_PLAINEST_ROW = 4  # operations: a sum of terms as short as w·x is not worth a lane for each
_LONGEST_STEP = 20  # operations, on average: longer named steps hide too much


def levels_of(named: NamedGraph) -> list[str]:
    """The details that suit a graph, the finest first."""
    graph, rows = named.graph, named.rows
    steps = sum(bool(node.label) for node in graph.inner[1:])
    by_name = ["named"] if steps and graph.size <= _LONGEST_STEP * (steps + 1) else []
    if not rows or (named.is_small and graph.size <= _PLAINEST_ROW * rows.size):
        return ["full", *by_name, "top"]
    if rows.size > MOST_LANES:
        return ["folded"]
    return [*by_name, "rows"] if named.is_small else [*by_name, "rows", "folded"]


class Recipe(NamedTuple):
    """What goes into one box."""

    operations: list[Value]
    inputs: list[Value]  # the nodes that it reads, from left to right


class Fusion:
    """Of `rows`, those in `lanes` get boxes. With `wrt`, the other leaves are data."""

    def __init__(self, named: NamedGraph, detail: str, wrt: Collection[Value] | None) -> None:
        self.named, self.graph, self.detail, self.wrt = named, named.graph, detail, wrt
        self.rows = named.rows if detail in ("rows", "folded") else None
        self.lanes: list[int] = []
        if self.rows:
            self.lanes = [*range(self.rows.size)] if detail == "rows" else [named.example]
        self._recipes: dict[Value, Recipe] = {}

    def lane(self, node: Value) -> int:
        return self.named.row_of(node) if self.rows else SHARED

    @cached_property
    def in_view(self) -> list[Value]:
        """All the nodes, but for those of the rows that are folded away."""
        lanes = {SHARED, *self.lanes}
        return [node for node in self.graph.nodes if self.lane(node) in lanes]

    @cached_property
    def leaves(self) -> list[Value]:
        return [node for node in self.in_view if node.op is None and not self.is_data(node)]

    def is_data(self, node: Value) -> bool:
        """Whether it is a leaf that needs no box, since it only stands in formulas."""
        if node.op or self.detail == "full":
            return False
        if self.wrt is not None:
            return node not in self.wrt
        if node.label or self.named.is_small or not self.rows:
            return False
        return self.lane(node) != SHARED or (node in self._beside_the_rows and not node.data)

    @cached_property
    def _beside_the_rows(self) -> set[Value]:
        """Such as `total = Value(0)`, before a loop over the rows."""
        others = values_among(term for _, term in self.rows.others) if self.rows else []
        return {each for each in others if self.graph.uses[each] == 1}

    def is_sum_of_rows(self, node: Value) -> bool:
        return self.rows is not None and node is self.rows.sums[0]

    def operands(self, node: Value) -> list[Value]:
        if self.rows and self.is_sum_of_rows(node):
            others = values_among(term for _, term in self.rows.others)
            return [self.rows.terms[lane] for lane in self.lanes] + others
        return sources(node)

    def recipe(self, head: Value) -> Recipe:
        if head not in self._recipes:
            operations, inputs = {head: None}, dict[Value, None]()
            stack = [(each, head) for each in reversed(self.operands(head))]
            while stack:
                node, user = stack.pop()
                if not self._joins(node, user):
                    inputs[node] = None
                elif node not in operations:
                    operations[node] = None
                    stack += [(each, node) for each in reversed(self.operands(node))]
            self._recipes[head] = Recipe([*operations], [*inputs])
        return self._recipes[head]

    def _joins(self, node: Value, user: Value) -> bool:
        """A fused box reads as one idea: a weighted sum, an error, or a function and its scale."""
        if node.op is None or node.label or self.detail == "full":
            return False
        if self.detail == "named":
            return True
        if self.graph.uses[node] > 1 or self.lane(node) != self.lane(user):
            return False
        if self.is_sum_of_rows(node):
            return _only_scales(user)
        if user.op is sub and node is user.inputs[0] and self.lane(node) != SHARED:
            return False  # a row's prediction
        if node.op in (power, absolute) and not any(each.op for each in sources(node)):
            return True  # so that a penalty over many weights is one step
        if user.op in (add, sub) and (node.op in (mul, div, sub) or _are_added(node, user)):
            return True
        return node.op is neg or (_only_scales(user) and node.op not in (*ADDITIONS, sub))

    def steps(self, weight: Callable[[Value], float] = lambda node: 0.0) -> Iterator[Value]:
        """Outward from the output. Of those equally far, a row's come first, then the weighty."""
        root = self.graph.root
        ring, seen = [root] if root.op else [], {root}
        while ring:
            yield from ring
            inputs = dict.fromkeys(each for step in ring for each in self.recipe(step).inputs)
            ring = [each for each in inputs if each.op and each not in seen]
            ring.sort(key=lambda step: (self.lane(step) == SHARED, -weight(step)))
            seen.update(ring)

    def fits(self, room: int) -> bool:
        """Whether there is room for every box."""
        return len([*islice(self.steps(), room + 1)]) + len(self.leaves) <= room

    def choose(self, room: int, weight: Callable[[Value], float], only_near: bool) -> list[Value]:
        """At most `room` nodes. Where not all fit, the leaves take half of it, or what is left."""
        steps = [*islice(self.steps(weight), room - min(len(self.leaves), room // 2))]
        shown = set(steps)
        near = {
            e for step in steps if self.has_a_formula(step, shown) for e in self.recipe(step).inputs
        }
        # One that the user named matters, however far away it is.
        leaves = sorted(self.leaves, key=lambda e: (not e.label, e not in near, -weight(e)))
        return steps + [e for e in leaves if e in near or not only_near][: room - len(steps)]

    def has_a_formula(self, node: Value, shown: Container[Value]) -> bool:
        """A step has none if it is made from other steps, and none of those is shown."""
        steps = [each for each in self.recipe(node).inputs if each.op]
        return node.op is not None and (not steps or any(step in shown for step in steps))


def _only_scales(node: Value) -> bool:
    has_plain_number = len(sources(node)) < len(node.inputs)
    return node.op in (neg, pos) or (node.op in (mul, div) and has_plain_number)


def _are_added(node: Value, user: Value) -> bool:
    return user.op is add and node.op in ADDITIONS
