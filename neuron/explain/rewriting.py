"""A graph as a reader should see it, without what is there only for the computer's sake.

The user's graph is left alone. A node that changes is copied, and so is all that depends on it.
"""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Sequence
from functools import cache

from neuron.engine.core import Op, Value, add, sub
from neuron.engine.functions import complement, from_log_probability
from neuron.engine.graph import Graph
from neuron.engine.many import Operand, Variadic, dot_parts, softmax, weighted_sum
from neuron.engine.reals import NumericalError
from neuron.formula.names import subscripted

Copies = dict[Value, Value]
_ROUNDING = 2 * sys.float_info.epsilon  # as a share of the terms of a sum


def rewritten(graph: Graph, change: Callable[[Value], Value]) -> tuple[Graph, Copies]:
    """The graph with `change` applied to each operation, and what took the place of each node."""
    copies, news = Copies(), dict[Value, float]()  # the latter has the copies' numbers
    for node in reversed(graph.inner):
        copy = node
        if node.op and not copies.keys().isdisjoint(node.inputs):
            pairs = zip(node.inputs, node.numbers)
            numbers = [news.get(each, number) for each, number in pairs]  # type: ignore[arg-type]
            number = graph.numbers[node]
            if numbers == [*node.numbers]:
                numbers = [*node.numbers]  # of which a probability is more exact than a float
            elif node.op.is_piecewise and 0 in numbers:
                raise NumericalError("rounding decides on which side of a kink it is")
            else:
                number = node.op.evaluate(numbers)
            inputs = [copies.get(each, each) for each in node.inputs]  # type: ignore[arg-type]
            copy = _in_place_of(node, number, node.op, inputs, numbers)
        if (copy := change(copy)) is not node:
            copies[node], news[node] = copy, graph.numbers.get(copy, copy.data)
    if not copies:
        return graph, copies
    changed = Graph(copies[graph.root])
    changed.numbers[changed.root] = news[graph.root]
    return changed, copies


def _in_place_of(
    node: Value, number: float, op: Op, inputs: Sequence[Operand], numbers: Sequence[float]
) -> Value:
    copy = op.node(number, tuple(inputs), tuple(numbers))
    copy.label, copy.serial = node.label, node.serial
    return copy


def without_noise(node: Value) -> Value:
    """A sum that cancels is 0, as 0.1 + 0.2 − 0.3 is."""
    if node.op is weighted_sum:
        left, right, bias = dot_parts(node.numbers)
        terms = [*map(math.prod, zip(left, right)), *bias]
    elif node.op is add or node.op is sub:
        terms = [*node.numbers]
    else:
        return node
    if not 0 < abs(node.data) <= _ROUNDING * sum(map(abs, terms)) < math.inf:
        return node
    return _in_place_of(node, 0.0, node.op, node.inputs, node.numbers)


def as_written(node: Value) -> Value:
    """A softmax is one step, and the 0 + with which Python's `sum` begins is none."""
    first, last = node.inputs[0], node.inputs[-1]
    if node.op is add and isinstance(first, float) and first == 0 and not node.label:
        assert isinstance(last, Value)
        return last
    if node.op is from_log_probability and isinstance(first, Value) and first.op is sub:
        own, total = first.inputs
        shifted = getattr(total, "inputs", ())
        for position, each in enumerate(shifted):
            if each is own:
                logits, numbers = zip(*[(each.inputs[0], each.numbers[0]) for each in shifted])
                return _in_place_of(node, node.data, softmax_at(position), logits, numbers)
    return node


class _Softmax(Variadic):
    """One of the probabilities, as a function of all the logits."""

    def __init__(self, position: int) -> None:
        super().__init__("softmax", lambda *logits: softmax(logits)[position].data, self._slopes)
        self._position = position

    def template(self, count: int) -> str:
        return subscripted(super().template(count), self._position + 1)

    def _slopes(self, *logits: Operand) -> list[Operand]:
        if Value in map(type, logits):
            shares: list[Operand] = [softmax_at(at)(*logits) for at in range(len(logits))]
        else:
            shares = [each.op.forward(*each.numbers) for each in softmax(logits) if each.op]
        own = shares[self._position]
        return [own * complement(own) if each is own else -own * each for each in shares]


softmax_at = cache(_Softmax)
