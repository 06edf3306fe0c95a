"""The care around an `Op`: checking how it is defined, and naming what goes wrong."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from importlib import import_module
from math import isfinite, nan
from string import Formatter
from typing import Any, SupportsIndex

from neuron.engine.reals import NumericalError, as_float

Function = Callable[..., Any]
Operand = Any  # a Value, or a plain number
Operands = Sequence[Operand]
# From each input's number if no leaf can change it, and all their numbers, to some positions.
CutRule = Callable[[Sequence[float | None], Sequence[float]], Iterable[int]]

# How tightly a piece of a formula holds together. ANY is what the inside of brackets asks for.
ANY, SUM, PRODUCT, POWER, NAME = range(5)

# The built-in operations, by name. They are defined after Value, so its methods look them up.
OPS: dict[str, Any] = {}


class Record:
    name: str
    forward: Function
    derivatives: tuple[Function, ...]
    arity: int | None  # how many inputs it takes, or None for any number
    text: str
    arrows: Function
    node: Function

    # These are set for a built-in operation: see `functions.built_in`.
    array: Function | None = None
    cuts: CutRule | None = None
    skips: Mapping[object, Any] = {}
    precedence: tuple[int, ...] = ()  # of its text, and then what each input needs to have
    is_piecewise = True  # it follows different formulas in different places, for all we know
    size = 1  # how many simple operations it is made of

    def or_nan(self, numbers: Sequence[float]) -> float:
        """The operation on plain numbers, or NaN where it has no finite result."""
        try:
            return self.evaluate(numbers)
        except NumericalError:
            return nan

    def on_arrays(self, *arrays: Operand, lib: Operand) -> Operand:
        """The operation on NumPy's arrays, with NaN where it has no result. `lib` is NumPy."""
        if self.array:
            return self.array(*map(lib.asarray, arrays), lib=lib)
        return lib.vectorize(lambda *numbers: self.or_nan(numbers), [float])(*arrays)

    def as_slope(self, slope: Operand, operands: Operands) -> Operand:
        """What a derivative gave. That may be a Value only where `grad` ran it on Values."""
        if hasattr(slope, "inputs") and any(hasattr(each, "inputs") for each in operands):
            return slope
        return self._as_float(slope, "derivative")

    def _as_float(self, result: object, part: str) -> float:
        try:
            return nan if isinstance(result, complex) else as_float(result)  # as (-4) ** 0.5 is
        except TypeError as error:
            raise TypeError(
                f"the {part} of {self} must return a plain number ({error}): pass each Value "
                "that it needs as an input"
            ) from None

    def evaluate(self, numbers: Sequence[float]) -> float:
        """The operation on plain numbers. It raises where there is no finite result."""
        if len(numbers) != (self.arity or len(numbers) or 1):
            raise TypeError(
                f"{self} takes {self.arity or '1 or more'} input(s), not {len(numbers)}"
            )
        try:
            result: float = self.forward(*numbers)
        except NumericalError:
            raise
        except (ArithmeticError, ValueError):
            result = nan
        if type(result) is not float:
            result = self._as_float(result, "function")
        if isfinite(sum(numbers, result)) or all(map(isfinite, [result, *numbers])):
            return result
        raise NumericalError(f"{self.describe(numbers)} has no finite real value")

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
            name = str(text or self.name).replace("{", "{{").replace("}", "}}")
            return f"{name}({', '.join(places)})"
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
            return _found_in, ("", self.name)
        for function in self.forward, *self.derivatives:
            home = sys.modules.get(getattr(function, "__module__", ""))
            for name, thing in getattr(home, "__dict__", {}).items():
                if thing is self:
                    return _found_in, (function.__module__, name)
        return super().__reduce_ex__(protocol)


def _found_in(module: str, name: str) -> object:
    return getattr(import_module(module), name) if module else OPS[name]
