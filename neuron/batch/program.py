"""One row's work, traced as a graph over unknowns, and what can be told from that graph alone."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Sequence
from contextvars import Context
from threading import RLock
from typing import NamedTuple

from neuron.engine.core import Op, Value, add, div, mul, neg, power, sub, walk
from neuron.engine.functions import pos
from neuron.engine.graph import fold, sources, values_among
from neuron.engine.many import dot_parts, weighted_sum
from neuron.engine.symbolic import differentiate
from neuron.engine.tracing import Tape, TracingError, UnknownDatum, hiding, record

OnRow = Callable[[list[Value]], Sequence[Value | float]]

# A model may keep its hidden values as attributes, which two traces at once would mix up.
ONE_AT_A_TIME = RLock()
# A small function is cheap to trace again, so it gets more chances to show that it is random.
_MOST_RETRACES, _RETRACE_BUDGET = 30, 800
_NO_POLYNOMIAL = 1000  # as a degree: nobody asks about any but the lowest


def trace(function: OnRow, parameters: Sequence[Value], n_columns: int) -> Tape:
    """The tape of `function(row)`. Its inputs are the parameters, and then the row.

    The function may add columns to the row.
    """
    row: list[Value] = [UnknownDatum() for _ in range(n_columns)]
    with ONE_AT_A_TIME, hiding(parameters):
        outputs = function(row)
    # An empty context, since this may be inside another trace, which would refuse to be read.
    return Context().run(record, outputs, [*parameters, *row])


def require_repeatable(
    tape: Tape, function: OnRow, parameters: Sequence[Value], n_columns: int
) -> None:
    """Trace `function` again, to see that it gives `tape` each time."""
    size = 1 + sum(len(step[1]) for step in tape.steps if not isinstance(step, float))
    for _ in range(1 + min(_MOST_RETRACES, _RETRACE_BUDGET // size)):
        if trace(function, parameters, n_columns) != tape:
            raise TracingError(
                "the function gave two different graphs for one row, so it cannot stand for all "
                "rows: make layers and each Op once, outside it, and pass noise as a data column"
            )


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
