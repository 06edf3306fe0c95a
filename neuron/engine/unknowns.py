"""Values with no number, on which a function shows what it does for every number."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from math import nan
from typing import NoReturn

from neuron.engine.conveniences import GUARD, NumberLike, number_of
from neuron.engine.core import Op, Value, walk


class TracingError(TypeError):
    """A function did something that would hold for one row only."""


def _refuse(*_: object) -> NoReturn:
    raise TracingError(
        "this function is traced once for all rows, so it cannot branch on a Value, look it "
        "up, read its .data or call grad: use maximum, minimum, abs or relu in place of `if`"
    )


class Unknown(Value):
    """Whatever is computed from one is unknown too."""

    __slots__ = ()
    _is_unknown = True
    data = property(_refuse, vars(NumberLike)["data"].fset)

    __float__ = __int__ = __mod__ = __floordiv__ = __floor__ = __ceil__ = _refuse

    def __init__(self, label: str = "") -> None:
        super().__init__(0.0, label)
        self._data = nan

    def follow(self, op: Op, inputs: Sequence[Value | float]) -> Unknown:
        """The result of `op` on `inputs`, of which this is one."""
        is_data = all(isinstance(each, (float, UnknownDatum)) for each in inputs)
        node = object.__new__(UnknownDatum if is_data else Unknown)
        node._data, node.grad, node.label = nan, 0.0, ""
        node.op, node.inputs, node.numbers = op, tuple(inputs), tuple(map(number_of, inputs))
        return node


class UnknownDatum(Unknown):
    """It stands for a plain number. As the key of a dict, it would silently match nothing."""

    __slots__ = ()

    def __hash__(self) -> int:
        if GUARD.get() is not None:
            _refuse(self)
        return id(self)


def unknowns(count: int) -> list[Value]:
    return [Unknown() for _ in range(count)]


@contextmanager
def hiding(leaves: Collection[Value]) -> Iterator[None]:
    """Refuse any use of a number that comes from `leaves`, in this thread alone.

    Nothing is written to them, so other threads go on using them as ever.
    """
    outer = GUARD.get()

    def guard(value: Value) -> None:
        hidden = set(leaves)
        if any(node in hidden or isinstance(node, Unknown) for node in walk(value)):
            _refuse(value)
        if outer is not None:
            outer(value)

    token = GUARD.set(guard)
    try:
        yield
    finally:
        GUARD.reset(token)
