"""`Model`: a forward pass, and the parameters that it holds. `Module` adds training to it."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from neuron.data import Data
from neuron.engine import Value
from neuron.engine.tracing import Unknown
from neuron.fit.objective import Shape

Label = str | int | bool
Keys = tuple[object, ...]  # the attributes and items that lead to something
_MOST_PRINTED = 8  # parameters


class Model:
    n_inputs: int | None = None
    names: list[str] | None = None  # of the features
    target_names: list[str] | None = None  # where there are several targets
    classes: list[Label] | None = None  # of a classifier, in the order of its probabilities
    # `neuron fit` keeps these for `neuron predict`, by the names of the file's columns.
    categories: dict[str, list[str]] | None = None
    feature_units: dict[str, str] | None = None

    def __call__(self, x: Data) -> Any:  # noqa: ANN401 - a Value or a list, as forward has it
        return self.forward(x)

    def forward(self, x: Data) -> Any:  # noqa: ANN401 - as above
        raise NotImplementedError(f"{type(self).__name__} must define forward(x)")

    def parameters(self) -> list[Value]:
        """Every leaf Value among the attributes, also inside lists, dicts and other Modules."""
        held = values_in(self)
        leaves = [value for value in held if value.op is None]
        if len(leaves) < len(held) and any(weight.op for weight in weights_of(self)):
            raise TypeError("a weight or a bias is no longer a leaf Value: change it through .data")
        return leaves

    def zero_grad(self) -> None:
        for parameter in self.parameters():
            parameter.grad = 0.0

    def neurons_by_layer(self) -> list[Any]:
        """If the model is a plain stack of layers, these. It lets `fit` and `draw` do better."""
        return []

    def has_its_random_weights(self) -> bool:
        """Whether nobody has set or trained them, so that `fit` may scale them to the data."""
        return False

    def __repr__(self) -> str:
        leaves = [(value, keys) for value, keys in values_in(self).items() if value.op is None]
        shown = [f"{path_text(keys)}={value.data:g}" for value, keys in leaves[:_MOST_PRINTED]]
        more = ["…"] if len(leaves) > _MOST_PRINTED else []
        return f"{type(self).__name__}({', '.join(shown + more)})"


def values_in(model: Model) -> dict[Value, Keys]:
    """Each Value that `model` holds, and the keys that lead to it."""
    return _search(model)[0]


def parts_of(model: Model) -> dict[str, Model]:
    """`model` and each model in it, by the way to it."""
    return {path_text(keys): part for keys, part in _search(model)[1].values()}


def path_text(keys: Keys) -> str:
    """Such as "layers.0.b"."""
    return ".".join(map(str, keys))


def _items(thing: object) -> Iterable[tuple[object, object]]:
    """What `thing` holds, each with its key."""
    if isinstance(thing, Model):
        return [*vars(thing).items()]  # a copy, since another thread may be adding one
    if isinstance(thing, np.ndarray) and thing.dtype == object:
        return enumerate(np.atleast_1d(thing))
    if isinstance(thing, (list, tuple)):
        return enumerate(thing)
    return thing.items() if isinstance(thing, dict) else ()


def _search(model: Model) -> tuple[dict[Value, Keys], dict[int, tuple[Keys, Model]]]:
    values: dict[Value, Keys] = {}
    parts: dict[int, tuple[Keys, Model]] = {}

    def visit(holder: object, keys: Keys) -> None:
        if isinstance(holder, Model):
            parts[id(holder)] = keys, holder
        for key, thing in _items(holder):
            if isinstance(thing, Value):
                if not isinstance(thing, Unknown):  # which a forward pass kept from a trace
                    values.setdefault(thing, (*keys, key))
            elif not isinstance(thing, (int, float, str)) and id(thing) not in parts:
                visit(thing, (*keys, key))

    visit(model, ())
    return values, parts


def weights_of(model: Model) -> list[Value]:
    """Layer by layer, each neuron's weights and then its bias."""
    neurons = [neuron for column in model.neurons_by_layer() for neuron in column.neurons]
    return [p for neuron in neurons for p in (*neuron.w, neuron.b) if p is not None]


def shape_of(model: Model, parameters: list[Value]) -> Shape | None:
    """The shape of a plain stack of layers. None for any other, or one that was rewired by hand."""
    columns = model.neurons_by_layer()
    if not columns or [*map(id, weights_of(model))] != [*map(id, parameters)]:
        return None
    sizes, activations, biases = [len(column.neurons) for column in columns], [], set()
    for inputs, (neurons, is_softmax) in zip([model.n_inputs, *sizes], columns):
        activation = neurons[0].activation
        if any(n.activation != activation or len(n.w) != inputs for n in neurons):
            return None
        if is_softmax and activation != "linear":
            return None
        activations.append("softmax" if is_softmax else activation)
        biases |= {neuron.b is not None for neuron in neurons}
    if biases != {True} and sizes != [1]:
        return None
    return Shape(tuple(sizes), biases.pop(), tuple(activations))
