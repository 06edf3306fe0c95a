"""Recording what a function does, without giving it numbers, as a tape that can be run again."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from math import nan
from typing import Any, NamedTuple, NoReturn

from neuron.engine.conveniences import GUARD, SERIALS
from neuron.engine.core import Op, Value, walk
from neuron.engine.faults import direct_form
from neuron.engine.reals import finite
from neuron.engine.records import Function

# A plain number, or an operation and the places of its inputs. The tape's own inputs have the
# first places, and each step's result has the next.
Instruction = float | tuple[Op, tuple[int, ...]]


class TracingError(TypeError):
    """A function did something that would hold for one row only."""


def _refuse(*_: object) -> NoReturn:
    raise TracingError(
        "this function is traced once for all rows, so it cannot branch on a Value, look it "
        "up, read its .data or call grad: use maximum, minimum, abs or relu in place of `if`"
    )


class Unknown(Value):
    """A Value with no number. Whatever is computed from one is unknown too."""

    __slots__ = ()
    data = property(_refuse, _refuse)
    __float__ = __int__ = __mod__ = __floordiv__ = __floor__ = __ceil__ = _refuse

    def __init__(self, op: Op | None = None, inputs: Sequence[Value | float] = ()) -> None:
        self._number, self.grad, self.label, self.serial = nan, 0.0, "", next(SERIALS)
        self.op, self.inputs = op, tuple(inputs)
        self.numbers = tuple([each._number if isinstance(each, Value) else each for each in inputs])

    @staticmethod
    def follow(op: Op, inputs: Sequence[Value | float]) -> Unknown:
        """The result of `op` on `inputs`, of which one at least is unknown."""
        is_data = all(isinstance(each, (float, UnknownDatum)) for each in inputs)
        return (UnknownDatum if is_data else Unknown)(op, inputs)


class UnknownDatum(Unknown):
    """It stands for a plain number. As the key of a dict, it would silently match nothing."""

    __slots__ = ()

    def __hash__(self) -> int:
        return _refuse() if GUARD.get() else id(self)


def unknowns(count: int) -> list[Value]:
    return [Unknown() for _ in range(count)]


@contextmanager
def hiding(leaves: Collection[Value]) -> Iterator[None]:
    """Refuse any use of a number that comes from `leaves`, in this thread alone.

    Nothing is written to them, so other threads go on using them as ever.
    """
    outer = GUARD.get()

    def guard(value: Value) -> None:
        if not set(leaves).isdisjoint(walk(value)):
            _refuse()
        if outer is not None:
            outer(value)

    token = GUARD.set(guard)
    try:
        yield
    finally:
        GUARD.reset(token)


class Tape(NamedTuple):
    """Repeated work is shared, and equal graphs give equal tapes."""

    steps: tuple[Instruction, ...]
    outputs: tuple[int, ...]
    n_inputs: int

    def run(
        self, inputs: Sequence[object], form: Callable[[Op], Function] | None = None
    ) -> list[Any]:
        """Do the steps, by the operations themselves or by a `form` of each."""
        results: list[Any] = list(inputs)
        for step in self.steps:
            if isinstance(step, float):
                results.append(step)
            else:
                op, places = step
                function = form(op) if form else op
                results.append(function(*[results[place] for place in places]))
        return [results[place] for place in self.outputs]


def record(outputs: Sequence[Value | float], inputs: Sequence[Value]) -> Tape:
    """How `outputs` come from `inputs`. Whatever comes from none of those is a plain number."""
    steps: dict[Instruction, int] = {}
    places = {each: place for place, each in enumerate(inputs)}

    def place_of(each: Value | float) -> int:
        if isinstance(each, Value):
            if each in places:
                return places[each]
            if isinstance(each, Unknown):
                raise TracingError("a Value from an earlier trace was kept and used again")
            each = each._number
        return steps.setdefault(float(finite(each)), len(inputs) + len(steps))

    for node in walk(*[each for each in outputs if isinstance(each, Value)]):
        if any(isinstance(each, Value) and each in places for each in node.inputs):
            _require_current(node)
            op, operands, _ = direct_form(node)
            step = op, tuple(map(place_of, operands))
            places.setdefault(node, steps.setdefault(step, len(inputs) + len(steps)))
    ends = tuple(map(place_of, outputs))
    return Tape(tuple(steps), ends, len(inputs))


def _require_current(node: Value) -> None:
    """A node that was made long ago holds a number that its steps would no longer give."""
    for source, number in zip(node.inputs, node.numbers):
        if not isinstance(source, (float, Unknown)) and source._number != number:
            raise ValueError(
                f"a Value was computed when {source.label or 'a parameter'} was {number}, which "
                f"is now {source._number}: compute it anew each time, inside forward or the loss"
            )
