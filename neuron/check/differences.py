"""Slopes measured by nudging the leaves, which use none of the derivative rules."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from neuron.data import Array
from neuron.engine import Op, Value
from neuron.engine.graph import Graph, fold, sources

MOST_WORK = 3 * 10**7  # leaves times operations
_AT_ONCE = 64  # leaves nudged in one pass over the graph
_NUDGES = 16  # sizes tried for each leaf, between these two shares of its number
_SMALLEST_NUDGE, _LARGEST_NUDGE = 1e-14, 1 / 16
_SMALLEST_NUMBER = 1e-290  # a nudge of anything smaller would underflow
_ROUNDING = 4 * float(np.finfo(float).eps)  # of one operation, with a margin

# As shares of the gradient
_CLEAR = 1e-5  # a measurement with less noise than this needs no larger nudge
_ALLOWED = 1e-6  # beyond the error of the measurement itself
_ROUGH = 1e-3


class Slope(NamedTuple):
    measured: float
    allowed: float  # how far from it a right gradient may lie
    gap: float  # half the jump at a kink, where any slope between the two sides will do

    def agrees_with(self, claimed: float) -> bool:
        return abs(self.measured - claimed) <= self.allowed + self.gap

    def remark_on(self, claimed: float) -> str:
        """Why a gradient that agrees may look different."""
        miss = abs(self.measured - claimed)
        if miss > self.allowed:
            return " (at a kink)"
        if claimed and miss > _ROUGH * abs(claimed):
            return " (too rough here to measure well)"
        return ""


def measure(graph: Graph, leaves: list[Value]) -> list[Slope]:
    """The slope of the output at each of `leaves`. The engine's gradient only sizes the nudge."""
    if len(leaves) * len(graph.inner) > MOST_WORK:
        raise ValueError(
            f"{len(leaves):,} leaves in {len(graph.inner):,} operations are too many to nudge: "
            "check one with check(J, leaf), or use fewer rows"
        )
    graph = graph.direct
    rounding, largest_parts = graph.rounding(_ROUNDING), _largest_parts(graph)
    slopes = []
    for start in range(0, len(leaves), _AT_ONCE):
        group = leaves[start : start + _AT_ONCE]
        sizes = np.array([abs(graph.numbers[leaf]) or 1.0 for leaf in group]).clip(_SMALLEST_NUMBER)
        smallest, largest = sizes * _SMALLEST_NUDGE, np.maximum(sizes, 1) * _LARGEST_NUDGE
        nudges = np.geomspace(smallest, largest, _NUDGES).T
        with np.errstate(all="ignore"):
            below, middle, above = _nudged_outputs(graph, group, nudges)
            for leaf, *sides, nudge in zip(group, middle - below, above - middle, nudges):
                noise = rounding / nudge + _ROUNDING * largest_parts[leaf]
                slopes.append(_clearest(graph.gradients[leaf], np.array(sides) / nudge, noise))
    return slopes


def _largest_parts(graph: Graph) -> dict[Value, float]:
    """Where paths cancel, as in x / x, a gradient is only as exact as the parts that make it."""
    parts = defaultdict(float, {graph.root: 1.0})
    for node in graph.inner:
        for source, local in graph.arrows(node):
            parts[source] += parts[node] * abs(local)
    return parts


def _nudged_outputs(graph: Graph, group: list[Value], nudges: Array) -> Array:
    """The output with each leaf of `group` moved down, left alone and moved up, by each nudge."""
    shape = 3, *nudges.shape
    numbers = {leaf: np.array(graph.numbers[leaf]) for leaf in graph.leaves}
    for index, leaf in enumerate(group):
        numbers[leaf] = np.full(shape, graph.numbers[leaf])
        numbers[leaf][:, index] += np.outer([-1, 0, 1], nudges[index])
    waiting = graph.uses.copy()

    def compute(node: Value, op: Op, inputs: list[Array | float]) -> Array:
        for source in sources(node):
            waiting[source] -= 1
            if not waiting[source]:
                del numbers[source]  # or a long sum would hold every row's arrays
        return np.asarray(op.on_arrays(*inputs, lib=np))

    return np.broadcast_to(fold(graph.nodes, numbers, compute)[graph.root], shape)


def _clearest(expected: float, sides: Array, noise: Array) -> Slope:
    """`sides` has the slopes to the left and to the right, from the smallest nudge up."""
    left, right = np.where(np.isfinite(sides), sides, sides[::-1])  # one side, at a domain's edge
    central = (left + right) / 2
    bend = abs(np.diff(central, append=np.inf))
    gap = abs(right - left) / 2
    error = np.nan_to_num(np.minimum(bend, np.roll(bend, 1)) + noise, nan=np.inf)
    clear = np.flatnonzero(noise <= _CLEAR * abs(expected))
    best = clear[0] if expected and len(clear) else np.argmin(error + np.nan_to_num(gap))
    allowed = 2 * error[best] + _ALLOWED * abs(expected)
    return Slope(float(central[best]), float(allowed) + _SMALLEST_NUMBER, float(gap[best]))
