"""What lets a Value pass for a number: its functions, its comparisons and how it prints."""

from __future__ import annotations

import operator
from collections.abc import Callable
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from neuron.engine.reals import as_float

if TYPE_CHECKING:
    from neuron.engine.core import Op, Value

# The built-in operations, by name. They are defined after Value, so its methods look them up.
OPS: dict[str, Op] = {}
# While this thread traces a function: the check that each use of a Value's number must pass.
GUARD: ContextVar[Callable[[Value], None] | None] = ContextVar("guard", default=None)


def method(name: str) -> Callable[[Any], Value]:
    """The operation `name` as a method."""
    return lambda self: OPS[name](self)


def _operator(name: str) -> Callable[[Any, Any], Any]:
    """An array on the other side applies the operation to each of its elements."""
    return lambda self, other: (
        NotImplemented if isinstance(other, np.ndarray) else OPS[name](self, other)
    )


def _reflected(name: str) -> Callable[[Any, float], Value]:
    """The method that Python calls for `2 * value`."""
    return lambda self, other: OPS[name](other, self)


def _comparison(compare: Callable[[Any, Any], bool]) -> Callable[[Any, object], bool]:
    def compared(self: NumberLike, other: object) -> bool:
        return compare(self.data, other.data if isinstance(other, NumberLike) else other)

    return compared


class Functions:
    """The built-in operations as methods. NumPy calls these too, as in `np.exp(value)`."""

    __slots__ = ()

    __radd__, __rsub__ = _reflected("add"), _reflected("sub")
    __rmul__, __rtruediv__ = _reflected("mul"), _reflected("div")
    __rpow__ = _reflected("pow")
    __pos__, __abs__ = method("pos"), method("abs")
    exp, log, sqrt = method("exp"), method("log"), method("sqrt")
    sin, cos, tan = method("sin"), method("cos"), method("tan")
    atan = arctan = method("atan")
    tanh, sigmoid = method("tanh"), method("sigmoid")
    relu, softplus = method("relu"), method("softplus")


class NumberLike(Functions):
    """It has no `__float__`: with one, `math.exp(value)` would silently drop the gradient."""

    # An operator's node holds its two inputs and their numbers bare, since two tuples for each
    # would double the time that a graph takes. Any other has its tuples in `_left` and `_x`.
    __slots__ = ("_data", "_left", "_right", "_x", "_y")
    _left: Any
    _right: Any
    _x: Any
    _y: Any
    _is_unknown = False  # see `unknowns.py`
    grad: float
    label: str
    op: Op | None

    @property
    def inputs(self) -> tuple[Value | float, ...]:
        inputs: tuple[Value | float, ...]
        inputs = self._left if self._right is None else (self._left, self._right)
        return inputs

    @inputs.setter
    def inputs(self, inputs: tuple[Value | float, ...]) -> None:
        self._left, self._right = inputs, None

    @property
    def numbers(self) -> tuple[float, ...]:
        numbers: tuple[float, ...] = self._x if self._right is None else (self._x, self._y)
        return numbers

    @numbers.setter
    def numbers(self, numbers: tuple[float, ...]) -> None:
        self._x = numbers

    @property
    def data(self) -> float:
        if (guard := GUARD.get()) is not None:
            guard(cast("Value", self))
        return self._data

    @data.setter
    def data(self, number: float) -> None:
        self._data = as_float(number)

    _log = Functions.log

    def log(self) -> Value:
        """The natural logarithm."""
        if self.op is OPS["softmax"]:  # it may have rounded to 0, but its logarithm is known
            return cast("Value", self.inputs[0])
        return self._log()

    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)
    __eq__, __ne__ = _comparison(operator.eq), _comparison(operator.ne)
    __hash__ = object.__hash__

    def __bool__(self) -> bool:
        return bool(self.data)

    def __round__(self, digits: int | None = None) -> float:
        """A plain number: rounding has a slope of 0, so no gradient is lost."""
        return round(self.data, digits)

    def __format__(self, spec: str) -> str:
        return format(self.data, spec) if spec else repr(self)

    def __repr__(self) -> str:
        label = f", label={self.label!r}" if self.label else ""
        return f"Value(data={self._data!r}, grad={self.grad!r}{label})"


class Datum(Functions, float):  # type: ignore[misc]
    """A plain number that has a Value's methods, for a model that writes `x[0].sin()`."""

    __add__: Any = _operator("add")
    __sub__: Any = _operator("sub")
    __mul__: Any = _operator("mul")
    __truediv__: Any = _operator("div")
    __pow__: Any = _operator("pow")
    __neg__: Any = method("neg")

    @property
    def data(self) -> float:
        return float(self)

    def __array_ufunc__(self, ufunc: object, kind: str, *inputs: object, **more: object) -> object:
        """Keep the methods on the result of `np.sin(x)`."""
        plain = [float(each) if isinstance(each, Datum) else each for each in inputs]
        result = getattr(ufunc, kind)(*plain, **more)
        return Datum(result) if isinstance(result, float) else result


def number_of(operand: Value | float) -> float:
    return operand._data if isinstance(operand, NumberLike) else operand


def times_log(factor: Value | float, base: Value | float) -> Value:
    """factor·log(base), and 0 where both are 0."""
    return OPS["times_log"](factor, base)
