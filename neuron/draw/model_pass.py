"""The numbers in a model's picture: one row, run forward and then back."""

from __future__ import annotations

from numpy.typing import ArrayLike

from neuron import style
from neuron.data import as_table, default_names
from neuron.draw.canvas import Line, Text
from neuron.engine.core import Value
from neuron.engine.graph import Graph
from neuron.nn.losses import Loss
from neuron.nn.models import BuiltIn, Neuron
from neuron.text import number


class Pass:
    """A model at work on one row. With no `x` there are no numbers, and with no `y` no cost.

    `layers` holds the neurons. `columns` holds the features, and then the outputs of each layer.
    """

    def __init__(
        self, model: BuiltIn, x: object, y: ArrayLike | None, loss: Loss | None, backward: bool
    ) -> None:
        self.layers = model._columns()
        self.has_numbers = x is not None
        self.columns = [self._features(model, x)]
        for layer in self.layers:
            inputs = self.columns[-1]
            self.columns.append([neuron(inputs) for neuron in layer])

        self.targets: list[float] = []
        self.cost: Value | None = None
        self.gradients: dict[Value, float] = {}
        if y is not None:
            # Value refuses a target that is not finite.
            self.targets = [Value(target).data for target in as_table([y], "y").ravel()]
            self.cost = model._loss_of(self.columns[-1], self.targets, loss)
            if backward:
                self.gradients = Graph(self.cost).gradients

    @staticmethod
    def _features(model: BuiltIn, x: object) -> list[Value]:
        """The row as new leaves, so that naming them leaves the user's own Values alone."""
        names = model.names or default_names(model.n_inputs)
        row = [0.0] * model.n_inputs if x is None else model._row(x)
        numbers = [each.data if isinstance(each, Value) else each for each in row]
        return [Value(each, name) for each, name in zip(numbers, names)]

    @staticmethod
    def activation_name(neuron: Neuron) -> str:
        return neuron.activation

    def is_activated(self, neuron: Neuron) -> bool:
        return self.activation_name(neuron) != "linear"

    def weighted_sum(self, neuron: Neuron, output: Value) -> Value:
        """The node z = w·x + b from which `neuron` made `output`."""
        if not self.is_activated(neuron):
            return output
        z = output.inputs[0]
        assert isinstance(z, Value)
        return z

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
