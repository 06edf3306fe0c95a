"""Reading a finished graph without changing it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from math import isfinite
from typing import Any, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

from neuron.engine.core import Op, Value, add, gradients, sub, walk
from neuron.engine.faults import Cuts, direct_form, mended, remembered
from neuron.engine.reals import finite

T = TypeVar("T")
# For a model's cost, the plain numbers in its graph that are data, by the name of their column.
DATA: WeakKeyDictionary[Value, list[tuple[str, Sequence[float]]]] = WeakKeyDictionary()


def fold(
    nodes: Iterable[Value],
    known: dict[Value, T],
    combine: Callable[[Value, Op, list[T | float]], T],
) -> dict[Value, T]:
    """Extend `known`, which has the leaves, to all of `nodes`, which come in the order of `walk`.

    `combine(node, op, inputs)` gets what is known of each input. A plain number stands for itself.
    """
    for node in nodes:
        if node.op is not None and node not in known:
            inputs = [each if isinstance(each, float) else known[each] for each in node.inputs]
            known[node] = combine(node, node.op, inputs)
    return known


class Graph:
    """The nodes under `root`, and the `numbers` that they held in its forward pass.

    `nodes` and `leaves` are in the order in which they were made, and `inner` in the reverse.
    """

    def __init__(self, root: Value) -> None:
        if not isinstance(root, Value):
            raise TypeError(f"expected a Value, not the {type(root).__name__} {root!r:.60}")
        self.root = root
        self.nodes = walk(root)
        self.inner = [node for node in reversed(self.nodes) if node.op]
        self.leaves = [node for node in self.nodes if not node.op]
        self.numbers = remembered(self.inner)
        self.numbers[root] = root.op.evaluate(root.numbers) if root.op else finite(root.data)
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
        return mended(gradients(self.root))

    @cached_property
    def size(self) -> int:
        return sum(map(size_of, self.inner))

    @cached_property
    def cuts(self) -> Cuts[Value]:
        return Cuts(self.nodes)

    def arrows(self, node: Value) -> Iterator[tuple[Value, float]]:
        """The inputs to which `node` passes a gradient, with the local derivatives."""
        if node.op is not None:
            for source, local in node.op.arrows(node.inputs, node.numbers):
                if not self.cuts.block(node, source):
                    yield source, local

    @cached_property
    def direct(self) -> Graph:
        """The same function of the same leaves, but going past each probability where it can."""
        if not any(node.op and node.op.skips for node in self.inner):
            return self
        copies = {leaf: leaf for leaf in self.leaves}
        for node in reversed(self.inner):
            op, inputs, numbers = direct_form(node)
            inputs = tuple(copies.get(each, each) for each in inputs)
            copies[node] = op.node(self.numbers[node], inputs, numbers)
        return Graph(copies[self.root])

    def rounding(self, share: float) -> float:
        """How far the root could move if every node's number were off by that share."""
        parts = [abs(self.gradients[node] * self.numbers[node]) for node in self.nodes]
        return share * sum(filter(isfinite, parts))

    @cached_property
    def shapes(self) -> dict[Value, int]:
        """A number for each node, equal where the same is done, to whatever leaves or numbers."""
        known: dict[tuple[object, ...], int] = {}

        def shape(node: Value, op: Op, inputs: list[int | float]) -> int:
            # A user may have two operations that print alike.
            kind = op if op.arity and not op.array else op.text
            key = kind, *[0 if isinstance(each, float) else each for each in inputs]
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
    return values_among(node.inputs)


def values_among(operands: Iterable[Value | float]) -> list[Value]:
    return [each for each in operands if isinstance(each, Value)]


def count_uses(nodes: Iterable[Value]) -> Counter[Value]:
    return Counter([each for node in nodes for each in node.inputs if isinstance(each, Value)])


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
