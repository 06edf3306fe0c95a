"""The built-in models: a neuron, a layer of neurons, and a stack of layers."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from neuron.data import Array, Data, Seed, generator, require_count
from neuron.engine import Value, dot, softmax
from neuron.nn.base import Model, weights_of
from neuron.nn.module import Module
from neuron.nn.rows import row_of

Activation = str | Callable[[Value], Value]
ACTIVATIONS = ("linear", "sigmoid", "tanh", "relu")


class NeuronLayer(NamedTuple):
    """One layer's neurons, and whether their outputs go through a softmax."""

    neurons: list[Neuron]
    softmax: bool = False


def activate(activation: Activation, z: Value) -> Value:
    if not isinstance(activation, str):
        return activation(z)
    result: Value = z if activation == "linear" else getattr(z, activation)()
    return result


def name_of(function: object, otherwise: str) -> str:
    """What to call a user's activation or loss."""
    if isinstance(function, str):
        return function
    name = str(getattr(function, "__name__", getattr(function, "name", otherwise)))
    return otherwise if name == "<lambda>" else name


def _works_as(model: object, kind: type[Module]) -> bool:
    """Whether calling `model` runs the forward pass of `kind`, which a subclass may replace."""
    if not isinstance(model, kind) or type(model).__call__ is not Module.__call__:
        return False
    return getattr(model.forward, "__func__", None) is kind.forward


class Neuron(Module):
    """activation(w·x + b). `w` is one number for all the inputs, or one for each."""

    n_inputs: int

    def __init__(
        self,
        n_inputs: int = 1,
        *,
        w: float | Sequence[float] | Array = 0.0,
        b: float = 0.0,
        bias: bool = True,
        activation: Activation = "linear",
        names: Sequence[str] | None = None,
    ) -> None:
        self.n_inputs = count = require_count("n_inputs", n_inputs)
        if b and not bias:
            raise ValueError(f"b={b} was given to a neuron with bias=False")
        weights: list[Any] = list(w) if isinstance(w, Iterable) and np.ndim(w) else [w] * count
        if names is not None:
            self.names = [names] if isinstance(names, str) else [str(name) for name in names]
        for what, given in ("weights", weights), ("names", self.names or weights):
            if len(given) != count:
                raise ValueError(f"a neuron with {count} input(s) was given {len(given)} {what}")
        self.w = [Value(v, f"w{i}" if count > 1 else "w") for i, v in enumerate(weights, 1)]
        self.b = Value(b, "b") if bias else None
        self.activation = _checked(activation)

    def forward(self, x: Data) -> Value:
        row = x if type(x) is list and len(x) == self.n_inputs else row_of(self, x)
        return activate(self.activation, dot(self.w, row, self.b))

    def neurons_by_layer(self) -> list[NeuronLayer]:
        return [NeuronLayer([self])] if _works_as(self, Neuron) else []

    def __repr__(self) -> str:
        b = "bias=False" if self.b is None else f"b={self.b.data!r}"
        weights = [w.data for w in self.w]
        return f"Neuron({self.n_inputs}, w={weights}, {b}, activation={self.activation!r})"


