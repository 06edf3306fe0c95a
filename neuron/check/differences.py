"""Slopes measured by nudging the leaves, which use none of the derivative rules."""

from __future__ import annotations

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np

from neuron.data import Array
from neuron.engine.core import Value
from neuron.engine.graph import Graph, arrows

_NUDGES = 16  # sizes tried for each leaf
_AT_ONCE = 64  # leaves nudged in one pass over the graph
MOST_WORK = 3 * 10**7  # leaves times operations


class Slope(NamedTuple):
    measured: float
    agrees: bool
    remark: str


def measure(graph: Graph, leaves: list[Value]) -> list[Slope]:
    """The slope of the output at each of `leaves`, and whether the engine's gradient agrees."""
    if len(leaves) * len(graph.inner) > MOST_WORK:
        raise ValueError(
            f"{len(leaves):,} leaves in {len(graph.inner):,} operations are too many to nudge: "
            "check one with check(J, leaf), or use fewer rows"
        )
    claimed, numbers = graph.gradients, graph.numbers
    # How far rounding can move the output: each node's own rounding, times its gradient.
    rounding = 4 * np.finfo(float).eps * sum(abs(claimed[n] * v) for n, v in numbers.items())
    # Where paths cancel, as in x / x, the gradient itself is only as exact as its largest parts.
    parts = defaultdict(float, {graph.root: 1.0})
    for node in graph.inner:
        for each, local in arrows(node):
            parts[each] += parts[node] * abs(local)
    slopes = []
    for start in range(0, len(leaves), _AT_ONCE):
        group = leaves[start : start + _AT_ONCE]
        sizes = np.array([abs(numbers[leaf]) or 1.0 for leaf in group]).clip(1e-290)
        nudges = np.geomspace(sizes * 1e-14, np.maximum(sizes, 1) / 16, _NUDGES).T
        moved: dict[Any, Any] = dict(numbers)
        for index, leaf in enumerate(group):
            moved[leaf] = np.full((3, *nudges.shape), numbers[leaf])
            moved[leaf][:, index] += np.outer([-1, 0, 1], nudges[index])
        with np.errstate(all="ignore"):
            below, middle, above = _run(graph, moved) + np.zeros((3, *nudges.shape))
            for leaf, *sides, nudge in zip(group, middle - below, above - middle, nudges):
                noise = rounding / nudge + 1e-15 * parts[leaf]
                slopes.append(_judge(claimed[leaf], np.array(sides) / nudge, noise))
    return slopes


def _run(graph: Graph, numbers: dict[Any, Any]) -> Any:
    waiting = graph.uses.copy()
    for node in reversed(graph.inner):
        inputs = [numbers[e] if isinstance(e, Value) else e for e in node.inputs]
        numbers[node] = node.op.array(*inputs)
        for each in node._left, node._right:
            waiting[each] -= 1
            if not waiting[each]:
                numbers.pop(each, None)  # or a long sum would hold every row's arrays
    return numbers[graph.root]


def _judge(claimed: float, sides: Array, noise: Array) -> Slope:
    """`sides` has the slopes to the left and to the right, from the smallest nudge up."""
    left, right = np.where(np.isfinite(sides), sides, sides[::-1])  # one side, at a domain's edge
    central = (left + right) / 2
    bend = abs(np.diff(central, append=np.inf))
    gap = abs(right - left) / 2
    error = np.nan_to_num(np.minimum(bend, np.roll(bend, 1)) + noise, nan=np.inf)
    clear = np.flatnonzero(noise <= 1e-5 * abs(claimed))
    best = clear[0] if claimed and len(clear) else np.argmin(error + np.nan_to_num(gap))
    allowed = 2 * error[best] + 1e-6 * abs(claimed)
    miss = abs(central[best] - claimed)
    remark = " (at a kink)" if miss > allowed else ""
    remark = remark or (
        " (too rough here to measure well)" if miss > 1e-3 * abs(claimed) > 0 else ""
    )
    return Slope(float(central[best]), bool(miss <= allowed + gap[best]), remark)
