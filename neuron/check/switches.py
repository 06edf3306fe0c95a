"""Where an operation changes course, as numbers that pass through 0 there.

An operation with a kink makes a comparison, such as `x > 300`. Run on a number that takes notes,
it tells us of x − 300. So no kink is listed here, and a user's own operation is read like ours.
"""

from __future__ import annotations

import contextlib
import operator
from collections.abc import Callable, Sequence
from typing import Any

from neuron.check.noise import has_kink
from neuron.engine import Value
from neuron.engine.core import add, div, mul, neg, power, sub
from neuron.engine.functions import cos, pos, sin
from neuron.engine.many import weighted_sum

_ALIKE_EVERYWHERE = add, sub, mul, neg, pos, weighted_sum, sin, cos


def can_switch(node: Value) -> bool:
    if node.op is None or node.op in _ALIKE_EVERYWHERE:
        return False
    last = node.inputs[-1]
    if node.op is div:
        return isinstance(last, Value)
    if node.op is power:
        return isinstance(last, Value) or last < 0 or last % 1 != 0
    return True


def switches(node: Value, inputs: Sequence[float]) -> list[float]:
    """What `node` compares at `inputs`, each as the difference of its two sides.

    A smooth function has one too, its input. Near 0 a sigmoid wakes up, and √(u²) has its kink.
    """
    assert node.op is not None
    if not has_kink(node.op):
        is_second = node.op is div or isinstance(node.inputs[0], float)
        return [inputs[-1] if is_second else inputs[0]]
    notes: list[float] = []
    watched = [_Watched(each, notes) for each in inputs]
    is_built_in = node.op.array is not None
    # A user's function may hide its choice in NumPy, while its derivative has an `if`.
    for function in [node.op.forward] if is_built_in else [node.op.forward, *node.op.derivatives]:
        with contextlib.suppress(Exception):  # it may refuse these numbers
            function(*watched)
    return notes or [inputs[0]]


def _comparison(compare: Callable[[float, float], bool]) -> Callable[[_Watched, Any], bool]:
    def method(self: _Watched, other: float) -> bool:
        self.notes.append(float(self) - float(other))
        return compare(float(self), float(other))

    return method


def _arithmetic(calculate: Callable[..., float]) -> Callable[..., Any]:
    def method(self: _Watched, *others: float) -> float:
        result = calculate(self, *others)
        return _Watched(result, self.notes) if isinstance(result, float) else result

    return method


class _Watched(float):
    """A float that notes each comparison with it, or with what is calculated from it."""

    notes: list[float]

    def __new__(cls, number: float, notes: list[float]) -> _Watched:
        watched = super().__new__(cls, number)
        watched.notes = notes
        return watched

    def __abs__(self) -> float:
        return -self if self < 0 else self

    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)
    __add__, __radd__ = _arithmetic(float.__add__), _arithmetic(float.__radd__)
    __sub__, __rsub__ = _arithmetic(float.__sub__), _arithmetic(float.__rsub__)
    __mul__, __rmul__ = _arithmetic(float.__mul__), _arithmetic(float.__rmul__)
    __truediv__, __rtruediv__ = _arithmetic(float.__truediv__), _arithmetic(float.__rtruediv__)
    __pow__, __rpow__ = _arithmetic(float.__pow__), _arithmetic(float.__rpow__)
    __neg__ = _arithmetic(float.__neg__)
