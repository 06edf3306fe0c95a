"""The care around an `Op`: checking how it is defined and called, and naming what goes wrong."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from importlib import import_module
from string import Formatter
from typing import TYPE_CHECKING, Any, SupportsIndex, TypeVar, cast

from neuron.engine.conveniences import OPS, Datum, NumberLike, number_of
from neuron.engine.reals import NumericalError, as_float

if TYPE_CHECKING:
    from neuron.engine.core import Op
    from neuron.engine.unknowns import Unknown

Function = Callable[..., Any]
Call = TypeVar("Call", bound=Function)


class Record:
    name: str
    forward: Function
    derivatives: tuple[Function, ...]
    arity: int | None  # how many inputs it takes, or None for any number
    text: str

    # These are set for a built-in operation: see `functions.built_in`.
    array: Function | None = None
    size = 1  # how many simple operations it is made of
    is_piecewise = True  # it follows different formulas in different places, for all we know
    cuts: Callable[[Sequence[float | None], Sequence[float]], Iterable[int]] | None = None

    def template(self, count: int) -> str:
        """How it prints on that many inputs, with {0} for the first."""
        return self.text

    def describe(self, numbers: Sequence[float]) -> str:
        """The call, for a message."""
        shown = [*map(repr, numbers)]
        if len(shown) > 8:
            shown[4:-2] = ["…"]
        return f"{self.name}({', '.join(shown)})"

    def _checked_text(self, text: str) -> str:
        """Refuse a wrong definition at once, and return `text` with a place for each input."""
        functions = self.forward, *self.derivatives
        if not (isinstance(self.name, str) and self.derivatives and all(map(callable, functions))):
            raise TypeError(
                "write Op(name, function, derivative), with one derivative for each input, as in "
                'Op("square", lambda x: x * x, lambda x: 2 * x)'
            )
        places = [f"{{{position}}}" for position in range(len(self.derivatives))]
        if not isinstance(text, str) or "{" not in text:  # only a name
            return f"{_literal(text or self.name)}({', '.join(places)})"
        try:
            parts = list(Formatter().parse(text))
        except ValueError:
            parts = []
        fields = {f"{{{field}{spec}}}" for _, field, spec, _ in parts if field is not None}
        if not fields or not fields <= set(places) or any(part[3] for part in parts):
            raise ValueError(
                f"the text of {self.name} must write its inputs as {', '.join(places)}, and any "
                f"other brace twice, not as in {text!r}"
            )
        return text

    def __repr__(self) -> str:
        return self.name

    def __deepcopy__(self, memo: object) -> Record:
        return self

    def __reduce_ex__(self, protocol: SupportsIndex) -> str | tuple[Any, ...]:
        """A lambda cannot be pickled, but the name by which an operation is found can."""
        if OPS.get(self.name) is self:
            return _built_in_named, (self.name,)
        for function in self.forward, *self.derivatives:
            home = sys.modules.get(getattr(function, "__module__", ""))
            for name, thing in getattr(home, "__dict__", {}).items():
                if thing is self:
                    return _found_in, (function.__module__, name)
        return super().__reduce_ex__(protocol)


def _built_in_named(name: str) -> Record:
    return OPS[name]


def _found_in(module: str, name: str) -> object:
    return getattr(import_module(module), name)


def _literal(text: object) -> str:
    return str(text).replace("{", "{{").replace("}", "}}")


def checked(make_node: Call) -> Call:
    """Let `Op.__call__` take any kind of number, and give only finite results."""

    @wraps(make_node)
    def call(op: Record, *given: object) -> object:
        if len(given) != (op.arity or len(given)) or not given:
            raise TypeError(f"{op} takes {op.arity or '1 or more'} input(s), not {len(given)}")
        inputs: list[Any] = []
        has_values = False
        for each in given:
            if not isinstance(each, NumberLike):
                inputs.append(as_float(each))
            else:
                inputs.append(each)
                has_values = True
        if not has_values:
            result = evaluate(op, inputs)
            return Datum(result) if Datum in map(type, given) else result
        for each in inputs:
            if isinstance(each, NumberLike) and each._is_unknown:
                return cast("Unknown", each).follow(cast("Op", op), inputs)
        numbers = [*map(number_of, inputs)]
        try:
            if all(map(math.isfinite, numbers)):
                return make_node(op, *inputs)
        except (ArithmeticError, ValueError, TypeError):
            evaluate(op, numbers)  # it words the fault
            raise
        raise _no_value(op, numbers)

    return cast(Call, call)


def evaluate(op: Record, numbers: Sequence[float]) -> float:
    """The operation on plain numbers."""
    try:
        result = op.forward(*numbers)
    except NumericalError:
        raise
    except (ArithmeticError, ValueError) as error:
        raise _no_value(op, numbers) from error
    if type(result) is not float:
        result = _as_result(result, f"the function of {op}")
    if not (math.isfinite(result) and all(map(math.isfinite, numbers))):
        raise _no_value(op, numbers)
    return result


def _no_value(op: Record, numbers: Sequence[float]) -> NumericalError:
    return NumericalError(f"{op.describe(numbers)} has no finite real value")


def or_nan(rule: Function, operands: Sequence[object]) -> float:
    """`rule(*operands)`, or NaN where there is no such number. On Values it may give a Value."""
    try:
        result = rule(*operands)
    except (ArithmeticError, ValueError):
        return math.nan
    if type(result) is float:
        return result
    if isinstance(result, NumberLike) and any(isinstance(e, NumberLike) for e in operands):
        return cast(float, result)
    return _as_result(result, "the derivative of an Op")


def _as_result(result: object, source: str) -> float:
    if isinstance(result, complex):  # Python's answer to (-4) ** 0.5
        return math.nan
    try:
        return as_float(result)
    except TypeError as error:
        hint = ": pass each Value that it needs as an input" if hasattr(result, "grad") else ""
        raise TypeError(f"{source} must return a plain number ({error}){hint}") from None
