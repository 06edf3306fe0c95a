"""Reading a finished graph without changing it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, TypeVar

from neuron.engine.core import Op, Value, gradients, walk
from neuron.engine.faults import all_finite, remembered
from neuron.engine.folding import fold
from neuron.engine.reals import finite
from neuron.engine.records import evaluate
from neuron.engine.zeros import Cuts

T = TypeVar("T")


class Graph:
    """The nodes under `root`, and the `numbers` that they held in its forward pass.

    `nodes` are in forward order. `inner` and `leaves` are in the order of the backward pass.
    """

    def __init__(self, root: Value) -> None:
        if not isinstance(root, Value):
            raise TypeError(f"expected a Value, not the {type(root).__name__} {root!r:.60}")
        self.root = root
        self.nodes = walk(root)
        self.inner = [node for node in reversed(self.nodes) if node.op is not None]
        self.leaves = [node for node in reversed(self.nodes) if node.op is None]
        self.numbers = remembered(self.inner)
        self.numbers[root] = evaluate(root.op, root.numbers) if root.op else finite(root.data)
        self._derived: dict[object, Any] = {}

    def derived(self, make: Callable[[Graph], T]) -> T:
        """`make(self)`, worked out only the first time that it is asked for."""
        if make not in self._derived:
            self._derived[make] = make(self)
        found: T = self._derived[make]
        return found

    @cached_property
    def uses(self) -> Counter[Value]:
        return count_uses(self.inner)

    @cached_property
    def gradients(self) -> dict[Value, float]:
        """∂root/∂node for every node. It is NaN for a node that a 0 holds at a kink or an edge."""
        return all_finite(gradients(self.root))

    @cached_property
    def size(self) -> int:
        return sum(map(size_of, self.inner))

    @cached_property
    def cuts(self) -> Cuts:
        return Cuts(self.nodes)

    def arrows(self, node: Value) -> Iterator[tuple[Value, float]]:
        """The inputs to which `node` passes a gradient, with the local derivatives."""
        if node.op is not None:
            for source, local in node.op.arrows(node.inputs, node.numbers):
                if not self.cuts.block(node, source):
                    yield source, local

    def rounding(self, share: float) -> float:
        """How far the root could move if every node's number were off by that share."""
        moving = [node for node in self.nodes if node not in self.cuts.fixed]
        return share * sum(abs(self.gradients[node] * self.numbers[node]) for node in moving)

    @cached_property
    def shapes(self) -> dict[Value, int]:
        """A number for each node, equal where the same is done, to whatever leaves or numbers."""
        known: dict[tuple[object, ...], int] = {}

        def shape(node: Value, op: Op, inputs: list[int | float]) -> int:
            look = op.text if op.array else op  # a user may have two that print alike
            key = look, *[0 if isinstance(each, float) else each for each in inputs]
            return known.setdefault(key, len(known) + 1)

        return fold(self.nodes, dict.fromkeys(self.leaves, 0), shape)

    def rebuild(self, point: dict[Value, float]) -> dict[Value, Value]:
        """A copy of each node, computed again with the leaves at `point`."""
        copies = {leaf: Value(point[leaf], leaf.label) for leaf in self.leaves}
        fold(self.nodes, copies, lambda node, op, inputs: op(*inputs))
        for node in self.inner:
            copies[node].label = node.label
        return copies


def size_of(node: Value) -> int:
    """How many operations of one or two inputs it would take to do the work of `node`."""
    return max(node.op.size, len(node.inputs) - 1) if node.op else 0


def sources(node: Value) -> list[Value]:
    """The inputs of `node` that are Values."""
    return [each for each in node.inputs if isinstance(each, Value)]


def count_uses(nodes: Iterable[Value]) -> Counter[Value]:
    return Counter([each for node in nodes for each in node.inputs if isinstance(each, Value)])


def walk_all(roots: Sequence[Value | float]) -> list[Value]:
    """`walk`, for a graph that has several results."""
    above = Value(0.0)
    above.inputs = tuple(roots)
    return walk(above)[:-1]
