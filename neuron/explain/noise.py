"""A graph's numbers without rounding noise: 0.1 + 0.2 − 0.3 is 0, and so is its square.

A number is noise only beside the parts that cancelled to give it, so a small number that is
exact stays as it is.
"""

from __future__ import annotations

import math
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from neuron.engine.core import Op, Value, add, sub
from neuron.engine.faults import careful_shares
from neuron.engine.graph import Graph
from neuron.engine.many import dot_parts, weighted_sum

# As shares of the parts that cancel. Those of a gradient have been through many more roundings.
_NOISE_IN_A_VALUE, _NOISE_IN_A_GRADIENT = 2 * sys.float_info.epsilon, 1e-13
_UNCHANGED = 1e-9  # as a share of a number


class Clean:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._zeros: set[Value] = set()  # the nodes that hold only noise
        self._find_zeros()

    def value(self, node: Value) -> float:
        number = self._graph.numbers[node]
        return 0.0 if node in self._zeros or repr(number) == "-0.0" else number

    def _inputs(self, node: Value) -> tuple[float, ...]:
        if not self._zeros:
            return node.numbers
        pairs = zip(node.inputs, node.numbers)
        return tuple(self.value(e) if isinstance(e, Value) else number for e, number in pairs)

    def _find_zeros(self) -> None:
        graph = self._graph
        sizes: dict[object, float] = {}  # of all that has gone into a running total
        for node in reversed(graph.inner):
            assert node.op is not None
            number, inputs = graph.numbers[node], self._inputs(node)
            size = _size_of_parts(node, sizes)
            if size and graph.uses[node] == 1:
                sizes[node] = size
            if number and _is_noise(number, size, _NOISE_IN_A_VALUE):
                self._zeros.add(node)
            elif inputs != node.numbers:
                if _noise_matters(node, node.op, inputs):
                    self._zeros.clear()  # a 0 would no longer explain the engine's results
                    return
                if node.op.or_nan(inputs) == 0:
                    self._zeros.add(node)

    def _arrows(self, node: Value) -> Iterator[tuple[Value, float]]:
        assert node.op is not None
        for source, local in node.op.arrows(node.inputs, self._inputs(node)):
            if not self._graph.cuts.block(node, source):
                yield source, local

    @cached_property
    def shares(self) -> dict[Value, list[tuple[Value, float]]]:
        """The backward pass: for each node, its users and the share of gradient that each sends."""
        root = self._graph.root
        shares = defaultdict(list, {root: [(root, 1.0)]})
        for node in self._graph.inner:
            gradient = total(share for _, share in shares[node])
            for source, local in self._arrows(node):
                shares[source].append((node, gradient * local))
        if not math.isfinite(sum(share for each in shares.values() for _, share in each)):
            shares = defaultdict(list, {root: [(root, 1.0)]})
            for node, source, share in careful_shares(self._graph.nodes, self._graph.cuts):
                shares[source].append((node, share))
        return shares

    def gradient(self, node: Value) -> float:
        return total(share for _, share in self.shares[node])


def total(parts: Iterable[float]) -> float:
    """Their sum, added as the engine adds a gradient, or 0 if they cancel."""
    result = size = 0.0
    for part in parts:
        result += part
        size += abs(part)
    return 0.0 if _is_noise(result, size, _NOISE_IN_A_GRADIENT) else result


def _is_noise(number: float, size: float, share: float) -> bool:
    return math.isfinite(size) and abs(number) <= share * size


def _size_of_parts(node: Value, sizes: dict[object, float]) -> float:
    """How much `node` adds up, signs aside. It is 0 for an operation in which nothing cancels."""
    if node.op is weighted_sum:
        left, right, bias = dot_parts(node.numbers)
        return float(sum(abs(a * b) for a, b in zip(left, right)) + sum(map(abs, bias)))
    if node.op is add or node.op is sub:
        pairs = zip(node.inputs, node.numbers)
        return sum(abs(number) + sizes.get(each, 0.0) for each, number in pairs)
    return 0.0


def _noise_matters(node: Value, op: Op, clean: tuple[float, ...]) -> bool:
    """Whether noise among the inputs decides the result or a slope, as in 1 / u or relu(u)."""

    def results(numbers: tuple[float, ...]) -> list[float]:
        slopes = [local for _, local in op.arrows(node.inputs, numbers)]
        return [op.or_nan(numbers), *slopes]

    for before, after in zip(results(node.numbers), results(clean)):
        fades_away = after == 0 and not op.is_piecewise
        if not fades_away and not math.isclose(before, after, rel_tol=_UNCHANGED):
            return True
    return False
