"""A model, a loss and the data, as one function from the parameters to the cost and gradient."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from neuron.batch.replay import Replay
from neuron.data import Array, require_finite
from neuron.engine import NumericalError, Value

Point = tuple[Array, Array]  # the parameters, and there the cost followed by its gradient

LARGEST_CURVE = 50  # parameters: a larger model that is not linear is taken for a network
_ROWS_FOR_A_SIZE = 1000
_COPIED_AT_ONCE = 8192  # rows, which stay in the cache while they are turned and checked
_WIDE = 16  # features: a wider table is only read by matrix products, which need it no turning


class Shape(NamedTuple):
    """A built-in model. Its parameters run layer by layer, each neuron's weights then its bias."""

    sizes: tuple[int, ...]
    bias: bool
    activations: tuple[str | Callable[[Value], Value], ...]


class LossKind(Enum):
    SQUARED = "half_mse or mse"
    HUBER = "huber"
    LOG = "log_loss or cross_entropy"
    OTHER = "a user's own"


@dataclass
class Objective:
    """`table` has a feature or a target in each of its rows, and an example in each column."""

    parameters: list[Value]
    start: Array  # their numbers
    table: Array
    width: int  # how many features there are
    names: list[str] | None  # of the features

    replay: Replay  # from one example to its loss
    predictor: Replay  # from the features to the outputs
    judge: Callable[[], Replay]  # from the outputs and the targets to the loss
    loss: LossKind

    # What the model knows about itself
    shape: Shape | None
    is_softmax: bool
    has_hidden_units: bool
    is_untouched: bool  # its weights are still the random ones that it was made with

    _yardstick: tuple[float, float] | None = field(default=None, init=False)

    def __call__(self, theta: Array) -> Array:
        """The cost at the parameters `theta`, followed by its gradient."""
        return np.asarray(self.replay.means(theta, self.table))

    @property
    def features(self) -> Array:
        return self.table[: self.width]

    @property
    def targets(self) -> Array:
        return self.table[self.width :]

    @property
    def some_targets(self) -> Array:
        """Enough of them to tell their size."""
        return self.targets[:, :: 1 + self.rows // _ROWS_FOR_A_SIZE]

    @property
    def rows(self) -> int:
        return int(self.table.shape[1])

    @property
    def labels(self) -> list[str]:
        return [p.label or f"p{i}" for i, p in enumerate(self.parameters, 1)]

    @property
    def output(self) -> object:
        """The activation of a built-in model's last layer."""
        return self.shape.activations[-1] if self.shape else None

    @cached_property
    def is_penalized(self) -> bool:
        """Whether the loss reads the parameters, and not just the outputs."""
        return self.loss is LossKind.OTHER and self.judge().degree > 0

    @property
    def is_one_layer(self) -> bool:
        """Whether the features alone say how the cost is curved."""
        return self.shape is not None and len(self.shape.sizes) == 1 and not self.is_penalized

    @cached_property
    def is_linear(self) -> bool:
        """Whether the outputs, or their logits, are linear in the parameters."""
        return (self.predictor.logits or self.predictor).degree <= 1

    @property
    def is_network(self) -> bool:
        """Whether the parameters mean nothing one by one, so that nobody needs their very best."""
        return (self.has_hidden_units or len(self.start) > LARGEST_CURVE) and not self.is_linear

    @cached_property
    def is_convex(self) -> bool:
        """Whether the cost is known to be one smooth bowl."""
        if self.loss is LossKind.OTHER:
            return False
        inner = self.predictor.logits if self.loss is LossKind.LOG else self.predictor
        return inner is not None and inner.degree <= 1

    def on_rows(self, most: int) -> Objective:
        """The same on at most that many rows: always the same ones, picked at random."""
        if self.rows <= most:
            return self
        chosen = np.random.default_rng(0).choice(self.rows, most, replace=False, shuffle=False)
        return replace(self, table=self.table[:, np.sort(chosen)])

    def yardstick(self, theta: Array) -> tuple[float, float]:
        """The cost of perfect predictions, and how much more it costs to predict the targets' mean.

        Both are 0 for a loss that has no such scale.
        """
        if self.is_penalized:
            return self._measure_yardstick(theta)
        if self._yardstick is None:
            self._yardstick = self._measure_yardstick(theta)
        return self._yardstick

    def _measure_yardstick(self, theta: Array) -> tuple[float, float]:
        targets = self.targets.astype(float, copy=False)
        means = [np.broadcast_to(mean, self.rows) for mean in targets.mean(axis=1)]
        try:
            plain, perfect = (
                float(self.judge().rows(theta, [*outputs, *targets]).mean())
                for outputs in (means, targets)
            )
        except NumericalError:
            return 0.0, 0.0
        varies = np.ptp(targets, axis=1).any()
        return (perfect, plain - perfect) if varies and plain > perfect else (0.0, 0.0)

    def unexplained(self, theta: Array, cost: float) -> float:
        """`cost` on that yardstick: 0 is perfect, and 1 is no better than the mean."""
        perfect, length = self.yardstick(theta)
        return float(cost - perfect) / length if length else 0.0

    def cost(self, theta: Array) -> float:
        """The cost alone, or infinity where it has no value."""
        try:
            return float(self.replay.rows(theta.astype(float), self.table).mean())
        except NumericalError:
            return math.inf

    def store(self, theta: Array) -> None:
        for parameter, number in zip(self.parameters, theta.astype(float).tolist()):
            parameter.data = number


def table_of(
    features: Array, targets: Array, names: list[str] | None, words: tuple[str, str]
) -> Array:
    """A copy of the data of our own, turned as `Objective` needs it."""
    rows, width = features.shape
    order: Literal["F", "C"] = "F" if width > _WIDE else "C"
    table = np.empty((width + targets.shape[1], rows), order=order)
    for start in range(0, rows, _COPIED_AT_ONCE):
        some = slice(start, start + _COPIED_AT_ONCE)
        table[:width, some], table[width:, some] = features[some].T, targets[some].T
        if not np.isfinite(table[:, some]).all():
            require_finite(features, words[0], names)
            require_finite(targets, words[1])
    return table


def numbers_of(parameters: list[Value]) -> Array:
    numbers = np.array([parameter.data for parameter in parameters])
    if not np.isfinite(numbers).all():
        culprit = parameters[int(np.isfinite(numbers).argmin())]
        raise NumericalError(f"the parameter {culprit!r} is not finite")
    return numbers
