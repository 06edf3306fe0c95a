"""A model, a loss and the data, as one function from the parameters to the cost and gradient."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from neuron.batch.replay import Replay, replay_of
from neuron.batch.tracing import trace
from neuron.data import Array, require_finite
from neuron.engine import NumericalError, Value
from neuron.engine.functions import sigmoid
from neuron.fit.history import ConvergenceWarning, History
from neuron.nn.losses import BUILT_IN_LOSSES, Loss, label_loss, log_loss


class Shape(NamedTuple):
    """A built-in model. Its parameters run layer by layer, each neuron's weights then its bias."""

    sizes: tuple[int, ...]
    bias: bool
    activations: tuple[str, ...]

    @property
    def output(self) -> str:
        return self.activations[-1]


class Objective:
    replay: Replay  # of one row's loss
    predictor: Callable[[], Replay]

    def __init__(
        self,
        parameters: list[Value],
        features: Array,
        targets: Array,
        names: list[str] | None,
        shape: Shape | None,
    ) -> None:
        self.parameters, self.names, self.shape = parameters, names, shape
        self.start = numbers_of(parameters)
        self.stored = False
        rows, self.width = features.shape
        # Our own copy, with a feature or a target in each row. A wide table is only ever read by
        # matrix products, which do not need it turned.
        order: Literal["F", "C"] = "F" if self.width > 16 else "C"
        self.table = np.empty((self.width + targets.shape[1], rows), order=order)
        for start in range(0, rows, 8192):
            part = self.table[:, start : start + 8192]
            part[: self.width] = features[start : start + 8192].T
            part[self.width :] = targets[start : start + 8192].T
            if not np.isfinite(part).all():
                require_finite(features, "X", names)
                require_finite(targets, "y")

    def __call__(self, theta: Array) -> Array:
        """The cost at the parameters `theta`, followed by its gradient."""
        return self.replay.mean_and_grad(theta, self.table)

    def use_loss(self, loss: Loss) -> None:
        self.loss, self.is_penalized = loss, False
        if callable(loss) and not self.has_built_in_loss:
            self.is_penalized = (
                replay_of(
                    trace(lambda row: [loss(*row)], self.parameters, 2), len(self.parameters), 2
                ).degree
                > 0
            )
        if self.is_penalized:  # the data alone no longer says how the cost is curved
            self.shape = None

    @property
    def has_one_layer(self) -> bool:
        return self.shape is not None and len(self.shape.sizes) == 1

    @property
    def is_linear(self) -> bool:
        """Whether the predictions, or their logits, are linear in the parameters."""
        return (self.predictor().before(sigmoid) or self.predictor()).degree <= 1

    @property
    def is_neuron(self) -> bool:
        return self.shape is not None and self.shape.sizes == (1,)

    @property
    def output(self) -> str:
        """The activation of a built-in model's last layer."""
        return self.shape.output if self.shape else ""

    @property
    def classifies(self) -> bool:
        return self.loss in (log_loss, label_loss)

    @property
    def has_built_in_loss(self) -> bool:
        return self.loss in BUILT_IN_LOSSES

    def sample(self, rows: int) -> Array:
        """At most that many rows of the table, evenly spread."""
        return self.table[:, :: 1 + self.table.shape[1] // rows]

    def new_history(self) -> History:
        return History([p.label or f"p{i}" for i, p in enumerate(self.parameters, 1)])

    def store(self, theta: Array) -> None:
        for parameter, number in zip(self.parameters, theta.astype(float).tolist()):
            parameter.data = number
        self.stored = True


def numbers_of(parameters: list[Value]) -> Array:
    numbers = np.array([parameter.data for parameter in parameters])
    for index in np.flatnonzero(~np.isfinite(numbers))[:1]:
        raise NumericalError(f"the parameter {parameters[index]!r} is not finite")
    return numbers


def warn(message: str) -> None:
    """Warn at the line where the user called `fit`."""
    warnings.warn(message, ConvergenceWarning, stacklevel=4)
