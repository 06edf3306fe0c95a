"""Scalar automatic differentiation: operations, values, and the chain rule run backwards.

Arithmetic on a `Value` gives a new `Value` that remembers its operation and its inputs, so a
calculation leaves a graph behind. `backward` walks that graph from the result to the leaves,
multiplying local derivatives along each path and adding where paths meet.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from math import isfinite
from numbers import Number
from typing import Any

import numpy as np

Function = Callable[..., Any]
OPS: dict[str, Op] = {}
_blank = object.__new__  # a Value without __init__, whose checks an inner node does not need


class NumericalError(ValueError):
    """A result or a derivative has no finite real value."""


class Unknown:
    """The data of a Value whose number comes later: see `neuron.batch.tracing`."""


class Op:
    """One operation, and all that the rest of the package knows about it.

    `forward` works on floats, and `array` on columns, with NumPy ufuncs alone. Each input has one
    of `derivatives`, written with operations from the table, so it runs on floats and on Values.
    `text` is how it prints. `binding` is how tightly that text holds together, then how tightly
    each input must to go without parentheses: 1 is a sum, 2 a product, 3 a power, 4 a name.
    """

    def __init__(
        self,
        name: str,
        forward: Function,
        array: Function,
        *derivatives: Function,
        text: str = "",
        binding: tuple[int, ...] = (4, 0, 0),
    ) -> None:
        self.name, self.forward, self.array, self.derivatives = name, forward, array, derivatives
        self.text = text or name + ("({0})" if len(derivatives) == 1 else "({0}, {1})")
        self.binding = binding
        OPS[name] = self

    def __call__(self, x: Any, y: Any = None, /) -> Any:
        """Apply the operation. Numbers give a float; a Value among them gives a new Value."""
        left, x = (x, x._data) if isinstance(x, Value) else (None, as_float(x))
        right = None
        if y is not None or len(self.derivatives) == 2:
            right, y = (y, y._data) if isinstance(y, Value) else (None, as_float(y))
        if isinstance(x, Unknown) or isinstance(y, Unknown):
            result = x if isinstance(x, Unknown) else y
        else:
            result = _or_nan(self.forward, x, y)
            if not (isfinite(result) and isfinite(x) and isfinite(y or 0.0)):
                fault = "is not from 0 to 1" if self is _probability else "has no finite real value"
                raise NumericalError(f"{self.describe(x, y)} {fault}")
        if left is None and right is None:
            return result
        node = _blank(Value)
        node._data, node.grad, node.label = result, 0.0, ""
        node.op, node._left, node._right, node._x, node._y = self, left, right, x, y
        return node

    def describe(self, x: float, y: float | None) -> str:
        return f"{self}({x!r})" if y is None else f"{self}({x!r}, {y!r})"

    def __repr__(self) -> str:
        return self.name

    def __reduce__(self) -> tuple[Function, tuple[str]]:
        return _op_named, (self.name,)  # a lambda cannot be pickled, but a name can


def _op_named(name: str) -> Op:
    return OPS[name]


def _or_nan(function: Function, x: float, y: float | None) -> Any:
    try:
        return function(x) if y is None else function(x, y)
    except (ArithmeticError, ValueError):
        return math.nan


def as_float(number: Any) -> float:
    """`number` as a float. Unlike `float()`, it refuses text."""
    if isinstance(number, float):
        return float(number)
    if isinstance(number, np.ndarray) and not number.ndim:
        number = number.item()
    is_number = isinstance(number, (int, Number, np.bool_, Unknown))
    if not is_number or isinstance(number, (complex, np.complexfloating)):
        raise TypeError(f"expected a real number, not the {type(number).__name__} {number!r:.60}")
    try:
        return float(number)
    except OverflowError:
        raise NumericalError("the number is too large for a float") from None


# fmt: off
# The table. Each record has a name, the function on floats and on columns, and the derivatives.
add: Op = Op("add", operator.add, np.add,
             lambda x, y: 1.0, lambda x, y: 1.0, text="{0} + {1}", binding=(1, 1, 1))
sub: Op = Op("sub", operator.sub, np.subtract,
             lambda x, y: 1.0, lambda x, y: -1.0, text="{0} − {1}", binding=(1, 1, 2))
mul: Op = Op("mul", operator.mul, np.multiply,
             lambda x, y: y, lambda x, y: x, text="{0}·{1}", binding=(2, 2, 2))
div: Op = Op("div", operator.truediv, np.divide,
             lambda x, y: 1 / y, lambda x, y: -(x / y / y), text="{0} / {1}", binding=(2, 2, 3))
# A plain exponent of 0 is set apart, since x⁰ is flat even at 0, where x⁻¹ has no value.
power: Op = Op("pow", math.pow, np.power,
               lambda x, n: n * x ** (n - 1) if not isinstance(n, (int, float)) or n else 0.0,
               lambda x, n: _times_log(power(x, n), x), text="{0}^{1}", binding=(3, 4, 3))
neg: Op = Op("neg", operator.neg, np.negative, lambda x: -1.0, text="−{0}", binding=(2, 2))
pos: Op = Op("pos", operator.pos, np.positive, lambda x: 1.0, text="{0}")
exp: Op = Op("exp", math.exp, np.exp, lambda x: exp(x))
log: Op = Op("log", math.log, np.log, lambda x: 1 / x)
sqrt: Op = Op("sqrt", math.sqrt, np.sqrt, lambda x: 1 / (2 * sqrt(x)))
sin: Op = Op("sin", math.sin, np.sin, lambda x: cos(x))
cos: Op = Op("cos", math.cos, np.cos, lambda x: -sin(x))
tanh: Op = Op("tanh", math.tanh, np.tanh, lambda x: _tanh_slope(x))
# Past 40, sigmoid is 1 and softplus is x to the last digit, so exp need never overflow.
sigmoid: Op = Op("sigmoid", lambda x: (e := math.exp(min(x, 40))) / (1 + e),
                 lambda x: (e := np.exp(np.minimum(x, 40))) / (1 + e), lambda x: _sigmoid_slope(x))
softplus: Op = Op("softplus", lambda x: max(math.log1p(math.exp(min(x, 40))), x),
                  lambda x: np.maximum(np.log1p(np.exp(np.minimum(x, 40))), x), sigmoid)
# At a kink, relu and abs have slope 0, and a tie splits evenly.
relu: Op = Op("relu", lambda x: max(0.0, x), lambda x: np.maximum(x, 0), lambda x: _step(x))
absolute: Op = Op("abs", abs, np.absolute, lambda x: _sign(x))
maximum: Op = Op("maximum", max, np.maximum,
                 lambda x, y: (1 + _sign(x - y)) / 2, lambda x, y: (1 + _sign(y - x)) / 2)
minimum: Op = Op("minimum", min, np.minimum,
                 lambda x, y: (1 + _sign(y - x)) / 2, lambda x, y: (1 + _sign(x - y)) / 2)

# Helpers of the rules above. The two slopes print in their textbook form but are not computed in
# it: far out, 1 − tanh(x)² would round to 0.
_step: Op = Op("step", lambda x: float(x > 0), lambda x: (x > 0) * 1.0, lambda x: 0.0)
_sign: Op = Op("sign", lambda x: float((x > 0) - (x < 0)), np.sign, lambda x: 0.0)
_times_log: Op = Op("times_log", lambda u, x: u * math.log(x) if u or x else 0.0,  # 0·log(0) is 0
                    lambda u, x: u * np.log(x + (u == 0) * (x == 0)),
                    lambda u, x: log(x), lambda u, x: u / x, text="{0}·log({1})", binding=(2, 2, 0))
_sigmoid_slope: Op = Op("sigmoid_slope", lambda x: (e := math.exp(-abs(x))) / (1 + e) ** 2,
                        lambda x: (e := np.exp(-abs(x))) / (1 + e) ** 2,
                        lambda x: -_sigmoid_slope(x) * tanh(x / 2),
                        text="sigmoid({0})·(1 − sigmoid({0}))", binding=(2, 0))
_tanh_slope: Op = Op("tanh_slope", lambda x: math.cosh(min(abs(x), 700)) ** -2,
                     lambda x: (1 / np.cosh(np.minimum(abs(x), 700))) ** 2,
                     lambda x: -2 * tanh(x) * _tanh_slope(x), text="1 − tanh({0})²", binding=(1, 0))
# This one passes a number from 0 to 1 through, and has no value for any other.
_probability: Op = Op("probability", lambda p: p + 0 * math.sqrt(p * (1 - p)),
                      lambda p: p + 0 * np.sqrt(p * (1 - p)), lambda p: 1.0, text="{0}")
# fmt: on


def _method(op: Op) -> Callable[[Value], Value]:
    return lambda self: op(self)


def _operator(op: Op, flipped: bool = False) -> Callable[[Value, Value | float], Value]:
    """`op(self, other)` as a method. Most nodes are made here, so it is spelled out for speed."""
    forward = op.forward

    def method(left: Any, right: Any) -> Any:
        x = left._data
        if type(right) is float or type(right) is int:
            y, right = right, None  # a plain number needs no node
        elif isinstance(right, Value):
            y = right._data
        elif getattr(right, "ndim", 0):
            return NotImplemented  # an array then applies the operation to each element
        else:
            y, right = as_float(right), None
        if flipped:
            left, right, x, y = right, left, y, x
        try:
            result = forward(x, y)
            if isfinite(result + x + y):
                node = _blank(Value)
                node._data = result
                node.grad = 0.0
                node.label = ""
                node.op = op
                node._left, node._right = left, right
                node._x, node._y = x, y
                return node
        except (ArithmeticError, ValueError, TypeError):
            pass
        return op(x if left is None else left, y if right is None else right)

    return method


def _comparison(compare: Function) -> Callable[[Value, object], bool]:
    return lambda self, other: compare(
        self._data, other._data if isinstance(other, Value) else other
    )


class Value:
    """A number that remembers how it was computed. `backward()` fills in `.grad`."""

    __slots__ = ("_data", "_left", "_right", "_x", "_y", "grad", "label", "op")
    op: Op | None  # None for a leaf
    _left: Value | None  # the inputs: None where one is a plain number, or absent
    _right: Value | None
    _x: Any  # the inputs' numbers when this node was computed
    _y: Any

    def __init__(self, data: float, label: str = "") -> None:
        self._data: Any = as_float(data)
        if not isfinite(self._data):
            raise NumericalError(f"a Value must be finite, not {data}")
        self.grad = 0.0
        self.label = label
        self.op = self._left = self._right = self._x = self._y = None

    @property
    def data(self) -> float:
        return self._data  # type: ignore[no-any-return]

    @data.setter
    def data(self, number: float) -> None:
        self._data = as_float(number)

    @property
    def inputs(self) -> tuple[Value | float, ...]:
        """What `op` was applied to, in order: Values and plain numbers."""
        if self.op is None:
            return ()
        left = float(self._x) if self._left is None else self._left
        if self._y is None:
            return (left,)
        return left, float(self._y) if self._right is None else self._right

    __add__, __radd__ = _operator(add), _operator(add, flipped=True)
    __sub__, __rsub__ = _operator(sub), _operator(sub, flipped=True)
    __mul__, __rmul__ = _operator(mul), _operator(mul, flipped=True)
    __truediv__, __rtruediv__ = _operator(div), _operator(div, flipped=True)
    __pow__, __rpow__ = _operator(power), _operator(power, flipped=True)
    __neg__, __pos__, __abs__ = _method(neg), _method(pos), _method(absolute)
    exp, log, sqrt = _method(exp), _method(log), _method(sqrt)
    sin, cos, tanh = _method(sin), _method(cos), _method(tanh)
    sigmoid, softplus, relu = _method(sigmoid), _method(softplus), _method(relu)

    # There is no __float__: with it, math.exp(v) would silently drop the gradient.
    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)
    __eq__, __ne__ = _comparison(operator.eq), _comparison(operator.ne)
    __hash__ = object.__hash__

    def __bool__(self) -> bool:
        return bool(self._data)

    def __format__(self, spec: str) -> str:
        return format(self._data, spec) if spec else repr(self)

    def __repr__(self) -> str:
        label = f", label={self.label!r}" if self.label else ""
        return f"Value(data={self._data!r}, grad={self.grad!r}{label})"

    def backward(self) -> None:
        """Add ∂self/∂leaf to each leaf's `.grad`, and set each inner node's to ∂self/∂node."""
        inner, leaves = walk(self)
        before = [leaf.grad for leaf in leaves]
        try:
            _sweep(self, inner, leaves)
        except BaseException:  # Ctrl-C too: no gradient is left half written
            for node, old in zip(leaves + inner, before + [0.0] * len(inner)):
                node.grad = old
            raise


def walk(root: Value) -> tuple[list[Any], list[Value]]:
    """A graph's inner nodes, each one after all the nodes that use it, and its leaves."""
    if root.op is None:
        return [], [root]
    inner: list[Value] = []
    leaves: list[Value] = []
    seen = set()
    path: list[Value] = []  # a list, not recursion, so depth is no limit
    node = root
    while True:
        each = node._right
        if each is None or each in seen:
            each = node._left
            if each is None or each in seen:  # both inputs are listed, so this node can be
                inner.append(node)
                if not path:
                    return inner[::-1], leaves[::-1]
                node = path.pop()
                continue
        seen.add(each)
        if each.op is None:
            leaves.append(each)
        else:
            path.append(node)
            node = each


