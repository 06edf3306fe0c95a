"""Running a model, and a loss, on one row, and matching a user's columns to the model's."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from enum import Enum
from typing import Any, NoReturn

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from neuron.data import Array, Data, are_default_names, as_table, column_names, is_frame
from neuron.engine import Value
from neuron.engine.conveniences import Datum
from neuron.engine.functions import sigmoid
from neuron.engine.many import logits_behind
from neuron.engine.records import Function
from neuron.fit.objective import LossKind
from neuron.nn.base import Model
from neuron.nn.losses import Loss, cross_entropy, half_mse, huber, log_loss, mse

Row = Sequence[Value | float]


class Output(Enum):
    NUMBERS = "any numbers"
    SIGMOID = "a probability each"
    SOFTMAX = "probabilities that add up to 1"


USUAL_LOSS: dict[Output, Loss] = {
    Output.NUMBERS: half_mse,
    Output.SIGMOID: log_loss,
    Output.SOFTMAX: cross_entropy,
}


def output_kind(outputs: Row) -> Output:
    if all(isinstance(each, Value) and each.op is sigmoid for each in outputs):
        return Output.SIGMOID
    return Output.SOFTMAX if logits_behind(outputs) else Output.NUMBERS


def loss_kind(loss: Loss) -> LossKind:
    if loss in (log_loss, cross_entropy):
        return LossKind.LOG
    return LossKind.DISTANCE if loss in (half_mse, mse, huber) else LossKind.OTHER


class Features(list[Any]):
    """A list on which 2 * x and x + x are refused: they would repeat it, and not double it."""

    def _refuse(self, _: object) -> NoReturn:
        raise TypeError("x is a list of features, so take one out to compute with it, as in x[0]")

    __mul__ = __rmul__ = __imul__ = _refuse

    def __add__(self, other: list[Any]) -> list[Any]:
        return self._refuse(other) if other is self else super().__add__(other)


class OneFeature(NDArrayOperatorsMixin, list[Any]):
    """A list of one number that also computes as that number, so `x` does for `x[0]`."""

    ndim = 1  # by which a Value knows to leave an operator to this

    @property
    def only(self) -> Value | float:
        """What an operation takes in its place."""
        return self[0]  # type: ignore[no-any-return]

    def __getattr__(self, name: str) -> Any:  # noqa: ANN401 - a method of the number
        return getattr(self[0] if name[0] != "_" else [], name)

    def __array_ufunc__(self, ufunc: Function, kind: str, *inputs: object, **more: object) -> Any:  # noqa: ANN401
        more.pop("out", None)  # x += 1 makes a new x, as it does of a number
        if ufunc is np.add and list in map(type, inputs):
            return [each for part in inputs for each in part]  # type: ignore[attr-defined]
        arrays = [np.array(e, object) if isinstance(e, OneFeature) else e for e in inputs]
        result = getattr(ufunc, kind)(*arrays, **more)
        if np.shape(result) != (1,):
            return result
        return result[0] if result.dtype == bool else OneFeature(result)


def with_methods(numbers: Row) -> list[Value | float]:
    """A user's code may call `x.sin()` on its data, as on a Value."""
    return [each if isinstance(each, Value) else Datum(each) for each in numbers]


def outputs_of(model: Model, row: Row) -> list[Value]:
    if model.neurons_by_layer():
        result = model([*row])
    else:
        result = model((Features if len(row) > 1 else OneFeature)(with_methods(row)))
    if result is None:
        raise TypeError(f"{type(model).__name__}.forward must return a Value, or a list of them")
    if isinstance(result, (list, tuple, np.ndarray)):
        return [getattr(each, "only", each) for each in getattr(result, "flat", result)]
    return [result]


def loss_of(outputs: Row, targets: Row, loss: Loss | None) -> Value:
    """One row's loss: the sum over its outputs."""
    require_outputs(len(outputs), len(targets))
    if loss is None:
        loss = USUAL_LOSS[output_kind(outputs)]
    elif not callable(loss):
        raise TypeError(f"loss must be a function such as neuron.mse, not {loss!r}")
    elif loss_kind(loss) is LossKind.OTHER:
        targets = with_methods(targets)
    first, *others = (
        [loss(outputs, targets)] if loss is cross_entropy else map(loss, outputs, targets)
    )
    total = sum(others, first)
    if not isinstance(total, Value):
        raise TypeError(f"the loss must return a Value that depends on the model, not {total!r}")
    return total


def require_outputs(outputs: int, targets: int) -> None:
    if outputs != targets:
        raise ValueError(f"the model has {outputs} output(s) but y has {targets} column(s)")


def features_of(model: Model, X: Data) -> Array:
    """`X` with a row for each example, and its columns in the model's order."""
    return features_like(X, "X", model.names, model.n_inputs, model)


def features_like(
    X: Data, name: str, names: list[str] | None, width: int | None, model: Model
) -> Array:
    features = as_table(X, name, positions_of(names, column_names(X)))
    found = features.shape[1]
    if width is not None and found != width:
        hint = ": write a single row as [[x1, x2, ...]]" if found == 1 else ""
        kind = type(model).__name__
        raise ValueError(
            f"this {kind} takes {width} input(s) but got {found} a row in {name}{hint}"
        )
    return features


def positions_of(needed: list[str] | None, given: list[str] | None) -> list[int] | None:
    """Where each `needed` column is among the `given` ones, or None to take them in order."""
    if not needed or not given or given == needed:
        return None
    if are_default_names(given) and set(given) != set(needed):
        return None
    places: dict[str, list[int]] = {}
    for position, name in enumerate(given):
        places.setdefault(name, []).append(position)
    if any(len(places.get(name, [])) != 1 for name in needed):
        raise ValueError(f"the model needs one column each of {needed}, but got {given}")
    return [places[name][0] for name in needed]


def row_of(model: Model, x: Data) -> list[Any]:
    """One row's features as a list, however they were given."""
    if isinstance(x, list):
        row = x
    elif is_frame(x):
        row = features_of(model, x).ravel().tolist()
    elif hasattr(x, "items"):  # a dict, or one row of a DataFrame
        items = list(x.items())
        positions = positions_of(model.names, [str(key) for key, _ in items])
        row = [items[position][1] for position in positions or range(len(items))]
    elif isinstance(x, np.ndarray):
        row = x.ravel().tolist()
    else:
        row = list(x) if isinstance(x, Iterable) and not isinstance(x, str) else [x]
    if len(row) != model.n_inputs:
        raise ValueError(
            f"this {type(model).__name__} takes {model.n_inputs} input(s) but got {len(row)}: "
            "call it on one row, or use predict for many"
        )
    return row
