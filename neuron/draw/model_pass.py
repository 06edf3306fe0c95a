"""The numbers in a model's picture: one row, run forward and then back."""

from __future__ import annotations

from functools import partial

from neuron import style
from neuron.data import Data, default_names
from neuron.draw.canvas import Line, Text
from neuron.engine import Value, dot, softmax
from neuron.engine.graph import Graph
from neuron.engine.reals import finite
from neuron.nn.features import row_of
from neuron.nn.losses import Loss
from neuron.nn.models import Neuron, activate, name_of
from neuron.nn.module import Module
from neuron.nn.rows import loss_of, output_kind, with_methods_if_needed
from neuron.nn.targets import targets_of
from neuron.text import number


class Pass:
    """A model at work on one row. With no `x` there are no numbers, and with no `y` no cost.

    `layers` holds the neurons. `columns` holds the features, and then the outputs of each layer.
    """

    def __init__(self, model: Module, x: Data, y: Data, loss: Loss | None, backward: bool) -> None:
        self.stages = model.neurons_by_layer()
        self.layers = [stage.neurons for stage in self.stages]
        self.has_numbers = x is not None
        self.columns = [self._features(model, x)]
        self.weighted_sums: dict[Neuron, Value] = {}
        for neurons, is_softmax in self.stages:
            sums = [dot(neuron.w, self.columns[-1], neuron.b) for neuron in neurons]
            self.weighted_sums.update(zip(neurons, sums))
            outputs = [activate(neuron.activation, z) for neuron, z in zip(neurons, sums)]
            outputs = [each if isinstance(each, Value) else Value(each) for each in outputs]
            self.columns.append(softmax(outputs) if is_softmax else outputs)

        self.targets: list[float] = []
        self.cost: Value | None = None
        self.gradients: dict[Value, float] = {}
        if y is not None:
            outputs = self.columns[-1]
            coded = targets_of([y], "y", output_kind(outputs), len(outputs), model.classes)
            self.targets = [finite(target) for target in coded.table[0]]
            self.cost = with_methods_if_needed(partial(loss_of, outputs, loss=loss), self.targets)
            if backward:
                self.gradients = Graph(self.cost).gradients

    def _features(self, model: Module, x: object) -> list[Value]:
        """The row as new leaves, so that naming them leaves the user's own Values alone."""
        width = len(self.layers[0][0].w)
        row = [0.0] * width if x is None else row_of(model, x)
        numbers = [each.data if isinstance(each, Value) else each for each in row]
        return [Value(*pair) for pair in zip(numbers, model.names or default_names(width))]

    def activation_name(self, layer: int) -> str:
        neurons, is_softmax = self.stages[layer]
        return "softmax" if is_softmax else name_of(neurons[0].activation, otherwise="f")

    def value_text(self, node: Value, prefix: str = "") -> Text:
        """A line with the node's value, or no line if there are no numbers."""
        if not self.has_numbers:
            return []
        return [Line(prefix + number(node.data), style.VALUE)]

    def gradient_text(self, node: Value, name: str) -> Text:
        """A line with the node's gradient, or no line if it has none."""
        if node not in self.gradients:
            return []
        return [Line(f"∂J/∂{name} = {number(self.gradients[node])}", style.GRADIENT)]
