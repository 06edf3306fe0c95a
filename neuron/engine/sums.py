"""Finding the long sums in a graph, which `sum` and `+=` build one addition at a time."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from neuron.engine.core import Op, Value, add, sub
from neuron.engine.folding import fold


class Term(NamedTuple):
    sign: float
    operand: Value | float


class Sum(NamedTuple):
    totals: list[Value]  # the running totals, from the last back to the first
    terms: list[Term]  # from the first to the last


def find_sums(nodes: Sequence[Value], uses: Counter[Value]) -> Iterator[Sum]:
    """Each sum among `nodes`, which come from `walk`, starting at the result."""
    depths = fold(nodes, {node: 0 for node in nodes if node.op is None}, _depth)
    inside: set[Value] = set()
    for node in reversed(nodes):
        if depths[node] and node not in inside:
            found = _unchain(node, depths, uses)
            inside.update(found.totals)
            yield found


def _depth(node: Value, op: Op, inputs: list[int | float]) -> int:
    """The length of the chain of additions that ends at a node."""
    if op is not add and op is not sub:
        return 0
    return 1 + max(each for each in inputs if isinstance(each, int))


def _unchain(total: Value, depths: dict[Value, int], uses: Counter[Value]) -> Sum:
    """Follow a running total back to its start. What was added at each turn is a term."""

    def depth(operand: Value | float) -> int:
        return depths[operand] if isinstance(operand, Value) else 0

    totals: list[Value] = []
    terms: list[Term] = []
    node: Value | float = total
    while isinstance(node, Value) and depths[node] and (node is total or uses[node] == 1):
        if terms and depth(terms[-1].operand) == depths[node]:
            break  # the first term, which is itself a sum like the others
        totals.append(node)
        sign = 1.0 if node.op is add else -1.0
        node, latest = node.inputs
        if sign > 0 and isinstance(node, Value) and depth(latest) > depth(node):
            node, latest = latest, node
        terms.append(Term(sign, latest))
    return Sum(totals, [Term(1.0, node), *reversed(terms)])
