"""Reading a finished graph without changing it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from neuron.engine.core import Value, remembered, walk
from neuron.nn.losses import Call


class Graph:
    """The nodes under `root`, and the `numbers` that they held in its forward pass."""

    def __init__(self, root: Value) -> None:
        if not isinstance(root, Value):
            raise TypeError(f"expected a Value, not the {type(root).__name__} {root!r:.60}")
        self.root = root
        self.inner, self.leaves = walk(root)
        self.numbers = remembered(self.inner)
        self.numbers[root] = root.op(root._x, root._y) if root.op else Value(root.data).data

    @cached_property
    def uses(self) -> Counter[Any]:
        return Counter(each for node in self.inner for each in (node._left, node._right))

    @cached_property
    def gradients(self) -> dict[Value, float]:
        """∂root/∂node for every node, as `backward` finds it. Each `.grad` is left as it was."""
        before = {node: node.grad for node in self.inner + self.leaves}
        try:
            for leaf in self.leaves:
                leaf.grad = 0.0
            self.root.backward()
            return {node: node.grad for node in before}
        finally:
            for node, old in before.items():
                node.grad = old

    @cached_property
    def shapes(self) -> dict[Any, int]:
        """A number for each inner node, equal where the same is done, to whatever leaves."""
        known: dict[tuple[Any, ...], int] = {}
        shapes: dict[Any, int] = {}
        for node in reversed(self.inner):
            key = node.op, shapes.get(node._left), shapes.get(node._right)
            if isinstance(node, Call):
                key = node.text, shapes.get(node.arguments[0]), None
            shapes[node] = known.setdefault(key, len(known))
        return shapes

    def rebuild(self, point: dict[Value, float]) -> dict[Value, Value]:
        """A copy of each node, computed again with the leaves at `point`."""
        copies = {leaf: Value(point[leaf], leaf.label) for leaf in self.leaves}
        for node in reversed(self.inner):
            copies[node] = node.op(*[copies[e] if isinstance(e, Value) else e for e in node.inputs])
        return copies


def operands(node: Value) -> tuple[Any, ...]:
    """What a reader sees `node` computed from."""
    return node.arguments if isinstance(node, Call) else node.inputs


def arrows(node: Any) -> Iterator[tuple[Value, float]]:
    """Each input of `node` that is a Value, with its local derivative."""
    numbers = (node._x, node._y)[: len(node.op.derivatives)]
    for each, rule in zip((node._left, node._right), node.op.derivatives):
        if each is not None:
            yield each, rule(*numbers)
