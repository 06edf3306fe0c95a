"""The built-in models: a neuron, a layer of neurons, and a stack of layers."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from neuron.engine import Value, dot
from neuron.nn.module import Module, require_count

Activation = str | Callable[[Value], Value]
Seed = int | np.random.Generator | None
ACTIVATIONS = ("linear", "sigmoid", "tanh", "relu")


class Column(NamedTuple):
    """One layer's neurons, and whether their outputs go through a softmax."""

    neurons: list[Neuron]
    softmax: bool = False


def activate(activation: Activation, z: Value) -> Value:
    if not isinstance(activation, str):
        return activation(z)
    return z if activation == "linear" else getattr(z, activation)()  # type: ignore[no-any-return]


def name_of(function: object, otherwise: str) -> str:
    """What to call a user's activation or loss."""
    if isinstance(function, str):
        return function
    name = str(getattr(function, "__name__", getattr(function, "name", otherwise)))
    return otherwise if name == "<lambda>" else name


def row_of(model: Module, x: Any) -> list[Any]:
    """One row's features as a list, however they were given."""
    if isinstance(x, list):
        row = x
    elif hasattr(x, "keys"):  # a dict, or one row of a DataFrame
        keys = list(x.keys())
        named = model.names and (any(isinstance(k, str) for k in keys) or model.names[0].isdigit())
        row = [
            x[keys[i]] for i in (model._positions([*map(str, keys)]) if named else range(len(keys)))
        ]
    elif isinstance(x, np.ndarray):
        row = x.ravel().tolist()
    else:
        row = list(x) if hasattr(x, "__iter__") and not isinstance(x, str) else [x]
    if len(row) != model.n_inputs:
        raise ValueError(
            f"this {type(model).__name__} takes {model.n_inputs} input(s) but got {len(row)}: "
            "call it on one row, or use predict for many"
        )
    return row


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
        w: ArrayLike = 0.0,
        b: float = 0.0,
        bias: bool = True,
        activation: Activation = "linear",
        names: Sequence[str] | None = None,
    ) -> None:
        self.n_inputs = count = require_count("n_inputs", n_inputs)
        if b and not bias:
            raise ValueError(f"b={b} was given to a neuron with bias=False")
        weights = list(w) if np.ndim(w) else [w] * count  # type: ignore[arg-type]
        if names is not None:
            self.names = [names] if isinstance(names, str) else [str(name) for name in names]
        for what, given in ("weights", weights), ("names", self.names or weights):
            if len(given) != count:
                raise ValueError(f"a neuron with {count} input(s) was given {len(given)} {what}")
        self.w = [Value(v, f"w{i}" if count > 1 else "w") for i, v in enumerate(weights, 1)]
        self.b = Value(b, "b") if bias else None
        self.activation = _checked(activation)

    def forward(self, x: object) -> Value:
        row = x if type(x) is list and len(x) == self.n_inputs else row_of(self, x)
        return activate(self.activation, dot(self.w, row, self.b))

    def neurons_by_layer(self) -> list[Column]:
        return [Column([self])] if _works_as(self, Neuron) else []

    def __repr__(self) -> str:
        b = "bias=False" if self.b is None else f"b={self.b.data!r}"
        weights = [w.data for w in self.w]
        return f"Neuron({self.n_inputs}, w={weights}, {b}, activation={self.activation!r})"


class Layer(Module):
    """`n_outputs` neurons that read the same inputs, with random weights."""

    n_inputs: int

    def __init__(
        self, n_inputs: int, n_outputs: int, *, activation: Activation = "linear", seed: Seed = None
    ) -> None:
        self.n_inputs = require_count("n_inputs", n_inputs)
        size = require_count("n_outputs", n_outputs), self.n_inputs
        # This range keeps the outputs about as large as the inputs.
        limit = math.sqrt((6 if activation == "relu" else 3) / n_inputs)
        weights = np.random.default_rng(seed).uniform(-limit, limit, size).tolist()
        self.neurons = [Neuron(n_inputs, w=w, activation=activation) for w in weights]
        _number([[neuron] for neuron in self.neurons])

    def forward(self, x: object) -> Any:
        row = row_of(self, x)
        outputs = [neuron(row) for neuron in self.neurons]
        return outputs if len(outputs) > 1 else outputs[0]

    def neurons_by_layer(self) -> list[Column]:
        is_plain = _works_as(self, Layer) and all(_works_as(n, Neuron) for n in self.neurons)
        return [Column(self.neurons)] if is_plain else []

    def __repr__(self) -> str:
        activation = self.neurons[0].activation
        return f"Layer({self.n_inputs}, {len(self.neurons)}, activation={activation!r})"


class MLP(Module):
    """Layers of the given `sizes`, one after another. The last has the activation `output`."""

    n_inputs: int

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
        random = np.random.default_rng(seed)
        activations = [activation] * (len(sizes) - 1) + [output]
        self.layers = [
            Layer(fan_in, size, activation=name, seed=random)
            for fan_in, size, name in zip([n_inputs, *sizes], sizes, activations)
        ]
        _number([layer.neurons for layer in self.layers])

    def forward(self, x: object) -> Any:
        x = row_of(self, x)
        for layer in self.layers:
            x = layer(x)
        return x

    def neurons_by_layer(self) -> list[Column]:
        parts = [
            each.neurons_by_layer() if isinstance(each, Module) else [] for each in self.layers
        ]
        is_plain = _works_as(self, MLP) and all(parts)
        return [column for part in parts for column in part] if is_plain else []

    def __repr__(self) -> str:
        columns = [layer.neurons for layer in self.layers]
        kinds = f"activation={columns[0][0].activation!r}, output={columns[-1][0].activation!r}"
        return f"MLP({self.n_inputs}, {[len(column) for column in columns]}, {kinds})"


def _checked(activation: Activation) -> Activation:
    if not callable(activation) and activation not in ACTIVATIONS:
        raise ValueError(
            f"activation must be one of {ACTIVATIONS} or a function of one Value, not {activation!r}"
        )
    return activation


def _number(groups: list[list[Neuron]]) -> None:
    """Tell the groups' labels apart: w2_1_3 is layer 2, neuron 1, input 3."""
    for index, neurons in enumerate(groups, 1):
        for parameter in (p for neuron in neurons for p in (*neuron.w, neuron.b) if p is not None):
            letter, rest = parameter.label[0], parameter.label[1:]
            parameter.label = f"{letter}{index}_{rest}" if rest else f"{letter}{index}"