class Layer(Module):
    """`n_outputs` neurons that read the same inputs, with random weights."""

    n_inputs: int
    softmax = False

    def __init__(
        self, n_inputs: int, n_outputs: int, *, activation: Activation = "linear", seed: Seed = None
    ) -> None:
        self.n_inputs = require_count("n_inputs", n_inputs)
        size = require_count("n_outputs", n_outputs), self.n_inputs
        # This range keeps the outputs about as large as the inputs.
        limit = math.sqrt((6 if activation == "relu" else 3) / n_inputs)
        weights = generator(seed).uniform(-limit, limit, size).tolist()
        self.softmax = isinstance(activation, str) and activation == "softmax"
        if self.softmax and n_outputs == 1:
            raise ValueError("a softmax needs an output for each class: for one, use 'sigmoid'")
        own = "linear" if self.softmax else activation  # a softmax belongs to no single neuron
        self.neurons = [Neuron(n_inputs, w=w, activation=own) for w in weights]
        _number([[neuron] for neuron in self.neurons])

    def forward(self, x: Data) -> Any:  # noqa: ANN401 - a Value or a list, by its size
        row = row_of(self, x)
        outputs = [neuron(row) for neuron in self.neurons]
        if self.softmax:
            return softmax(outputs)
        return outputs if len(outputs) > 1 else outputs[0]

    def neurons_by_layer(self) -> list[NeuronLayer]:
        is_plain = _works_as(self, Layer) and all(_works_as(n, Neuron) for n in self.neurons)
        return [NeuronLayer(self.neurons, self.softmax)] if is_plain else []

    def __repr__(self) -> str:
        return f"Layer({self.n_inputs}, {len(self.neurons)}, activation={_activation_of(self)!r})"


class MLP(Module):
    """Layers of the given `sizes`, one after another. The last has the activation `output`."""

    n_inputs: int
    _as_drawn: int | None = None

    def __init__(
        self,
        n_inputs: int,
        sizes: Sequence[int],
        *,
        activation: Activation = "tanh",
        output: Activation = "linear",
        seed: Seed = None,
    ) -> None:
        if np.ndim(sizes) != 1 or not len(sizes):
            raise ValueError(f"sizes lists each layer's width, such as [8, 1], not {sizes!r}")
        self.n_inputs = require_count("n_inputs", n_inputs)
        random = generator(seed)
        activations = [activation] * (len(sizes) - 1) + [output]
        self.layers = [
            Layer(fan_in, size, activation=name, seed=random)
            for fan_in, size, name in zip([n_inputs, *sizes], sizes, activations)
        ]
        _number([layer.neurons for layer in self.layers])
        self._as_drawn = _fingerprint(self)

    def forward(self, x: Data) -> Any:  # noqa: ANN401 - a Value or a list, by its size
        x = row_of(self, x)
        for layer in self.layers:
            x = layer(x)
        return x

    def neurons_by_layer(self) -> list[NeuronLayer]:
        parts = [
            each.neurons_by_layer() if isinstance(each, Module) else [] for each in self.layers
        ]
        is_plain = _works_as(self, MLP) and all(parts)
        return [column for part in parts for column in part] if is_plain else []

    def has_its_random_weights(self) -> bool:
        return _fingerprint(self) == self._as_drawn

    def __repr__(self) -> str:
        if not all(isinstance(layer, Layer) for layer in self.layers):
            return super().__repr__()
        first, last = _activation_of(self.layers[0]), _activation_of(self.layers[-1])
        sizes = [len(layer.neurons) for layer in self.layers]
        return f"MLP({self.n_inputs}, {sizes}, activation={first!r}, output={last!r})"


def _fingerprint(model: Model) -> int:
    """A number that changes when any of its weights does."""
    return hash(tuple(weight.data for weight in weights_of(model)))


def _activation_of(layer: Layer) -> Activation:
    return "softmax" if layer.softmax else layer.neurons[0].activation


def _checked(activation: Activation) -> Activation:
    if not callable(activation) and activation not in ACTIVATIONS:
        raise ValueError(
            f"activation must be one of {ACTIVATIONS}, 'softmax' for a whole layer, or a function "
            f"of one Value, not {activation!r}"
        )
    return activation


def _number(groups: list[list[Neuron]]) -> None:
    """Tell the groups' labels apart: w2_1_3 is layer 2, neuron 1, input 3."""
    for index, neurons in enumerate(groups, 1):
        for parameter in (p for neuron in neurons for p in (*neuron.w, neuron.b) if p is not None):
            letter, rest = parameter.label[0], parameter.label[1:]
            parameter.label = f"{letter}{index}_{rest}" if rest else f"{letter}{index}"
