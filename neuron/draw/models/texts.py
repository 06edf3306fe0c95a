"""The lines that state a run's numbers. The key of an answer is the name of what it gives."""

from __future__ import annotations

from neuron.draw.models.backward import Backward
from neuron.draw.models.names import Names
from neuron.draw.models.run import Run
from neuron.draw.options import Options
from neuron.draw.picture import Ink, Line
from neuron.engine import Value
from neuron.formula.notation import SYMBOLS
from neuron.text import number

UNKNOWN = "?"


class Texts:
    """A number that the picture lacks, such as a gradient when there is no cost, has no lines."""

    def __init__(self, run: Run, options: Options, usual_digits: int) -> None:
        self.run, self.options, self.names = run, options, Names(run)
        self.digits = options.digits or usual_digits
        self.backward: Backward | None = None
        self.gradients: dict[Value, float] = {}
        if options.is_stored:
            self.gradients = {p: p.grad or 0.0 for p in run.parameters}
        elif options.gradients and run.cost is not None:
            self.backward = Backward(run, run.cost)
            self.gradients = self.backward.gradients

    def number(self, value: float) -> str:
        return number(value, digits=self.digits)

    def given(self, value: float, prefix: str = "") -> Line:
        """An input, which a worksheet shows too."""
        return Line(prefix + self.number(value), Ink.VALUE)

    def answer(self, value: float, key: str, prefix: str = "") -> list[Line]:
        if not self.run.has_numbers:
            return []
        return [Line(prefix + self.number(value), Ink.VALUE, key, prefix + UNKNOWN)]

    def feature(self, feature: Value) -> list[Line]:
        name = Line(self.names[feature])
        return [name, self.given(feature.data)] if self.run.has_numbers else [name]

    def result(self, value: Value) -> list[Line]:
        name = self.names[value]
        return self.answer(value.data, name, f"{name} = ")

    def target(self, index: int) -> Line:
        return self.given(self.run.targets[index], f"{self.names.targets[index]} = ")

    def gradient_key(self, value: Value) -> str:
        return partial(self.names.cost, self.names[value])

    def gradient(self, value: Value, name: str = "") -> list[Line]:
        if value not in self.gradients:
            return []
        name = name or self.names[value]
        is_stored = self.options.is_stored  # and so it may well not be the derivative
        prefix = f"{name}.grad = " if is_stored else f"{partial(self.names.cost, name)} = "
        words = prefix + self.number(self.gradients[value])
        return [Line(words, Ink.GRADIENT, self.gradient_key(value), prefix + UNKNOWN)]


def partial(top: str, bottom: str) -> str:
    """∂top/∂bottom, with brackets around a name that is a formula."""
    return f"∂{top}/∂{bracketed(bottom)}"


def bracketed(name: str) -> str:
    return SYMBOLS.whole(SYMBOLS.name(name)).text
