"""A model, a loss and the data, as one function from the parameters to the cost and gradient."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from neuron.batch.replay import Replay
from neuron.data import Array, require_finite
from neuron.engine import NumericalError, Op, Value
from neuron.engine.functions import sigmoid
from neuron.engine.many import logits_behind

Point = tuple[Array, Array]  # the parameters, and there the cost followed by its gradient

_ROWS_FOR_A_SIZE = 1000
LARGEST_CURVE = 50  # parameters: a larger model that is not linear is taken for a network
_COPIED_AT_ONCE = 8192  # rows, which stay in the cache while they are turned and checked
_WIDE = 16  # features: a wider table is only read by matrix products, which need it no turning


class Shape(NamedTuple):
    """A built-in model. Its parameters run layer by layer, each neuron's weights then its bias."""

    sizes: tuple[int, ...]
    bias: bool
    activations: tuple[str | Callable[[Value], Value], ...]


class LossKind(Enum):
    DISTANCE = "half_mse, mse or huber"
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
    loss_alone: Callable[[], Replay]  # from the outputs and the targets to the loss
    loss: LossKind

    # What the model knows about itself
    shape: Shape | None
    is_softmax: bool
    has_hidden_units: bool
    is_untouched: bool  # its weights are still the random ones that it was made with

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
    def rows(self) -> int:
        return int(self.table.shape[1])

    @cached_property
    def target_size(self) -> float:
        return float(np.abs(self.targets[:, :: 1 + self.rows // _ROWS_FOR_A_SIZE]).max()) or 1.0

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
        return self.loss is LossKind.OTHER and self.loss_alone().degree > 0

    @property
    def is_one_layer(self) -> bool:
        """Whether the features alone say how the cost is curved."""
        return self.shape is not None and len(self.shape.sizes) == 1 and not self.is_penalized

    def before(self, op: Op) -> Replay | None:
        """If every output comes from `op`, the replay of what goes into it."""
        outputs = self.predictor.program.outputs
        made = [each.inputs[0] for each in outputs if isinstance(each, Value) and each.op is op]
        return self.predictor.of(made) if len(made) == len(outputs) else None

    @cached_property
    def logits(self) -> Replay | None:
        """The replay of what goes into a last sigmoid or softmax."""
        found = logits_behind(self.predictor.program.outputs)
        return self.predictor.of(found) if found else self.before(sigmoid)

    @cached_property
    def is_linear(self) -> bool:
        """Whether the outputs, or their logits, are linear in the parameters."""
        return (self.logits or self.predictor).degree <= 1

    @property
    def is_network(self) -> bool:
        """Whether the parameters mean nothing one by one, so that nobody needs their very best."""
        return (self.has_hidden_units or len(self.start) > LARGEST_CURVE) and not self.is_linear

    @cached_property
    def is_convex(self) -> bool:
        """Whether the cost is known to be smooth and convex."""
        if self.loss is LossKind.OTHER:
            return False
        inner = self.logits if self.loss is LossKind.LOG else self.predictor
        return inner is not None and inner.degree <= 1

    @property
    def has_kinks(self) -> bool:
        return not self.is_convex and any(op.is_piecewise for op in self.replay.operations)

    def on_rows(self, most: int) -> Objective:
        """The same on at most that many rows: always the same ones, picked at random."""
        if self.rows <= most:
            return self
        chosen = np.random.default_rng(0).choice(self.rows, most, replace=False, shuffle=False)
        return replace(self, table=self.table[:, np.sort(chosen)])

    @cached_property
    def baseline(self) -> tuple[float, float]:
        """The cost of perfect predictions, and how much more it costs to predict the mean of y.

        Both are 0 for a loss that has no such scale.
        """
        targets = self.targets.astype(float, copy=False)
        means = [np.broadcast_to(mean, self.rows) for mean in targets.mean(axis=1)]
        try:
            plain, perfect = (
                float(self.loss_alone().rows(self.start, [*outputs, *targets]).mean())
                for outputs in (means, targets)
            )
        except NumericalError:
            return 0.0, 0.0
        varies = np.ptp(targets, axis=1).any()
        return (perfect, plain - perfect) if varies and plain > perfect else (0.0, 0.0)

    def unexplained(self, cost: float) -> float:
        """`cost` on a scale where 0 is perfect, and 1 is no better than the mean."""
        perfect, length = self.baseline
        return float(cost - perfect) / length if length else 0.0

    def jacobian(self, outputs: Replay, theta: Array, rows: Array | slice = slice(None)) -> Array:
        """For each output: itself and then its slope for each parameter, in each of those rows."""
        table = self.table[: outputs.sizes[1], rows].astype(float, copy=False)
        singles = [outputs.of([each]) for each in outputs.program.outputs]
        return np.array([single.rows(theta, table, slopes=True) for single in singles])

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
