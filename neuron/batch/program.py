"""One row's work as a graph over unknowns, and what can be told from that graph alone."""

from __future__ import annotations

import math
from collections.abc import Collection
from typing import NamedTuple

from neuron.engine.core import Op, Value, add, div, mul, neg, power, sub, walk
from neuron.engine.functions import pos
from neuron.engine.graph import fold, sources, values_among
from neuron.engine.many import dot_parts, weighted_sum
from neuron.engine.symbolic import differentiate

_NO_POLYNOMIAL = 1000  # as a degree: nobody asks about any but the lowest


class Program(NamedTuple):
    parameters: list[Value]
    columns: list[Value]
    outputs: list[Value | float]

    @property
    def nodes(self) -> list[Value]:
        return walk(*values_among(self.outputs))

    def with_slopes(self) -> Program:
        """The one output, followed by its derivative for each parameter."""
        (output,) = self.outputs
        result = output if isinstance(output, Value) else Value(output)
        slopes = differentiate(result, self.parameters, keep_zeros=True)
        return self._replace(outputs=[output, *slopes])

    def degrees(self, variables: Collection[Value]) -> dict[Value, int]:
        """Each node's degree as a polynomial in `variables`. It is 0 if it has none of them."""
        leaves = dict.fromkeys(self.parameters + self.columns, 0) | dict.fromkeys(variables, 1)
        return fold(self.nodes, leaves, _degree)

    def degree(self, variables: Collection[Value]) -> float:
        """The outputs' highest degree as polynomials in `variables`, or infinity."""
        degrees = self.degrees(variables)
        highest = max(degrees[each] if isinstance(each, Value) else 0 for each in self.outputs)
        return highest if highest < _NO_POLYNOMIAL else math.inf

    def unguarded_columns(self) -> list[int]:
        """The columns where a NaN or infinity could go unnoticed, as in tanh(x) or 1 / x."""
        spoils = set(values_among(self.outputs))
        for node in reversed(self.nodes):
            if node not in spoils:
                continue
            if node.op in (add, sub, mul, neg, weighted_sum):
                spoils.update(sources(node))
            elif (node.op is div or is_square(node)) and isinstance(node.inputs[0], Value):
                spoils.add(node.inputs[0])
        return [index for index, column in enumerate(self.columns) if column not in spoils]


def is_square(node: Value) -> bool:
    return node.op is power and not isinstance(node.inputs[1], Value) and node.inputs[1] == 2


def _degree(node: Value, op: Op, inputs: list[int | float]) -> int:
    degrees = [0 if isinstance(each, float) else each for each in inputs]
    if op in (add, sub, neg, pos) or not any(degrees) or (op is div and not degrees[1]):
        return max(degrees)
    if op in (mul, weighted_sum):
        left, right, bias = dot_parts(degrees)
        return int(max([a + b for a, b in zip(left, right)] + [*bias]))
    return 2 * degrees[0] if is_square(node) else _NO_POLYNOMIAL
