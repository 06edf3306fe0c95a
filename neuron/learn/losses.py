"""The loss of one prediction. A cost J is the mean of a loss over the rows."""

from collections.abc import Callable
from typing import Any

from neuron.engine import Value, log, maximum, minimum, sigmoid, softplus

Loss = Callable[[Any, Any], Value]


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
    error = prediction - target
    clipped: Value = minimum(maximum(error, -delta), delta)
    return clipped * (error - clipped / 2)


def log_loss(prediction: Value, target: Value | float) -> Value:
    """−y·log(p) − (1 − y)·log(1 − p), for a probability p and a target y from 0 to 1."""
    if not isinstance(target, Value):
        if not 0 <= target <= 1:
            raise ValueError(f"log_loss needs a target from 0 to 1, not {target}")
        if target in (0, 1):
            return label_loss(prediction, target)
    return target * label_loss(prediction, 1.0) + (1 - target) * label_loss(prediction, 0.0)


def label_loss(prediction: Value, label: Value | float) -> Value:
    """`log_loss` for a target of exactly 0 or 1, where only one of its two terms is needed."""
    if isinstance(prediction, Value) and prediction.op is sigmoid:
        # Far out, the probability has rounded to 0 or 1, but its input is still exact.
        loss: Value = softplus((1 - 2 * label) * prediction.inputs[0])
    else:
        loss = -log((2 * label - 1) * prediction + (1 - label))
    return loss
