"""What lets a Value pass for a number, and a number for a Value: methods, comparisons, printing."""

from __future__ import annotations

import operator
from collections.abc import Callable
from contextvars import ContextVar
from itertools import count
from threading import Lock
from typing import Any, TypeVar

from neuron.engine.reals import as_float
from neuron.engine.records import OPS, Function, Operand, Operands, Record

AnyValue = TypeVar("AnyValue")

SERIALS = count()
LAST_EDIT = [0]  # the serial at which some `.data` was last set
ONE_WRITER = Lock()
# While this thread traces a function: the check that each use of a Value's number must pass.
GUARD: ContextVar[Function | None] = ContextVar("guard", default=None)


def _method(name: str) -> Callable[[AnyValue], AnyValue]:
    def method(self: AnyValue) -> AnyValue:
        return OPS[name](self)  # type: ignore[no-any-return]

    method.__name__ = name  # which is what a picture calls `activation=Value.tanh`
    return method


def _reflected(name: str) -> Callable[[AnyValue, float], AnyValue]:
    """The method that Python calls for `2 * value`."""
    return lambda b, a: OPS[name](a, b) if type(b) is Datum else OPS[name].between(a, b)


def _comparison(compare: Function) -> Callable[[Any, object], bool]:
    return lambda self, other: compare(
        self.data, other.data if isinstance(other, NumberLike) else other
    )


class Functions:
    """The built-in operations as methods."""

    __slots__ = ()

    __radd__, __rsub__ = _reflected("add"), _reflected("sub")
    __rmul__, __rtruediv__, __rpow__ = _reflected("mul"), _reflected("div"), _reflected("pow")
    # NumPy calls these too, as in `np.exp(value)`.
    __pos__, __abs__ = _method("pos"), _method("abs")
    exp, log, sqrt = _method("exp"), _method("log"), _method("sqrt")
    sin, cos, tan = _method("sin"), _method("cos"), _method("tan")
    atan = arctan = _method("atan")
    tanh, sigmoid = _method("tanh"), _method("sigmoid")
    relu, softplus = _method("relu"), _method("softplus")


class NumberLike(Functions):
    """It has no `__float__`: with one, `math.exp(value)` would silently drop the gradient."""

    __slots__ = ("__weakref__", "_number", "grad", "inputs", "label", "numbers", "op", "serial")
    grad: float
    label: str
    op: Record | None
    inputs: tuple[Any, ...]
    numbers: tuple[float, ...]
    follow: Function | None = None  # see `tracing.Unknown`

    @property
    def data(self) -> float:
        if (guard := GUARD.get()) is not None:
            guard(self)
        return float(self._number)

    @data.setter
    def data(self, number: float) -> None:
        self._number = as_float(number)
        LAST_EDIT[0] = next(SERIALS)

    def __setstate__(self, state: tuple[object, dict[str, object]]) -> None:
        """A copy takes its place in this program's order, after the copies of its inputs."""
        for name, thing in state[1].items():
            setattr(self, name, thing)
        if state[0]:
            self.__dict__ = state[0]  # type: ignore[assignment, misc]  # of a user's subclass
        self.serial = next(SERIALS)
        LAST_EDIT[0] = next(SERIALS)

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
        return f"Value(data={self._number!r}, grad={self.grad!r}{label})"


def _operator(name: str) -> Function:
    """An array on the other side takes over."""
    return lambda a, b: NotImplemented if getattr(b, "ndim", 0) else OPS[name](a, b)


class Datum(Functions, float):  # type: ignore[misc]
    """A plain number that has a Value's methods, for a model that writes `x[0].sin()`."""

    __add__, __sub__, __mul__ = _operator("add"), _operator("sub"), _operator("mul")
    __truediv__, __pow__, __neg__ = _operator("div"), _operator("pow"), _method("neg")
    data = property(float)

    def __init__(self, number: float) -> None:
        self._number = float(number)

    def __float__(self) -> float:
        """The very number that it was made from, by which a picture knows it for data."""
        return self._number

    def __array_ufunc__(self, ufunc: object, kind: str, *inputs: object, **more: object) -> object:
        """Keep the methods on the result of `np.sin(x)`."""
        plain = [float(each) if isinstance(each, Datum) else each for each in inputs]
        result = getattr(ufunc, kind)(*plain, **more)
        return Datum(result) if isinstance(result, float) else result


def with_other_kinds(op: Record, given: Operands) -> Operand:
    """`op(*given)`, where some input is not just a Value or a float."""
    given = [getattr(each, "only", each) for each in given]  # a model's one feature, for its list
    inputs = tuple([each if isinstance(each, NumberLike) else as_float(each) for each in given])
    values = [each for each in inputs if isinstance(each, NumberLike)]
    for each in values:
        if each.follow:  # it is being traced, and has no number
            return each.follow(op, inputs)
    numbers = tuple([each._number if isinstance(each, NumberLike) else each for each in inputs])
    result = op.evaluate(numbers)
    if values:
        return op.node(
            result, tuple([e if isinstance(e, NumberLike) else float(e) for e in inputs]), numbers
        )
    return Datum(result) if Datum in map(type, given) else result


def times_log(factor: object, base: object) -> object:
    """factor·log(base), and 0 where both are 0."""
    return OPS["times_log"](factor, base)
