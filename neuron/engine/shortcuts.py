"""Quicker twins of the core's operators and of its `backward`, for the usual case.

They make the same nodes, visit them in the same order, and call the same rules, so they give the
same numbers. They only leave out calls and loops. Whatever is unusual, from a
NaN to a 0 that cuts a path, they hand to the core.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from math import isfinite, nan
from typing import Any

from neuron.engine.conveniences import GUARD, OPS
from neuron.engine.core import Op, Value, add, div, mul, power, sub
from neuron.engine.faults import remembered
from neuron.engine.reals import NumericalError
from neuron.engine.records import Function

_FAULTS = (ArithmeticError, ValueError, TypeError, AttributeError)
_blank = object.__new__  # a Value without __init__, whose checks an inner node does not need
_plain_backward = Value.backward


def install() -> None:
    for name, op in {"add": add, "sub": sub, "mul": mul, "truediv": div, "pow": power}.items():
        setattr(Value, f"__{name}__", _operator(op, reflected=False))
        setattr(Value, f"__r{name}__", _operator(op, reflected=True))
    methods = {name: name for name in OPS if hasattr(Value, name) and name != "log"}
    for method, name in (methods | {"__neg__": "neg", "__abs__": "abs", "_log": "log"}).items():
        setattr(Value, method, _function(OPS[name]))
    Value.backward = backward  # type: ignore[method-assign]


def _operator(op: Op, reflected: bool) -> Callable[[Value, Value | float], Value]:
    forward = op.forward

    def method(self: Value, other: Value | float) -> Value:
        try:
            if type(other) is Value:
                y = other._data
            elif type(other) is float:
                y = other
            elif type(other) is int or isinstance(other, float):
                y = other = float(other)
            elif getattr(other, "ndim", 0):
                return NotImplemented  # type: ignore[no-any-return]  # an array takes it from here
            else:
                y = nan  # which leaves it to the core
            node = _blank(Value)
            x = self._data
            if reflected:
                node._left, node._right = other, self
                x, y = y, x
            else:
                node._left, node._right = self, other
            node._data = result = forward(x, y)
            if isfinite(result + x + y):
                node.grad = 0.0
                node.label = ""
                node.op = op
                node._x, node._y = x, y
                return node
        except _FAULTS:
            pass
        return op(other, self) if reflected else op(self, other)

    return method


def _function(op: Op) -> Callable[[Value], Value]:
    forward = op.forward

    def method(self: Value) -> Value:
        x = self._data
        try:
            result = forward(x)
            if isfinite(result + x):
                node = _blank(Value)
                node._data = result
                node.grad = 0.0
                node.label = ""
                node.op = op
                node._left, node._right, node._x = (self,), None, (x,)
                return node
        except _FAULTS:
            pass
        return op(self)

    method.__name__ = op.name  # as a picture calls `activation=Value.tanh`
    return method


def quick_node(op: Op, inputs: tuple[Any, ...]) -> Value:
    """`op(*inputs)`, for a built-in operation whose result shows it if an input is not finite."""
    try:
        numbers = tuple([each if type(each) is float else each._data for each in inputs])
        result = op.forward(*numbers)
        has_values = type(inputs[0]) is Value or Value in map(type, inputs)
        if has_values and type(result) is float and isfinite(result):
            node = _blank(Value)
            node._data = result
            node.grad = 0.0
            node.label = ""
            node.op = op
            node._left, node._right, node._x = inputs, None, numbers
            return node
    except _FAULTS:
        pass
    return op(*inputs)


def backward(self: Value) -> None:
    """Add ∂self/∂leaf to each leaf's `.grad`, and set each inner node's to ∂self/∂node."""
    if (guard := GUARD.get()) is not None:
        guard(self)
    inner, before = _walk(self)
    try:
        if None in before.values():
            for leaf, old in before.items():
                leaf.grad = old or 0.0
        if not _sweep(self, inner, before):
            _undo(inner, before)
            remembered(inner)  # an old pass is fine, but not a mix of two
            _plain_backward(self)
            if not all(isfinite(leaf.grad) for leaf in before):
                raise NumericalError("a leaf's .grad overflows, or was not finite before")
    except BaseException:  # Ctrl-C too: no gradient is left half written
        _undo(inner, before)
        raise


def _undo(inner: list[Value], before: dict[Value, float]) -> None:
    for leaf, old in before.items():
        leaf.grad = old
    for node in inner:
        node.grad = 0.0


def _walk(root: Value) -> tuple[list[Any], dict[Value, float]]:
    """The inner nodes in the order of `walk`, with `.grad` zeroed, and each leaf's `.grad`."""
    if root.op is None:
        return [], {root: root.grad}
    seen = float(0)  # a zero of our own: a node that holds this very one has been seen
    inner: list[Value] = []
    leaves = {}
    stack: list[Any] = [root]
    while stack:
        node = stack.pop()
        if node is None:  # the inputs of the node below are all listed
            inner.append(stack.pop())
        elif node.grad is not seen:
            node.grad = seen
            stack.append(node)
            stack.append(None)
            for source in node._left if node._right is None else (node._left, node._right):
                if type(source) is float:
                    continue
                if source.op is None:
                    leaves[source] = source.grad
                elif source.grad is not seen:
                    stack.append(source)
    return inner, leaves


def _sweep(root: Value, inner: list[Value], leaves: Iterable[Value]) -> bool:
    """The chain rule, straight into `.grad`. Tell whether all was as usual."""
    total = 0.0
    try:
        root.grad += 1.0
        has_changed = _pass_back(inner)
        for leaf in leaves:
            total += leaf.grad
    except _FAULTS:
        return False
    if has_changed:
        remembered(inner)
    return type(total) is float and isfinite(total)


def _pass_back(inner: list[Any]) -> bool:
    """Tell whether some `.data` was set after it had been used."""
    has_changed = False
    for node in reversed(inner):
        gradient, rules = node.grad, node.op.derivatives
        left, right, x = node._left, node._right, node._x
        if right is not None:
            y = node._y
            if type(left) is not float:
                left.grad += gradient * rules[0](x, y)
                has_changed = has_changed or left._data is not x
            if type(right) is not float:
                right.grad += gradient * rules[1](x, y)
                has_changed = has_changed or right._data is not y
        elif node.op.arity == 1:
            (source,), (number,), (rule,) = left, x, rules
            source.grad += gradient * (rule.forward(number) if type(rule) is Op else rule(number))
            has_changed = has_changed or source._data is not number
        else:
            slopes = _each_rule(rules, x) if node.op.arity else rules[0](*x)
            for position, source in enumerate(left):
                if type(source) is not float:
                    source.grad += gradient * slopes[position]
                    if source._data is not x[position]:
                        has_changed = True
    return has_changed


def _each_rule(rules: Iterable[Function], numbers: tuple[float, ...]) -> list[float]:
    return [rule(*numbers) for rule in rules]
