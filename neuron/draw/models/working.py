"""The line of working behind each number of a run: in symbols, in numbers, and its result."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from neuron.draw.models.names import clipped
from neuron.draw.models.run import Unit
from neuron.draw.models.texts import UNKNOWN, Texts, bracketed, partial
from neuron.engine import Value
from neuron.engine.core import mul, neg, sub
from neuron.engine.graph import count_uses
from neuron.formula.notation import Notation, Piece
from neuron.nn.losses import cross_entropy, half_mse, log_loss, mse
from neuron.nn.models import name_of

T = TypeVar("T")
_MOST_TERMS = 4


class Working(NamedTuple):
    name: str  # of what it works out, which is also the key of the lines that show that
    symbols: str
    numbers: str
    result: str

    @property
    def answered(self) -> str:
        return " = ".join(part for part in self if part)

    @property
    def asked(self) -> str:
        """A gradient's formula is itself an answer."""
        symbols = "" if self.name.startswith("∂") else self.symbols
        return " = ".join(part for part in (self.name, symbols, UNKNOWN) if part)


def activation_name(unit: Unit) -> str:
    return clipped(name_of(unit.neuron.activation, otherwise="g"))


class Workings:
    def __init__(self, texts: Texts) -> None:
        self._texts, self._run, self._names = texts, texts.run, texts.names
        self._symbols = Notation(digits=texts.digits)
        self._numbers = Notation(" × ", digits=texts.digits)
        self._units = {unit.z: unit for unit in self._run.units}

    def _both_ways(self, value: Value, write: Callable[[Notation], str]) -> Working:
        name = self._names.cost if value is self._run.cost else self._names[value]
        result = self._texts.number(value.data)
        return Working(name, write(self._symbols), write(self._numbers), result)

    def _piece(self, notation: Notation, value: Value) -> Piece:
        if notation is self._symbols:
            return notation.name(self._names[value])
        return notation.number(value.data)

    def weighted_sum(self, unit: Unit) -> Working:
        def write(notation: Notation) -> str:
            def product(pair: tuple[Value, Value]) -> Piece:
                return notation.apply(mul, [self._piece(notation, each) for each in pair])

            terms = _few([*zip(unit.neuron.w, unit.inputs)], product)
            return notation.sum(terms + [self._piece(notation, b) for b in unit.biases]).text

        return self._both_ways(unit.z, write)

    def activation(self, unit: Unit) -> Working:
        return self._both_ways(unit.a, lambda way: _applied(unit, self._piece(way, unit.z).text))

    def softmax(self, unit: Unit, layer: list[Unit]) -> Working:
        def write(notation: Notation) -> str:
            def power(each: Unit) -> Piece:
                return Piece(f"exp({_applied(each, self._piece(notation, each.z).text)})")

            return f"{power(unit).text} / ({notation.sum(_few(layer, power)).text})"

        return self._both_ways(unit.a, write)

    def neuron(self, unit: Unit) -> Working:
        """Its sum and its activation in one."""
        _, symbols, numbers, _ = self.weighted_sum(unit)
        result = self._texts.number(unit.a.data)
        return Working("f(x)", _applied(unit, symbols), _applied(unit, numbers), result)

    def cost(self, cost: Value) -> Working:
        run = self._run
        counted = [i for i, y in enumerate(run.targets) if y or run.loss is not cross_entropy]

        def write(notation: Notation) -> str:
            def term(index: int) -> Piece:
                output = self._piece(notation, run.outputs[index])
                return self._loss(notation, output, self._target(notation, index))

            return notation.sum(_few(counted or [0], term)).text

        return self._both_ways(cost, write)

    def cost_formula(self) -> str:
        """Short enough for the cost's box."""
        names, outputs = self._names, self._run.outputs
        if len(outputs) == 1:
            term = self._loss(self._symbols, Piece(names[outputs[0]]), Piece(names.targets[0]))
            return f"{names.cost} = {term.text}"
        term = self._loss(self._symbols, Piece("ŷᵢ"), Piece("yᵢ"))
        sign = "−" if term.negative else ""
        return f"{names.cost} = {sign}Σ {term.text.removeprefix(sign)}"

    def _target(self, notation: Notation, index: int) -> Piece:
        if notation is self._symbols:
            return notation.name(self._names.targets[index])
        return notation.number(self._run.targets[index])

    def _loss(self, notation: Notation, output: Piece, target: Piece) -> Piece:
        loss = self._run.loss
        if loss is half_mse or loss is mse:
            pieces = {Value(0.0): output, Value(0.0): target}
            return notation.write(loss(*pieces), pieces.__getitem__)
        if loss is cross_entropy:
            log = Piece(f"log({output.text})")
            return notation.apply(mul, [notation.apply(neg, [target]), log])
        return Piece(f"{clipped(name_of(loss, otherwise='loss'))}({output.text}, {target.text})")

    def gradient(self, value: Value) -> Working:
        """The chain rule: a term for each thing that uses `value`."""
        texts = self._texts
        name, result = texts.gradient_key(value), texts.number(texts.gradients[value])
        if texts.backward is None:  # it is a stored one, with no working
            return Working(f"{self._names[value]}.grad", "", "", result)
        users = texts.backward.users[value]
        if all(user is self._run.cost for user in users):
            return Working(name, *self._error(value), result)

        def in_symbols(user: Value) -> Piece:
            if user is self._run.cost:
                return Piece("the loss's own slope")  # as with a penalty on a weight
            return Piece(f"{texts.gradient_key(user)} · {self._local(user, value)}")

        def in_numbers(user: Value) -> Piece:
            local = self._numbers.number(users[user])
            if user is self._run.cost:
                return local
            return self._numbers.apply(mul, [self._numbers.number(texts.gradients[user]), local])

        symbols = self._symbols.sum(_few([*users], in_symbols))
        numbers = self._numbers.sum(_few([*users], in_numbers))
        is_finite = all(math.isfinite(texts.gradients.get(user, 1.0)) for user in users)
        return Working(name, symbols.text, numbers.text if is_finite else "", result)

    def _local(self, user: Value, value: Value) -> str:
        """∂user/∂value. In a weighted sum that is the other factor, so it goes by that name."""
        if user in self._units and count_uses([user])[value] == 1:
            unit = self._units[user]
            for weight, source in zip(unit.neuron.w, unit.inputs):
                if value is weight or value is source:
                    return bracketed(self._names[source if value is weight else weight])
        return partial(self._names[user], self._names[value])

    def _error(self, value: Value) -> tuple[str, str]:
        """The usual losses are made to have the slope ŷ − y. Say so where the engine agrees."""
        run, texts = self._run, self._texts
        if texts.backward and run.loss in (half_mse, log_loss, cross_entropy):
            for index, (unit, y) in enumerate(zip(run.layers[-1], run.targets)):
                is_its_own = value is unit.a or value is unit.z
                if is_its_own and math.isclose(texts.gradients[value], unit.a.data - y):
                    return self._minus(self._symbols, index), self._minus(self._numbers, index)
        return "", ""

    def _minus(self, notation: Notation, index: int) -> str:
        output = self._piece(notation, self._run.outputs[index])
        return notation.apply(sub, [output, self._target(notation, index)]).text


def _applied(unit: Unit, argument: str) -> str:
    is_linear = unit.neuron.activation == "linear"
    return argument if is_linear else f"{activation_name(unit)}({argument})"


def _few(items: Sequence[T], write: Callable[[T], Piece]) -> list[Piece]:
    """The terms of a sum, or of a long one the first two and the last."""
    if len(items) <= _MOST_TERMS:
        return [write(item) for item in items]
    return [write(items[0]), write(items[1]), Piece("…"), write(items[-1])]
