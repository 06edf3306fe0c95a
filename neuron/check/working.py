"""Backpropagation as people do it on paper, with three digits. They round in different places."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from neuron.check.probing import Numbers, arrows_at, inputs_of, result_at
from neuron.engine import Value
from neuron.engine.core import add, div, mul, neg, power, sub
from neuron.engine.functions import exp, from_log_probability, pos, sigmoid, sqrt, tan, tanh
from neuron.engine.graph import Graph
from neuron.engine.many import weighted_sum
from neuron.text import significant

DIGITS = 3
_ARITHMETIC = add, sub, mul, div, neg, pos, power, weighted_sum
_SLOPE_FROM_RESULT = exp, from_log_probability, sigmoid, sqrt, tan, tanh  # as in p·(1 − p)
_NEWTON_STEPS = 3

Arrows = dict[Value, list[tuple[Value, float]]]


def rounded(number: float) -> float:
    return significant(number, DIGITS)


def workings(graph: Graph, exact: Numbers) -> Iterator[Numbers]:
    """The gradients that each way of working arrives at, where `exact` has the true ones."""
    has_two_rules = any(node.op in _SLOPE_FROM_RESULT for node in graph.inner)
    for numbers in _forward_passes(graph):
        for from_results in (False, True) if has_two_rules else (False,):
            arrows = {node: _arrows(graph, node, numbers, from_results) for node in graph.inner}
            yield _backward(graph, arrows, keep=float)
            yield _backward(graph, arrows, keep=rounded)
    yield _backward(graph, {node: list(graph.arrows(node)) for node in graph.inner}, keep=rounded)
    yield _last_step(graph, exact)


def _forward_passes(graph: Graph) -> list[Numbers]:
    """Each once: where the numbers are short, they all come to the same."""
    shown = {node: rounded(number) for node, number in graph.numbers.items()}
    given = {leaf: graph.numbers[leaf] for leaf in graph.leaves}
    leaves = {leaf: shown[leaf] for leaf in graph.leaves}
    functions = {node: shown[node] for node in graph.inner if node.op not in _ARITHMETIC}
    named = {node: shown[node] for node in graph.inner if node.label}
    passes = [
        shown,  # every value is read off the picture
        _forward(graph, leaves, keep=rounded),  # each is worked out from the last, and rounded
        _forward(graph, given, keep=rounded),
        _forward(graph, leaves | functions | named, keep=float),  # a calculator does the rest
        _forward(graph, given | functions, keep=float),
    ]
    return [each for index, each in enumerate(passes) if each not in passes[:index]]


def _forward(graph: Graph, known: Numbers, keep: Callable[[float], float]) -> Numbers:
    numbers = dict(known)
    for node in graph.nodes:
        if node.op is not None and node not in known:
            numbers[node] = keep(result_at(node.op, inputs_of(node, numbers)))
    return numbers


def _arrows(
    graph: Graph, node: Value, numbers: Numbers, from_results: bool
) -> list[tuple[Value, float]]:
    inputs = inputs_of(node, numbers)
    if from_results and node.op in _SLOPE_FROM_RESULT:
        inputs = [_input_that_gives(node, numbers[node])]
    return [arrow for arrow in arrows_at(node, inputs) if not graph.cuts.block(node, arrow[0])]


def _input_that_gives(node: Value, result: float) -> float:
    """The operation's own rule gives p·(1 − p) there, so we need not write that rule again."""
    assert node.op is not None
    (guess,) = node.numbers
    for _ in range(_NEWTON_STEPS):
        ((_, slope),) = arrows_at(node, [guess])
        if slope:
            guess += (result - result_at(node.op, [guess])) / slope
    return guess


def _backward(graph: Graph, arrows: Arrows, keep: Callable[[float], float]) -> Numbers:
    gradient = dict.fromkeys(graph.nodes, 0.0)
    gradient[graph.root] = 1.0
    for node in graph.inner:
        above = keep(gradient[node])
        for source, local in arrows[node]:
            gradient[source] += keep(above * keep(local))
    return gradient


def _last_step(graph: Graph, exact: Numbers) -> Numbers:
    """One step of the chain rule, from the gradients and factors that a picture shows."""
    gradient = dict.fromkeys(graph.nodes, 0.0)
    gradient[graph.root] = 1.0
    for node in graph.inner:
        for source, local in graph.arrows(node):
            gradient[source] += rounded(exact[node]) * rounded(local)
    return gradient
