"""Backpropagation, from top to bottom.

Arithmetic on a `Value` gives a new `Value` that remembers how it was made, so a calculation
leaves a graph behind. `backward` walks that graph from the result to the leaves, multiplying
derivatives along each path and adding where paths meet.

The imports handle bad input and edge cases, and can wait for a second reading. So can
`shortcuts.py`, which does the usual cases of this file in fewer steps, by these same rules.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from neuron.engine.conveniences import NumberLike, number_of, times_log
from neuron.engine.faults import all_finite
from neuron.engine.reals import finite
from neuron.engine.records import Function, Record, checked, or_nan
from neuron.engine.zeros import Cuts


class Value(NumberLike):  # which adds 2 * value, value.exp(), comparisons and printing
    """A number that remembers how it was computed. `backward()` fills in `.grad`."""

    __slots__ = ("grad", "label", "op")  # NumberLike has the other three

    def __init__(self, data: float, label: str = "") -> None:
        self.data = finite(data)
        self.label = label
        self.grad = 0.0  # how fast the final result changes with this number
        self.op: Op | None = None  # the operation that made it; a leaf has none
        self.inputs = ()  # what `op` was applied to: Values and plain numbers
        self.numbers = ()  # the inputs' numbers at that time

    def __add__(self, other: Value | float) -> Value:
        return add(self, other)

    def __sub__(self, other: Value | float) -> Value:
        return sub(self, other)

    def __mul__(self, other: Value | float) -> Value:
        return mul(self, other)

    def __truediv__(self, other: Value | float) -> Value:
        return div(self, other)

    def __pow__(self, other: Value | float) -> Value:
        return power(self, other)

    def __neg__(self) -> Value:
        return neg(self)

    def backward(self) -> None:
        """Add ∂self/∂leaf to each leaf's `.grad`, and set each inner node's to ∂self/∂node."""
        for node, gradient in all_finite(gradients(self)).items():
            if node.op is None:
                node.grad = (node.grad or 0.0) + gradient  # None counts as 0, as in PyTorch
            else:
                node.grad = gradient


class Op(Record):
    """An operation: its function, one derivative for each input, and how it prints."""

    def __init__(self, name: str, forward: Function, *derivatives: Function, text: str = ""):
        self.name = name
        self.forward = forward
        self.derivatives = derivatives
        self.arity = len(derivatives)
        self.text = self._checked_text(text)

    @checked  # which refuses bad numbers, and gives a float if no input is a Value
    def __call__(self, *inputs: Value | float) -> Value:
        """The forward pass: compute the result, and have it remember where it came from."""
        numbers = tuple(map(number_of, inputs))
        result = Value(self.forward(*numbers))
        result.op = self
        result.inputs = inputs
        result.numbers = numbers
        return result

    def arrows(
        self, inputs: Sequence[object], numbers: Sequence[object]
    ) -> Iterator[tuple[Value, float]]:
        """Each input that is a Value, with its local derivative ∂result/∂input at `numbers`."""
        for source, derivative in zip(inputs, self.derivatives):
            if isinstance(source, Value):
                yield source, or_nan(derivative, numbers)


# fmt: off
#         name   function            ∂/∂x                 ∂/∂y
add = Op("add", lambda x, y: x + y, lambda x, y: 1.0,    lambda x, y: 1.0,        text="{0} + {1}")
sub = Op("sub", lambda x, y: x - y, lambda x, y: 1.0,    lambda x, y: -1.0,       text="{0} − {1}")
mul = Op("mul", lambda x, y: x * y, lambda x, y: y,      lambda x, y: x,          text="{0}·{1}")
div = Op("div", lambda x, y: x / y, lambda x, y: 1 / y,  lambda x, y: -x / y / y, text="{0} / {1}")
neg = Op("neg", lambda x: -x,       lambda x: -1.0,                               text="−{0}")
# fmt: on
power = Op(
    "pow",
    math.pow,
    lambda x, y: y * x ** (y - 1),
    lambda x, y: times_log(x**y, x),  # xʸ·log(x)
    text="{0}^{1}",
)


def walk(result: Value) -> list[Value]:
    """Every node of a graph, once, and each after all of its inputs."""
    order = []
    seen = set()
    stack = [(result, False)]  # a list, not recursion, so depth is no limit
    while stack:
        node, inputs_are_listed = stack.pop()
        if inputs_are_listed:
            order.append(node)
        elif node not in seen:
            seen.add(node)
            stack.append((node, True))  # come back to it after its inputs
            for source in node.inputs:
                if isinstance(source, Value):
                    stack.append((source, False))
    return order


def gradients(result: Value) -> dict[Value, float]:
    """The backward pass: ∂result/∂node for every node of a graph."""
    nodes = walk(result)
    cuts = Cuts(nodes)  # nothing flows back through "times 0", not even an infinite slope
    gradient = dict.fromkeys(nodes, 0.0)
    gradient[result] = 1.0
    for node in reversed(nodes):  # all that use a node come first, so its gradient is whole
        if node.op is None:
            continue
        for source, local in node.op.arrows(node.inputs, node.numbers):
            if not cuts.block(node, source):
                gradient[source] += gradient[node] * local  # the chain rule
    return gradient
