"""The numbers in a model's picture: one row, run forward."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from neuron.data import Data
from neuron.engine import Value, dot, softmax
from neuron.engine.reals import finite
from neuron.nn.losses import Loss
from neuron.nn.models import Column, Neuron, activate
from neuron.nn.module import Module
from neuron.nn.rows import USUAL_LOSS, loss_of, output_kind, row_of
from neuron.nn.targets import targets_of


class Unit(NamedTuple):
    """A neuron at work. With no activation, its output `a` is its weighted sum `z` itself."""

    neuron: Neuron
    inputs: list[Value]
    z: Value
    a: Value

    @property
    def biases(self) -> list[Value]:
        """One, or none."""
        return [] if self.neuron.b is None else [self.neuron.b]

    @property
    def parameters(self) -> list[Value]:
        return [*self.neuron.w, *self.biases]


class Run:
    """A model at work on one row. With no `x` there are no numbers, and with no `y` no cost."""

    def __init__(self, model: Module, x: Data, y: Data, loss: Loss | None) -> None:
        self.model, self.columns = model, model.neurons_by_layer()
        self.has_numbers = x is not None
        row = [0.0] * len(self.columns[0].neurons[0].w) if x is None else row_of(model, x)
        self.features = [Value(each.data if isinstance(each, Value) else each) for each in row]

        self.layers: list[list[Unit]] = []
        self.outputs = self.features
        for column in self.columns:
            self.layers.append(self._forward(column, self.outputs))
            self.outputs = [unit.a for unit in self.layers[-1]]
        self.units = [unit for layer in self.layers for unit in layer]
        uses = Counter(parameter for unit in self.units for parameter in unit.parameters)
        self.parameters = [*uses]
        self.shared = {parameter for parameter, count in uses.items() if count > 1}

        kind = output_kind(self.outputs)
        self.loss = USUAL_LOSS[kind] if loss is None else loss
        self.targets: list[float] = []
        self.cost: Value | None = None
        if y is not None:
            coded = targets_of([y], "y", kind, len(self.outputs), model.classes)
            self.targets = [finite(target) for target in coded.table[0]]
            self.cost = loss_of(self.outputs, self.targets, loss)

    def _forward(self, column: Column, inputs: list[Value]) -> list[Unit]:
        # Features go in as plain numbers, as in a fit, so that one of 0 cuts the path behind it.
        operands = [each.data for each in inputs] if inputs is self.features else inputs
        sums = [dot(neuron.w, operands, neuron.b) for neuron in column.neurons]
        outputs = [self._activated(neuron, z) for neuron, z in zip(column.neurons, sums)]
        if column.softmax:
            outputs = softmax(outputs)
        return [Unit(neuron, inputs, z, a) for neuron, z, a in zip(column.neurons, sums, outputs)]

    def _activated(self, neuron: Neuron, z: Value) -> Value:
        if not self.has_numbers and neuron.activation != "linear":
            return Value(0.0)  # it only holds a place, and the function might refuse a made-up z
        output = activate(neuron.activation, z)
        return output if isinstance(output, Value) else Value(output)
