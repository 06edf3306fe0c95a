"""Letting equal parts of a graph be one node. A derivative repeats much of its formula."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from operator import is_

from neuron.engine.core import Op, Value, add, mul

Inputs = Sequence[Value | float]


class SharedNodes:
    """It starts with the `nodes` that exist. `make(op, inputs)` builds one that does not."""

    def __init__(self, nodes: Iterable[Value], make: Callable[[Op, Inputs], Value]) -> None:
        self._nodes = {_key(node.op, node.inputs): node for node in nodes if node.op}
        self._make = make

    def in_place_of(self, node: Value, op: Op, inputs: Inputs) -> Value:
        """The one node for `op` on `inputs`. That may be `node` itself."""
        key = _key(op, inputs)
        if key not in self._nodes:
            is_unchanged = all(map(is_, inputs, node.inputs))
            self._nodes[key] = node if is_unchanged else self._make(op, inputs)
        return self._nodes[key]


def _key(op: Op, inputs: Inputs) -> tuple[Op, object]:
    """A Value goes by its identity, since == would compare its number."""
    parts = [(id(each),) if isinstance(each, Value) else each for each in inputs]
    return op, frozenset(parts) if op in (add, mul) else tuple(parts)
