"""Reading off the shape of a model that is a plain stack of layers."""

from __future__ import annotations

from typing import TYPE_CHECKING

from neuron.engine import Value
from neuron.fit.objective import Shape

if TYPE_CHECKING:
    from neuron.nn.module import Module


def weights_of(model: Module) -> list[Value]:
    """Layer by layer, each neuron's weights and then its bias."""
    neurons = [neuron for column in model.neurons_by_layer() for neuron in column.neurons]
    return [p for neuron in neurons for p in (*neuron.w, neuron.b) if p is not None]


def fingerprint(parameters: list[Value]) -> int:
    """A number that changes when any of theirs does."""
    return hash(tuple(parameter.data for parameter in parameters))


def shape_of(model: Module, parameters: list[Value]) -> Shape | None:
    """None for any other model, and for one that was rewired by hand."""
    columns = model.neurons_by_layer()
    if not columns or [*map(id, weights_of(model))] != [*map(id, parameters)]:
        return None
    sizes, activations, biases = [], [], set()
    for inputs, (neurons, is_softmax) in zip([model.n_inputs, *sizes_of(model)], columns):
        activation = neurons[0].activation
        if any(n.activation != activation or len(n.w) != inputs for n in neurons):
            return None
        if is_softmax and activation != "linear":
            return None
        sizes.append(len(neurons))
        activations.append("softmax" if is_softmax else activation)
        biases |= {neuron.b is not None for neuron in neurons}
    if biases != {True} and sizes != [1]:
        return None
    return Shape(tuple(sizes), biases.pop(), tuple(activations))


def sizes_of(model: Module) -> list[int]:
    return [len(column.neurons) for column in model.neurons_by_layer()]
