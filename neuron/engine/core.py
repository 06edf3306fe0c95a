"""Backpropagation, from top to bottom.

Arithmetic on a `Value` gives a new `Value` that remembers how it was made, so a calculation
leaves a graph behind. `backward` walks that graph from the result to the leaves, multiplying
derivatives along each path and adding where paths meet. The imports can wait for a second reading.
"""

from __future__ import annotations

from collections.abc import Iterator
from math import isfinite, nan, pow
from operator import attrgetter
from typing import cast

from neuron.engine.conveniences import ONE_WRITER, SERIALS, NumberLike, times_log, with_other_kinds
from neuron.engine.faults import mended
from neuron.engine.reals import finite, plain
from neuron.engine.records import Function, Operand, Operands, Record


class Value(NumberLike):  # which adds 2 * value, value.exp(), comparisons and printing
    """A number that remembers how it was computed. `backward()` fills in `.grad`."""

    __slots__ = ()

    def __init__(self, data: float, label: str = "") -> None:
        self._number = finite(data)  # users read and set it as .data
        self.label = label
        self.grad = 0.0  # how fast the final result changes with this number
        self.op: Op | None = None  # the operation that made it; a leaf has none
        self.inputs: tuple[Value | float, ...] = ()  # what `op` was applied to
        self.numbers: tuple[float, ...] = ()  # the inputs' numbers at that time
        self.serial = next(SERIALS)  # a later Value gets a higher one

    def __add__(self, other: Value | float) -> Value:
        return add.between(self, other)

    def __sub__(self, other: Value | float) -> Value:
        return sub.between(self, other)

    def __mul__(self, other: Value | float) -> Value:
        return mul.between(self, other)

    def __truediv__(self, other: Value | float) -> Value:
        return div.between(self, other)

    def __pow__(self, other: Value | float) -> Value:
        return power.between(self, other)

    def __neg__(self) -> Value:
        return neg(self)

    def backward(self) -> None:
        """Add ∂self/∂leaf to each leaf's `.grad`, and set each inner node's to ∂self/∂node."""
        gradient = mended(gradients(self))  # `mended` steps in only if a gradient is not finite
        with ONE_WRITER:  # threads take turns
            for node, slope in gradient.items():
                node.grad = slope if node.op else (node.grad or 0.0) + slope


class Op(Record):
    """An operation: its function, one derivative for each input, and how it prints."""

    def __init__(self, name: str, forward: Function, *derivatives: Function, text: str = ""):
        self.name, self.forward, self.derivatives = name, forward, derivatives
        self.arity, self.text = len(derivatives), self._checked_text(text)

    def __call__(self, *inputs: Operand) -> Value:
        """The forward pass. Given only plain numbers, it gives a plain number."""
        numbers, has_values = [], False
        for each in inputs:
            if type(each) is Value:
                each, has_values = each._number, True
            elif type(each) is not float:
                return cast(Value, with_other_kinds(self, inputs))  # such as an int, or text
            numbers.append(each)
        result = self.evaluate(numbers)  # `forward`, or an error if that is not finite
        return self.node(result, inputs, tuple(numbers)) if has_values else cast(Value, result)

    def between(self, a: Operand, b: Operand) -> Value:
        """The forward pass of an operator, which has a Value on one side or on both."""
        try:
            x = a._number if isinstance(a, Value) else (a := plain(a))
            y = b._number if isinstance(b, Value) else (b := plain(b))
            result = self.forward(x, y)
        except (ArithmeticError, TypeError, ValueError):  # an array takes over, or it is a fault
            return NotImplemented if getattr(b, "ndim", 0) else self(a, b)
        return self.node(result, (a, b), (x, y)) if isfinite(result + x + y) else self(a, b)

    def node(self, data: float, inputs: tuple[Operand, ...], numbers: tuple[float, ...]) -> Value:
        """A result that remembers where it came from."""
        node = object.__new__(Value)
        node._number, node.label, node.grad, node.serial = data, "", 0.0, next(SERIALS)
        node.op, node.inputs, node.numbers = self, inputs, numbers
        return node

    def arrows(self, inputs: Operands, numbers: Operands) -> Iterator[tuple[Value, float]]:
        """Each input that is a Value, with its local derivative ∂result/∂input at `numbers`."""
        for position, source in enumerate(inputs):
            if isinstance(source, Value):
                try:
                    local = self.derivatives[position](*numbers)
                except (ArithmeticError, ValueError):
                    local = nan  # there is none here
                yield source, local if type(local) is float else self.as_slope(local, numbers)


# fmt: off
#         name   function            ∂/∂x                 ∂/∂y
add = Op("add", lambda x, y: x + y, lambda x, y: 1.0,    lambda x, y: 1.0,        text="{0} + {1}")
sub = Op("sub", lambda x, y: x - y, lambda x, y: 1.0,    lambda x, y: -1.0,       text="{0} − {1}")
mul = Op("mul", lambda x, y: x * y, lambda x, y: y,      lambda x, y: x,          text="{0}·{1}")
div = Op("div", lambda x, y: x / y, lambda x, y: 1 / y,  lambda x, y: -x / y / y, text="{0} / {1}")
neg = Op("neg", lambda x: -x,       lambda x: -1.0,                               text="−{0}")
# fmt: on
power = Op(
    "pow", pow, lambda x, y: y * x ** (y - 1), lambda x, y: times_log(x**y, x), text="{0}^{1}"
)


def walk(*results: Value) -> list[Value]:
    """Every node of a graph, once, and each after all of its inputs."""
    seen = set(results)
    nodes = list(seen)
    for node in nodes:  # the list grows as we go, so there is no recursion to limit the depth
        for source in node.inputs:
            if source not in seen and isinstance(source, Value):
                seen.add(source)
                nodes.append(source)
    return sorted(nodes, key=attrgetter("serial"))  # a node is always made after its inputs


def gradients(result: Value) -> dict[Value, float]:
    """The backward pass: ∂result/∂node for every node of a graph."""
    nodes = walk(result)
    gradient = dict.fromkeys(nodes, 0.0)
    gradient[result] = 1.0
    for node in reversed(nodes):  # all that use a node come first, so its gradient is whole
        if node.op:
            for source, local in node.op.arrows(node.inputs, node.numbers):
                gradient[source] += gradient[node] * local  # the chain rule
    return gradient
