"""A graph's two passes on other numbers than its own. Where there is no result, that is NaN."""

from __future__ import annotations

import math
import random
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from neuron.engine import Op, Value
from neuron.engine.functions import compare, sigmoid, sign, step, tanh
from neuron.engine.graph import Graph, sources
from neuron.engine.reals import Probability, as_float

Numbers = dict[Value, float]
Rounding = Callable[[float], float]

_PERTURBATION, _UNDERFLOW = 1e-13, 1e-320  # as a share of a number, and beside 0
_FROM_THE_RESULT: dict[Op, Rounding] = {sigmoid: lambda a: a * (1 - a), tanh: lambda a: 1 - a * a}


class Pass(NamedTuple):
    numbers: Numbers
    arrows: dict[Value, list[tuple[Value, float]]]  # each input, with its local derivative
    gradients: Numbers


def has_kink(op: Op | None) -> bool:
    """Whether its result or its slope may change abruptly."""
    return op is not None and (op.is_piecewise or op in (step, sign, compare))


def result_at(op: Op, inputs: Sequence[float]) -> float:
    if any(map(math.isnan, inputs)):  # but 1 / ∞ is 0, as sech(1000) needs
        return math.nan
    try:
        return as_float(op.forward(*inputs))
    except OverflowError:
        return math.inf
    except Exception:  # a user's function may refuse our numbers in any way
        return math.nan


def inputs_of(node: Value, numbers: Mapping[Value, float]) -> list[float]:
    return [each if isinstance(each, float) else numbers[each] for each in node.inputs]


def forward(
    nodes: Iterable[Value],
    known: Numbers,
    rounding: Rounding | None = None,
    only_named: bool = False,
) -> Numbers:
    """`known` has the leaves, and `nodes` come in forward order."""
    numbers = dict(known)
    for node in nodes:
        if node.op:
            result = result_at(node.op, inputs_of(node, numbers))
            is_exact = result in (0, 1, -1) and has_kink(node.op)
            if rounding and not is_exact and (node.label or not only_named):
                result = rounding(result)
            numbers[node] = result
    return numbers


def backward(
    graph: Graph, numbers: Numbers, rounding: Rounding = float, by_hand: bool = False
) -> Pass:
    """`by_hand` takes a sigmoid's slope from its rounded result, as a·(1 − a)."""
    arrows, gradients = {}, dict.fromkeys(graph.nodes, 0.0) | {graph.root: 1.0}
    for node in graph.inner:
        assert node.op is not None
        try:
            found = [*node.op.arrows(node.inputs, inputs_of(node, numbers))]
        except Exception:  # as above
            found = [(source, math.nan) for source in sources(node)]
        if by_hand and node.op in _FROM_THE_RESULT:
            found = [(found[0][0], _FROM_THE_RESULT[node.op](numbers[node]))]
        arrows[node] = [arrow for arrow in found if not graph.cuts.block(node, arrow[0])]
        for source, local in arrows[node]:
            gradients[source] += rounding(gradients[node] * rounding(local))
    return Pass(numbers, arrows, gradients)


def perturbed(graph: Graph, point: Numbers, more: Sequence[Value] = ()) -> list[Pass]:
    """Passes with every number off by more than its rounding error, to see what that decides.

    `more` nodes, which stand on top of the graph, are worked out too.
    """
    passes = []
    for seed, way in (0, 1), (0, -1), (1, 1), (1, -1):
        perturb = _perturbation(random.Random(seed), way)
        leaves = {leaf: perturb(number) for leaf, number in point.items()}
        passes.append(backward(graph, forward([*graph.nodes, *more], leaves, perturb), perturb))
    return passes


def _perturbation(source: random.Random, way: int) -> Rounding:
    def perturb(number: float) -> float:
        moved = number + way * source.uniform(-1, 1) * (_PERTURBATION * abs(number) + _UNDERFLOW)
        if type(number) is Probability:  # whose logarithm stays exact
            moved = Probability(moved)
            moved.source, moved.is_logit = number.source, number.is_logit
        return moved

    return perturb
