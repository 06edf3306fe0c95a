"""How far the computer's own rounding may have moved each number and each gradient.

It is little, until nearly equal numbers are subtracted: 1 − sigmoid(25) keeps five digits of its
sixteen. So each operation is tried with its inputs at the ends of their noise.
"""

from __future__ import annotations

import math
import sys
from collections.abc import Iterable, Sequence
from itertools import cycle

from neuron.check.probing import Numbers, arrows_at, inputs_of, result_at
from neuron.engine import Op, Value
from neuron.engine.faults import direct_form
from neuron.engine.functions import compare, sign, step
from neuron.engine.graph import Graph, sources

_OF_A_RESULT = sys.float_info.epsilon  # as a share of it
_OF_A_SHARE = 1e-13  # of a gradient: a derivative takes several steps, and many are added up
_UNDERFLOW = sys.float_info.min  # anything smaller may have become 0
_JUMP = 1e-6  # a slope that noise changes by more than this has met a kink
_STEPS = step, sign, compare
_DIRECTIONS = (1, 1), (-1, -1), (1, -1), (-1, 1)  # of the first input and the second, and so on


def has_kink(op: Op | None) -> bool:
    """Whether its result or its slope may change abruptly."""
    return op is not None and (op.is_piecewise or op in _STEPS)


def value_noise(nodes: Iterable[Value], numbers: Numbers, across_kinks: bool = False) -> Numbers:
    """For `nodes` in forward order. With `across_kinks`, noise may decide the side of a kink."""
    noise: Numbers = {}
    for node in nodes:
        number = numbers[node]
        noise[node] = _OF_A_RESULT * abs(number)
        if node.op is None:
            noise[node] += _UNDERFLOW
            continue
        inputs = inputs_of(node, numbers)
        if all(inputs) and not has_kink(node.op):  # otherwise a 0 is exact
            noise[node] += _UNDERFLOW
        if node.op.arity is None and not has_kink(node.op):  # too many inputs to try every end
            noise[node] += sum(abs(local) * noise[each] for each, local in arrows_at(node, inputs))
        elif across_kinks or node.op not in _STEPS:
            results = [result_at(node.op, ends) for ends in _ends(node, numbers, noise)]
            noise[node] += _largest_change(number, results)
    return noise


def gradient_noise(graph: Graph, across_kinks: bool = False) -> Numbers:
    """The chain rule multiplies two noisy numbers: the gradient above, and a local derivative."""
    gradient = graph.gradients
    in_values = value_noise(graph.nodes, graph.numbers, across_kinks)
    noise = dict.fromkeys(graph.nodes, 0.0)
    for node in graph.inner:
        tries = [arrows_at(node, ends) for ends in _ends(node, graph.numbers, in_values)]
        for (source, local), *others in zip(arrows_at(node, node.numbers), *tries):
            if graph.cuts.block(node, source):
                continue
            change = _largest_change(local, [other for _, other in others])
            if has_kink(node.op) and change > _JUMP and not across_kinks:
                change = 0.0
            noise[source] += noise[node] * (abs(local) + change)
            noise[source] += abs(gradient[node]) * (_OF_A_SHARE * abs(local) + change)
            if gradient[node] and not has_kink(node.op):
                noise[source] += _UNDERFLOW * (1 + abs(gradient[node]))
    return noise


def _ends(node: Value, numbers: Numbers, noise: Numbers) -> list[list[float]]:
    """The inputs of `node`, with each moved up or down by its noise."""
    if direct_form(node)[0] is not node.op:  # it reads the logit, and not the rounded probability
        return []
    distinct = dict.fromkeys(sources(node))  # both sides of x − x move together
    ends = []
    for directions in _DIRECTIONS[: 2 * len(distinct)]:
        pairs = zip(distinct, cycle(directions))
        moved = {each: numbers[each] + direction * noise[each] for each, direction in pairs}
        ends.append(inputs_of(node, moved))
    return ends


def _largest_change(number: float, others: Sequence[float]) -> float:
    return max((abs(other - number) for other in others if not math.isnan(other)), default=0.0)
