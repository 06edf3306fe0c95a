"""The numbers in a model's picture: one row, run forward and then back."""

from __future__ import annotations

from numpy.typing import ArrayLike

from neuron import style
from neuron.data import as_table, default_names
from neuron.draw.canvas import Line, Text
from neuron.engine import Value, dot
from neuron.engine.graph import Graph
from neuron.nn.losses import Loss
from neuron.nn.models import Neuron, activate, name_of, row_of
from neuron.nn.module import Module
from neuron.text import number


class Pass:
    """A model at work on one row. With no `x` there are no numbers, and with no `y` no cost.

    `layers` holds the neurons. `columns` holds the features, and then the outputs of each layer.
    """

    def __init__(
        self, model: Module, x: object, y: ArrayLike | None, loss: Loss | None, backward: bool
    ) -> None:
        self.layers = [column.neurons for column in model.neurons_by_layer()]
        self.has_numbers = x is not None
        self.columns = [self._features(model, x)]
        self.weighted_sums: dict[Neuron, Value] = {}
        for layer in self.layers:
            sums = {neuron: dot(neuron.w, self.columns[-1], neuron.b) for neuron in layer}
            self.weighted_sums |= sums
            self.columns.append([activate(neuron.activation, z) for neuron, z in sums.items()])

        self.targets: list[float] = []
        self.cost: Value | None = None
        self.gradients: dict[Value, float] = {}
        if y is not None:
            # Value refuses a target that is not finite.
            self.targets = [Value(target).data for target in as_table([y], "y").ravel()]
            self.cost = model._loss_of(self.columns[-1], self.targets, loss)
            if backward:
                self.gradients = Graph(self.cost).gradients

    def _features(self, model: Module, x: object) -> list[Value]:
        """The row as new leaves, so that naming them leaves the user's own Values alone."""
        width = len(self.layers[0][0].w)
        row = [0.0] * width if x is None else row_of(model, x)
        numbers = [each.data if isinstance(each, Value) else each for each in row]
        return [Value(*pair) for pair in zip(numbers, model.names or default_names(width))]

    @staticmethod
    def activation_name(neuron: Neuron) -> str:
        return name_of(neuron.activation, otherwise="f")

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
