"""Which operations share a box, at one level of detail."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

from neuron.engine.core import Op, Value, add, div, mul, neg, sub
from neuron.engine.functions import pos
from neuron.engine.graph import Graph, sources
from neuron.engine.many import weighted_sum
from neuron.explain.plumbing import is_shift, is_shifted, is_start_of_sum
from neuron.explain.rows import SHARED, Rows, owners

ADDITIONS = add, weighted_sum
_DEEPEST = 4  # operations inside one another in a box. A sum of any length counts as none.
_ROWS_TO_CHOOSE_FROM = 6


class Recipe(NamedTuple):
    """What goes into one box."""

    operations: list[Value]  # each before its inputs
    inputs: list[Value]  # the nodes that it reads, from left to right


class Fusion:
    """`detail` is "full", "top", "rows" or "folded". Of `rows`, those in `lanes` get boxes.

    With `all_leaves`, even a row's numbers get boxes. The leaves in `data` never do.
    """

    def __init__(
        self, graph: Graph, detail: str, rows: Rows | None, all_leaves: bool, data: frozenset[Value]
    ) -> None:
        self.graph, self.detail, self.rows, self._all_leaves = graph, detail, rows, all_leaves
        self._data = data
        self._owner = owners(graph, rows.terms) if rows else {}
        self.lanes = self._choose_lanes(rows) if rows else []
        self._recipes: dict[Value, Recipe] = {}

    def _choose_lanes(self, rows: Rows) -> list[int]:
        if self.detail == "rows":
            return list(range(rows.size))
        # A row with no error would have nothing to show.
        costs = [abs(self.graph.numbers[term]) for term in rows.terms[:_ROWS_TO_CHOOSE_FROM]]
        return [costs.index(max(costs))]

    def lane(self, node: Value) -> int:
        return self._owner.get(node, SHARED)

    @cached_property
    def in_view(self) -> list[Value]:
        """All the nodes, but for those of the rows that are folded away."""
        lanes = {SHARED, *self.lanes}
        return [node for node in self.graph.nodes if self.lane(node) in lanes]

    def is_sum_of_rows(self, node: Value) -> bool:
        return self.rows is not None and node is self.rows.sums[0]

    def is_number(self, node: Value) -> bool:
        """Whether it is written into formulas as a plain or a named number, and has no box."""
        if node.op is not None:
            return self.detail != "full" and is_shift(node)
        if node in self._data:
            return True
        if node.label or self._all_leaves or not self.rows:
            return False
        return self.lane(node) != SHARED or node in self._starting_zeros

    @cached_property
    def _starting_zeros(self) -> set[Value]:
        """As in `total = Value(0)`, before a loop over the rows."""
        others = [term for _, term in self.rows.others] if self.rows else []
        leaves = [term for term in others if isinstance(term, Value) and term.op is None]
        return {e for e in leaves if self.graph.numbers[e] == 0 and self.graph.uses[e] == 1}

    def is_see_through(self, node: Value) -> bool:
        """Whether it hands on its input with slope 1, and so is written out wherever it is used."""
        if node.label or node is self.graph.root:
            return False
        return is_start_of_sum(node) or (self.detail != "full" and is_shifted(node))

    def recipe(self, head: Value) -> Recipe:
        if head not in self._recipes:
            self._recipes[head] = self._gather(head)
        return self._recipes[head]

    def _gather(self, head: Value) -> Recipe:
        operations, inputs = [head], []
        stack: list[tuple[Value, Value | None, int]]  # a node, the user it may join, their depth
        stack = [(each, head, 1) for each in reversed(self._operands(head))]
        while stack:
            node, user, depth = stack.pop()
            if self.is_see_through(node):
                user = user if self.graph.uses[node] == 1 else None
            elif user is not None and depth <= _DEEPEST and self._belongs_with(node, user):
                user, depth = node, (depth if node.op in (add, sub) else depth + 1)
            else:
                inputs.append(node)
                continue
            operations.append(node)
            stack += [(each, user, depth) for each in reversed(self._operands(node))]
        return Recipe(operations, list(dict.fromkeys(inputs)))

    def _operands(self, node: Value) -> list[Value]:
        operands: list[Value | float] = [*node.inputs]
        if self.rows and self.is_sum_of_rows(node):
            operands = [self.rows.terms[lane] for lane in self.lanes]
            operands += [term for _, term in self.rows.others]
        return [each for each in operands if isinstance(each, Value) and not self.is_number(each)]

    def _belongs_with(self, node: Value, user: Value) -> bool:
        """A box reads as one idea: a weighted sum, an error, or a function and its scale."""
        if node.op is None or node.label or self.graph.uses[node] > 1:
            return False
        if self.lane(node) != self.lane(user):
            return False
        if is_start_of_sum(user):
            return True
        if self.detail == "full":
            return False
        if self.is_sum_of_rows(node):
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
    return (user in (add, sub) and op in (mul, div, sub)) or (user is add and op in ADDITIONS)
