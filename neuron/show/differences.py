"""Slopes measured by nudging the leaves, which use none of the derivative rules."""

from __future__ import annotations

from collections import Counter
from typing import Any, NamedTuple

import numpy as np

from neuron.data import Array
from neuron.engine import Value, remembered, walk

_NUDGES = 16  # sizes tried for each leaf
_AT_ONCE = 64  # leaves nudged in one pass over the graph
MOST_WORK = 2 * 10**8  # leaves times operations


class Slope(NamedTuple):
    measured: float
    agrees: bool
    is_kink: bool


def measure(output: Value, leaves: list[Value], claimed: dict[Value, float]) -> list[Slope]:
    """The slope of `output` at each of `leaves`, and whether the `claimed` gradient agrees."""
    inner, _ = walk(output)
    if len(leaves) * len(inner) > MOST_WORK:
        raise ValueError(
            f"{len(leaves):,} leaves in {len(inner):,} operations are too many to nudge: check one "
            "with check(J, leaf), or use fewer rows"
        )
    numbers = {output: output.data} | remembered(inner)
    # How far rounding can move the output: each node's own rounding, times its gradient.
    rounding = 4 * np.finfo(float).eps * sum(abs(claimed[n] * v) for n, v in numbers.items())
    slopes = []
    for start in range(0, len(leaves), _AT_ONCE):
        group = leaves[start : start + _AT_ONCE]
        at = np.array([numbers[leaf] for leaf in group])
        largest, smallest = (
            np.maximum(abs(at), 1) / 16,
            np.where(at, np.minimum(abs(at), 1 + abs(at) / 1e2), 1) * 1e-13,
        )
        nudges = np.geomspace(np.maximum(smallest, 1e-305), largest, _NUDGES).T
        moved: dict[Value, Any] = dict(numbers)
        for index, leaf in enumerate(group):
            moved[leaf] = np.full((3, len(group), _NUDGES), at[index])
            moved[leaf][:, index] += np.outer([-1, 0, 1], nudges[index])
        with np.errstate(all="ignore"):
            below, middle, above = _run(output, inner, moved) + np.zeros((3, *nudges.shape))
            for leaf, *sides, nudge in zip(group, middle - below, above - middle, nudges):
                slopes.append(_judge(claimed[leaf], np.array(sides) / nudge, rounding / nudge))
    return slopes


def _run(output: Value, inner: list[Any], numbers: dict[Value, Any]) -> Any:
    waiting = Counter(each for node in inner for each in (node._left, node._right))
    for node in reversed(inner):
        inputs = [numbers[e] if isinstance(e, Value) else e for e in node.inputs]
        numbers[node] = node.op.array(*inputs)
        for each in node._left, node._right:
            waiting[each] -= 1
            if not waiting[each]:
                numbers.pop(each, None)  # or a long sum would hold every row's arrays
    return numbers[output]


def _judge(claimed: float, sides: Array, noise: Array) -> Slope:
    """`sides` has the slopes to the left and to the right, from the smallest nudge up."""
    left, right = np.where(np.isfinite(sides), sides, sides[::-1])  # one side, at a domain's edge
    central = (left + right) / 2
    bend = abs(np.diff(central, append=np.inf))
    gap = abs(right - left) / 2
    error = np.nan_to_num(np.minimum(bend, np.roll(bend, 1)) + noise, nan=np.inf)
    clear = np.flatnonzero(noise <= 1e-7 * abs(claimed))
    best = clear[0] if claimed and len(clear) else np.argmin(error + np.nan_to_num(gap))
    allowed = 2 * error[best] + 1e-6 * abs(claimed)
    miss = abs(central[best] - claimed)
    return Slope(
        float(central[best]),
        bool(miss <= allowed + gap[best]),
        bool(allowed < miss <= allowed + gap[best]),
    )
