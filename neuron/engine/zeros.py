"""The rule that a factor of plain 0 cuts the path behind it.

g·0 is 0 whatever g is, so √(g·0) has slope 0 in g, although the square root has no slope at 0.
In √(w²) at w = 0 nothing holds the square at 0, and so that has no slope.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from neuron.engine.folding import fold
from neuron.engine.records import or_nan

if TYPE_CHECKING:
    from neuron.engine.core import Op, Value

Fixed = Sequence[float | None]  # each input's number if no leaf can change it, or else None


class Cuts:
    """The arrows of a graph that carry no gradient, and the inner nodes that are `fixed`."""

    def __init__(self, nodes: Sequence[Value], varying: Iterable[Value] = ()) -> None:
        """`nodes` come from `walk`. Those in `varying` count as leaves."""
        self.fixed: set[Value] = set()
        self._cut: dict[Value, set[Value]] = {}  # the inputs that a node does not depend on
        if any(node.op and node.op.cuts and 0.0 in node.numbers for node in nodes):
            self._varying = set(varying)
            leaves: dict[Value, float | None] = {node: None for node in nodes if node.op is None}
            fold(nodes, leaves, self._fixed_number)
        if self._cut:
            self._cut_what_is_behind(nodes)

    def block(self, node: Value, source: Value) -> bool:
        return node in self._cut and source in self._cut[node]

    def _fixed_number(self, node: Value, op: Op, fixed: Fixed) -> float | None:
        cut = set(op.cuts(fixed, node.numbers)) if op.cuts and 0.0 in fixed else set()
        if cut:
            uncut = [each for position, each in enumerate(node.inputs) if position not in cut]
            self._cut[node] = _values(node.inputs) - _values(uncut)
        if any(number is None and at not in cut for at, number in enumerate(fixed)):
            return None
        if node in self._varying:
            return None
        self.fixed.add(node)
        # An input that is cut makes no difference, so any number can take its place.
        return or_nan(op.forward, [1.0 if number is None else number for number in fixed])

    def _cut_what_is_behind(self, nodes: Sequence[Value]) -> None:
        reached = {nodes[-1]}
        for node in reversed(nodes):
            if node in reached:
                reached |= _values(node.inputs) - self._cut.get(node, set())
            else:
                self._cut[node] = _values(node.inputs)


def _values(inputs: Iterable[Value | float]) -> set[Value]:
    return {each for each in inputs if not isinstance(each, float)}


def of_products(fixed: Fixed, numbers: Sequence[float]) -> list[int]:
    """Where the first half of the inputs multiplies the second, a 0 cuts its partner."""
    half = len(fixed) // 2
    return [(at + half) % (2 * half) for at in range(2 * half) if fixed[at] == 0]


def of_quotient(fixed: Fixed, numbers: Sequence[float]) -> list[int]:
    """0 / y is 0 for any y."""
    return [1] if fixed[0] == 0 else []


def of_power(fixed: Fixed, numbers: Sequence[float]) -> list[int]:
    """x⁰ is 1 for any x, and 0ʸ is 0 for any y above 0."""
    if fixed[1] == 0:
        return [0]
    return [1] if numbers[1] > 0 else []
