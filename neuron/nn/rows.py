"""Running a model, and a loss, on one row."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from enum import Enum
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

import numpy as np

from neuron.engine import Value
from neuron.engine.conveniences import Datum
from neuron.engine.functions import sigmoid
from neuron.engine.many import logits_behind
from neuron.engine.tracing import TracingError
from neuron.nn.losses import Loss, cross_entropy, half_mse, log_loss, softmax_loss

if TYPE_CHECKING:
    from neuron.nn.module import Module

T = TypeVar("T")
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


class Features(list[Any]):
    """A list on which 2 * x and x + x are refused: they would repeat it, and not double it."""

    def _refuse(self, _: object) -> NoReturn:
        raise TypeError("x is a list of features, so take one out to compute with it, as in x[0]")

    __mul__ = __rmul__ = __imul__ = _refuse

    def __add__(self, other: list[Any]) -> list[Any]:
        return self._refuse(other) if other is self else super().__add__(other)


def outputs_of(model: Module, row: Row) -> list[Value]:
    try:
        result = model(Features(row))
    except TracingError:
        raise
    except (TypeError, AttributeError) as as_list:
        if len(row) > 1:
            raise
        result = _on_a_bare_number(model, row[0], as_list)
    if result is None:
        raise TypeError(f"{type(model).__name__}.forward must return a Value, or a list of them")
    if isinstance(result, np.ndarray):
        return list(result.ravel())
    return list(result) if isinstance(result, (list, tuple)) else [result]


def _on_a_bare_number(model: Module, number: Value | float, as_list: Exception) -> object:
    """A model of one feature may take it bare."""
    try:
        return model(number)
    except TracingError as error:
        raise error from None
    except (TypeError, AttributeError) as bare:
        if str(bare) == str(as_list):  # so it has nothing to do with x
            raise as_list from None
        both = f"with x as a list: {as_list}. With x as the number itself: {bare}"
        raise TypeError(f"{type(model).__name__}.forward failed {both}") from bare


def with_methods_if_needed(run: Callable[[Row], T], row: Sequence[float]) -> T:
    """`run(row)`. Plain floats are quicker, but a model may call `x.sin()` on its data."""
    try:
        return run(row)
    except (TypeError, AttributeError):
        pass
    return run([Datum(number) for number in row])


def loss_of(outputs: Row, targets: Row, loss: Loss | None) -> Value:
    """One row's loss: the sum over its outputs."""
    require_outputs(len(outputs), len(targets))
    if loss is None:
        loss = USUAL_LOSS[output_kind(outputs)]
    elif not callable(loss):
        raise TypeError(f"loss must be a function such as neuron.mse, not {loss!r}")
    takes_the_whole_row = loss is cross_entropy or loss is softmax_loss
    first, *others = (
        [loss(outputs, targets)] if takes_the_whole_row else map(loss, outputs, targets)
    )
    total = sum(others, first)
    if not isinstance(total, Value):
        raise TypeError(f"the loss must return a Value that depends on the model, not {total!r}")
    return total


def row_loss(model: Module, row: Row, width: int, loss: Loss | None) -> Value:
    """`row` has that many features, and then the targets."""
    return loss_of(outputs_of(model, row[:width]), row[width:], loss)


def require_outputs(outputs: int, targets: int) -> None:
    if outputs != targets:
        raise ValueError(f"the model has {outputs} output(s) but y has {targets} column(s)")
