"""The loss of one prediction. A cost J is the mean of a loss over the rows."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from neuron.engine import NumericalError, Op, Value, dot, maximum, minimum
from neuron.engine.functions import (
    built_in,
    complement,
    from_log_probability,
    log,
    one_minus_exp,
    sigmoid,
    softplus,
    step,
    times_log,
)
from neuron.engine.reals import as_float
from neuron.engine.records import ANY, PRODUCT, SUM
from neuron.engine.symbolic import composite

Loss = Callable[..., Value]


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
    if not isinstance(delta, Value) and as_float(delta) == 1:
        return _huber(prediction - target)
    return _huber_with_delta(prediction - target, delta)


def log_loss(prediction: Value, target: Value | float) -> Value:
    """−y·log(p) − (1 − y)·log(1 − p), for a probability p and a target y from 0 to 1."""
    return _log_loss(prediction, target)


def cross_entropy(
    prediction: Value | Sequence[Value], target: Value | float | Sequence[Value | float]
) -> Value:
    """−Σ y·log(p), for probabilities p such as `softmax` gives.

    `target` is the position of the right class, or a weight for each class. On one probability
    and its weight, this is that one term of the sum.
    """
    if isinstance(prediction, Iterable):
        probabilities = list(prediction)
    else:
        return _weighted_surprise([prediction], [target])
    if not isinstance(target, Iterable):
        if isinstance(target, Value) or target not in range(len(probabilities)):
            last = len(probabilities) - 1
            raise ValueError(f"the class must be a whole number from 0 to {last}, not {target!r}")
        return -_log(probabilities[int(target)])
    weights = list(target)
    if len(weights) != len(probabilities):
        raise ValueError(f"there are {len(probabilities)} probabilities but {len(weights)} targets")
    return _weighted_surprise(probabilities, weights)


def _weighted_surprise(probabilities: list[Any], weights: list[Any]) -> Value:
    # A term with no weight counts for 0, and its log need not even have a value.
    terms = [(p, y) for p, y in zip(probabilities, weights) if isinstance(y, Value) or y != 0]
    if not terms:
        return 0 * probabilities[0]  # type: ignore[no-any-return]
    (p, y), *others = terms
    if not others and not isinstance(y, Value) and y == 1:
        return -_log(p)
    return -dot([y for _, y in terms], [_log(p, y) for p, y in terms])


def _log(probability: Value | float, weight: Value | float = 1.0) -> Value:
    if isinstance(probability, Value) and probability.op in log.skips:
        return probability.log()
    p = _probability(probability)
    return log(p + (1 - step(weight + p))) if isinstance(weight, Value) else log(p)


def _require_probability(number: float) -> float:
    if not 0 <= number <= 1:
        raise NumericalError(f"probability({number!r}) is not from 0 to 1")
    return number


_probability = built_in(
    Op("probability", _require_probability, lambda p: 1.0, text="{0}"),
    lambda p, lib: p + 0 * lib.sqrt(p * (1 - p)),  # the root fails for any other number
)


def _clipped_square(error: Value, delta: Value | float) -> Value:
    clipped = minimum(maximum(error, -delta), delta)
    return clipped * (error - clipped / 2)


def _from_probability(prediction: Value, target: Value) -> Value:
    p, y = _probability(prediction), _probability(target)
    return -times_log(y, p) - times_log(1 - y, complement(p))


def _from_logit(logit: Value, target: Value) -> Value:
    """The loss for the nearer of 0 and 1, and what the rest of a soft target adds to it."""
    y = _probability(target)
    label = step(y - 0.5)
    return softplus((1 - 2 * label) * logit) + (label - y) * logit


def _from_log(log_p: Value, target: Value) -> Value:
    y = _probability(target)
    return -y * log_p - times_log(1 - y, one_minus_exp(log_p))


# Each is one node, so that a picture shows a loss as one step.
_huber = composite("huber", lambda error: _clipped_square(error, 1.0), arity=1)
_huber_with_delta = composite("huber_with_delta", _clipped_square, 2, text="huber({0}, 0, {1})")
_log_loss = composite("log_loss", _from_probability, arity=2)
_logit_loss = composite(
    "logit_loss", _from_logit, 2, "log_loss(sigmoid({0}), {1})", slope="sigmoid({0}) − {1}"
)
_logit_loss.derivatives[0].precedence = SUM, ANY, PRODUCT  # type: ignore[attr-defined]
_log_loss.skips = {
    sigmoid: _logit_loss,
    from_log_probability: composite("log_loss_of_log", _from_log, 2, "log_loss(exp({0}), {1})"),
}
