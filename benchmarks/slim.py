"""A peer in the style of microgpt's engine: slots, and tuples of inputs and local derivatives."""

from typing import Any


class Slim:
    __slots__ = ("data", "grad", "inputs", "slopes")

    def __init__(self, data: float, inputs: tuple[Any, ...] = (), slopes: tuple[float, ...] = ()):
        self.data = data
        self.grad = 0.0
        self.inputs = inputs
        self.slopes = slopes

    def __add__(self, other: Any) -> "Slim":
        if not isinstance(other, Slim):
            other = Slim(other)
        return Slim(self.data + other.data, (self, other), (1.0, 1.0))

    __radd__ = __add__

    def __mul__(self, other: Any) -> "Slim":
        if not isinstance(other, Slim):
            other = Slim(other)
        return Slim(self.data * other.data, (self, other), (other.data, self.data))

    def relu(self) -> "Slim":
        return Slim(max(self.data, 0.0), (self,), (1.0 if self.data > 0 else 0.0,))

    def backward(self) -> None:
        order, seen = [], set()

        def visit(node: Slim) -> None:
            if node not in seen:
                seen.add(node)
                for source in node.inputs:
                    visit(source)
                order.append(node)

        visit(self)
        self.grad = 1.0
        for node in reversed(order):
            for source, slope in zip(node.inputs, node.slopes):
                source.grad += node.grad * slope
