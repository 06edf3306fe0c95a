"""The one loop by which anything is worked out forward over a graph."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from neuron.engine.core import Op, Value

T = TypeVar("T")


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
