"""The loss of one prediction. A cost J is the mean of a loss over the rows."""

from collections.abc import Callable
from typing import Any

import numpy as np

from neuron.data import Array
from neuron.engine.core import OPS, Function, Value, log, maximum, minimum, sigmoid, softplus

Loss = Callable[[Any, Any], Value]
_probability, _step = OPS["probability"], OPS["step"]


class Call(Value):
    """The result of `function(*arguments)`, which a diagram shows as one step called `text`."""

    __slots__ = ("arguments", "function", "text")
    binding = (4, 0, 0)

    def __init__(self, result: Value, text: str, function: Function, *arguments: Any) -> None:
        for slot in Value.__slots__:
            setattr(self, slot, getattr(result, slot))
        self.text, self.function, self.arguments = text, function, arguments


def half_mse(prediction: Value, target: Value | float) -> Value:
    """(ŷ − y)² / 2. The half cancels in the derivative, which is then the error itself."""
    return (prediction - target) ** 2 / 2


def mse(prediction: Value, target: Value | float) -> Value:
    """(ŷ − y)²."""
    return (prediction - target) ** 2


def huber(prediction: Value, target: Value | float, delta: float = 1.0) -> Value:
    """`half_mse` for errors up to `delta`, and a straight line beyond, so outliers pull less."""
    if not delta > 0:
        raise ValueError(f"delta must be above 0, not {delta}")
    return _huber(prediction - target, delta)


def _huber(error: Any, delta: float) -> Value:
    clipped = minimum(maximum(error, -delta), delta)
    loss: Value = clipped * (error - clipped / 2)
    return Call(loss, "huber({0})", _huber, error, delta) if isinstance(loss, Value) else loss


def log_loss(prediction: Value, target: Value | float) -> Value:
    """−y·log(p) − (1 − y)·log(1 − p), for a probability p and a target y from 0 to 1."""
    return _log_loss(prediction, target, is_label=False)


def label_loss(prediction: Value, label: Value | float) -> Value:
    """`log_loss` for a target known to be 0 or 1, where only one of its two terms is needed."""
    return _log_loss(prediction, label, is_label=True)


def _log_loss(prediction: Any, target: Any, is_label: bool) -> Value:
    if isinstance(prediction, Value) and prediction.op is sigmoid:
        # Far out, the probability has rounded to 0 or 1, but its input is still exact.
        return _from_logit(prediction.inputs[0], target, is_label)
    p, y = _probability(prediction), _probability(target)
    # A term with no weight counts for 0 even where its log has no value: the step makes it log(1).
    loss: Value = -y * log(p + (1 - _step(y + p))) - (1 - y) * log(1 - p + (1 - _step(2 - y - p)))
    if not isinstance(loss, Value):
        return loss
    return Call(loss, "log_loss({0}, {1})", log_loss, prediction, target)


def _from_logit(z: Any, target: Any, is_label: bool = False) -> Value:
    if is_label or (not isinstance(target, Value) and target in (0, 1)):
        loss = softplus((1 - 2 * target) * z)
    else:
        y = _probability(target)
        loss = y * softplus(-z) + (1 - y) * softplus(z)
    return Call(loss, "log_loss(sigmoid({0}), {1})", _from_logit, z, target)


BUILT_IN_LOSSES = half_mse, mse, huber, log_loss, label_loss


def are_labels(targets: Array) -> bool:
    """Whether all are exactly 0 or 1. Raise if any cannot be a probability."""
    if ((targets == 0) | (targets == 1)).all():
        return True
    for row, column in np.argwhere((targets < 0) | (targets > 1))[:1]:
        raise ValueError(
            f"a probability needs targets from 0 to 1, but y is {targets[row, column]:g} in row "
            f"{row} (counting from 0): write the two classes as 0 and 1"
        )
    return False
