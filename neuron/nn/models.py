"""The built-in models: a neuron, a layer of neurons, and a stack of layers."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from neuron.batch.replay import Replay
from neuron.engine.core import OPS, Value
from neuron.fit.objective import Shape
from neuron.nn.losses import BUILT_IN_LOSSES, Loss
from neuron.nn.module import Module, require_count

ACTIVATIONS = ("linear", "sigmoid", "tanh", "relu")


class BuiltIn(Module):
    n_inputs: int

    def _columns(self) -> list[list[Neuron]]:
        """The neurons, one list for each layer."""
        raise NotImplementedError

    def _row(self, x: Any) -> list[Any]:
        if isinstance(x, list):
            row = x
        elif hasattr(x, "keys"):  # a dict, or one row of a DataFrame
            keys = list(x.keys())
            named = self.names and (
                any(isinstance(k, str) for k in keys) or self.names[0].isdigit()
            )
            row = [
                x[keys[i]]
                for i in (self._positions([*map(str, keys)]) if named else range(len(keys)))
            ]
        elif isinstance(x, np.ndarray):
            row = x.ravel().tolist()
        else:
            row = list(x) if hasattr(x, "__iter__") and not isinstance(x, str) else [x]
        if len(row) != self.n_inputs:
            raise ValueError(
                f"this {type(self).__name__} takes {self.n_inputs} input(s) but got {len(row)}: "
                "call it on one row, or use predict for many"
            )
        return row

    def _slots(self) -> list[Value]:
        neurons = [neuron for column in self._columns() for neuron in column]
        slots = [p for neuron in neurons for p in (*neuron.w, neuron.b) if p is not None]
        if not all(isinstance(p, Value) and p.op is None for p in slots):
            raise TypeError("a weight or a bias is no longer a leaf Value: change it through .data")
        return slots

    def parameters(self) -> list[Value]:
        return (
            list(dict.fromkeys(self._slots())) if type(self) in BUILT_IN else super().parameters()
        )

    def _shape(self) -> Shape | None:
        if type(self) not in BUILT_IN:  # a subclass may compute anything
            return None
        columns, slots = self._columns(), self._slots()
        kinds = [{(n.activation, n.b is not None) for n in column} for column in columns]
        if len(set(slots)) < len(slots) or max(map(len, kinds)) > 1:  # altered by hand
            return None
        activations, biases = zip(*(kind.pop() for kind in kinds))
        sizes = tuple(map(len, columns))
        return Shape(sizes, biases[0], activations) if all(biases) or sizes == (1,) else None

    def _replay(
        self, width: int, n_targets: int = 0, loss: Loss | None = None, trusted: bool = False
    ) -> Replay:
        if (shape := self._shape()) and loss in (None, *BUILT_IN_LOSSES):
            return _replay_for(shape, width, n_targets, loss)
        return super()._replay(width, n_targets, loss, trusted)


class Neuron(BuiltIn):
    """activation(w·x + b). `w` is one number for all the inputs, or one for each."""

    def __init__(
        self,
        n_inputs: int = 1,
        *,
        w: Any = 0.0,
        b: float = 0.0,
        bias: bool = True,
        activation: str = "linear",
        names: Sequence[str] | None = None,
    ) -> None:
        self.n_inputs = count = require_count("n_inputs", n_inputs)
        if b and not bias:
            raise ValueError(f"b={b} was given to a neuron with bias=False")
        weights = list(w) if np.ndim(w) else [w] * count
        if names is not None:
            self.names = [names] if isinstance(names, str) else [str(name) for name in names]
        for what, given in ("weights", weights), ("names", self.names or weights):
            if len(given) != count:
                raise ValueError(f"a neuron with {count} input(s) was given {len(given)} {what}")
        self.w = [Value(v, f"w{i}" if count > 1 else "w") for i, v in enumerate(weights, 1)]
        self.b = Value(b, "b") if bias else None
        self.activation = _activation(activation)

    def forward(self, x: Any) -> Value:
        products = map(Value.__mul__, self.w, self._row(x))
        z = sum(products, next(products))
        if self.b is not None:
            z += self.b
        return z if self.activation == "linear" else OPS[self.activation](z)

    def _columns(self) -> list[list[Neuron]]:
        return [[self]]

    def __repr__(self) -> str:
        b = "bias=False" if self.b is None else f"b={self.b.data!r}"
        weights = [w.data for w in self.w]
        return f"Neuron({self.n_inputs}, w={weights}, {b}, activation={self.activation!r})"


class Layer(BuiltIn):
    """`n_outputs` neurons that read the same inputs, with random weights."""

    def __init__(
        self, n_inputs: int, n_outputs: int, *, activation: str = "linear", seed: Any = None
    ) -> None:
        self.n_inputs = require_count("n_inputs", n_inputs)
        size = require_count("n_outputs", n_outputs), self.n_inputs
        # This range keeps the outputs about as large as the inputs.
        limit = math.sqrt((6 if activation == "relu" else 3) / n_inputs)
        weights = np.random.default_rng(seed).uniform(-limit, limit, size).tolist()
        self.neurons = [Neuron(n_inputs, w=w, activation=activation) for w in weights]
        _number(self.neurons)

    def forward(self, x: Any) -> Any:
        row = self._row(x)
        outputs = [neuron(row) for neuron in self.neurons]
        return outputs if len(outputs) > 1 else outputs[0]

    def _columns(self) -> list[list[Neuron]]:
        return [self.neurons]

    def __repr__(self) -> str:
        activation = self.neurons[0].activation
        return f"Layer({self.n_inputs}, {len(self.neurons)}, activation={activation!r})"


class MLP(BuiltIn):
    """Layers of the given `sizes`, one after another. The last has the activation `output`."""

    def __init__(
        self,
        n_inputs: int,
        sizes: Sequence[int],
        *,
        activation: str = "tanh",
        output: str = "linear",
        seed: Any = None,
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
        _number(self.layers)

    def forward(self, x: Any) -> Any:
        x = self._row(x)
        for layer in self.layers:
            x = layer(x)
        return x

    def _columns(self) -> list[list[Neuron]]:
        return [layer.neurons for layer in self.layers]

    def __repr__(self) -> str:
        columns = self._columns()
        kinds = f"activation={columns[0][0].activation!r}, output={columns[-1][0].activation!r}"
        return f"MLP({self.n_inputs}, {[len(column) for column in columns]}, {kinds})"


BUILT_IN = (Neuron, Layer, MLP)


def build(kind: str, n_inputs: int, shape: Shape) -> BuiltIn:
    """A model of that class and shape, whose parameters are yet to be set."""
    makers: dict[str, Callable[[], BuiltIn]] = {
        "Neuron": lambda: Neuron(n_inputs),
        "Layer": lambda: Layer(n_inputs, shape.sizes[0]),
        "MLP": lambda: MLP(n_inputs, shape.sizes),
    }
    model = makers[kind]()
    for column, activation in zip(model._columns(), shape.activations, strict=True):
        for neuron in column:
            neuron.activation, neuron.b = _activation(activation), neuron.b if shape.bias else None
    return model


@lru_cache(maxsize=16)
def _replay_for(shape: Shape, width: int, n_targets: int, loss: Loss | None) -> Replay:
    """Models of one shape have one trace, so `fit` and `predict` need not trace each time."""
    return Module._replay(build("MLP", width, shape), width, n_targets, loss, trusted=True)


def _activation(name: str) -> str:
    if name not in ACTIVATIONS:
        raise ValueError(f"activation must be one of {ACTIVATIONS}, not {name!r}")
    return name


def _number(parts: Sequence[Module]) -> None:
    """Tell the parts' labels apart: w2_1_3 is layer 2, neuron 1, input 3."""
    for index, part in enumerate(parts, 1):
        for parameter in part.parameters():
            letter, rest = parameter.label[0], parameter.label[1:]
            parameter.label = f"{letter}{index}_{rest}" if rest else f"{letter}{index}"