def _sweep(root: Value, inner: list[Any], leaves: list[Value]) -> None:
    """The chain rule: each node passes its gradient, times a local derivative, to each input."""
    for node in inner:
        node.grad = 0.0
    root.grad += 1.0
    changed = False
    try:
        for node in inner:
            left, right = node._left, node._right
            x, y, rules = node._x, node._y, node.op.derivatives
            if left is not None:
                left.grad += node.grad * (rules[0](x) if y is None else rules[0](x, y))
                if left._data is not x:
                    changed = True
            if right is not None:
                right.grad += node.grad * rules[1](x, y)
                if right._data is not y:
                    changed = True
        for leaf in leaves:  # a NaN or an infinity anywhere flows down to a leaf
            if not isfinite(leaf.grad):
                raise OverflowError
    except (ArithmeticError, ValueError):
        raise _first_fault(inner) from None
    if changed:
        remembered(inner)  # an old pass is fine, but not a mix of two


def remembered(inner: list[Any]) -> dict[Value, float]:
    """The number that each input of `inner` held in the forward pass, whatever it holds now."""
    numbers: dict[Value, float] = {}
    for node in inner:
        for each, number in (node._left, node._x), (node._right, node._y):
            if each is not None and numbers.setdefault(each, number) != number:
                raise ValueError(
                    f"this graph used {each.label or 'a Value'} both as {numbers[each]} and as "
                    f"{number}: run the whole forward pass again after changing .data"
                )
    return numbers


def no_derivative(node: Any, position: int) -> NumericalError:
    where = node.op.describe(node._x, node._y)
    if node.op is power and position == 1:
        return NumericalError(
            f"{where} has no finite derivative: use a plain number as the exponent"
        )
    return NumericalError(f"{where} has no finite derivative")


def _first_fault(inner: list[Any]) -> NumericalError:
    """Go over a failed sweep again, slowly, to name where it failed."""
    for node in inner:
        if not isfinite(node.grad):
            return NumericalError(f"the gradient of {node.op.describe(node._x, node._y)} overflows")
        for position, each in enumerate(node.inputs):
            local = _or_nan(node.op.derivatives[position], node._x, node._y)
            if isinstance(each, Value) and not isfinite(node.grad * local):
                return no_derivative(node, position)
    return NumericalError("a leaf's .grad overflows, or was not finite before")
