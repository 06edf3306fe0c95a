"""Asking an operation about other numbers than its own. Where it has no answer, that is NaN."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence

from neuron.engine import Op, Value
from neuron.engine.graph import sources
from neuron.engine.reals import as_float

Numbers = dict[Value, float]


def inputs_of(node: Value, numbers: Mapping[Value, float]) -> list[float]:
    return [each if isinstance(each, float) else numbers[each] for each in node.inputs]


def result_at(op: Op, inputs: Sequence[float]) -> float:
    if any(map(math.isnan, inputs)):  # but 1 / ∞ is 0, as sech(1000) needs
        return math.nan
    try:
        return as_float(op.forward(*inputs))
    except OverflowError:
        return math.inf
    except Exception:  # a user's function may refuse our numbers in any way
        return math.nan


def arrows_at(node: Value, inputs: Sequence[float]) -> list[tuple[Value, float]]:
    """Each input that is a Value, with the local derivative at `inputs`."""
    assert node.op is not None
    try:
        return list(node.op.arrows(node.inputs, inputs))
    except Exception:  # as above
        return [(source, math.nan) for source in sources(node)]


def run_forward(nodes: Iterable[Value], point: Mapping[Value, float]) -> Numbers:
    """The numbers of `nodes`, which come in forward order, with the leaves at `point`."""
    numbers = dict(point)
    for node in nodes:
        if node.op is not None:
            numbers[node] = result_at(node.op, inputs_of(node, numbers))
    return numbers
