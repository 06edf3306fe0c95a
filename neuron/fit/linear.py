"""Fitting a model whose outputs, or their logits, are linear in its parameters."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from neuron.data import Array
from neuron.fit.bfgs import bfgs
from neuron.fit.conditioning import Coordinates, Whitening
from neuron.fit.objective import LossKind, Objective, Point, Shape
from neuron.fit.settling import SAMPLE_ROWS, end_of, whitened

_FAR_FROM_ZERO = 8  # spreads: the level of such a feature is subtracted
_SMALL_TABLE = 2000  # numbers: extra digits cost little here
_ULPS = 32  # the shortest step of a line, in roundings of the targets
_FINE_STEP, _SHORT_STEP, _ROUGH_STEP = 1e-10, 1e-8, 1e-4  # of logits
_LEVEL, _EXACT = 1e-13, 1e-12  # a squared slope beside the cost; a slope beside the targets
_PENALTIES = 9  # each a tenth of the one before
_DOUBLINGS, _NO_LOSS = 14, 1e-9


class ConvexLayer:
    """One layer with a convex cost, of which the features alone say how it is curved.

    It alters the objective's own copy of the data, to keep the digits that w·x + b would lose.
    """

    def __init__(self, objective: Objective, shape: Shape, whitening: Whitening) -> None:
        is_small = objective.table.size <= _SMALL_TABLE
        self._objective, self._shortest = objective, _FINE_STEP if is_small else _SHORT_STEP
        is_far = np.abs(whitening.means) > _FAR_FROM_ZERO * whitening.spreads
        shift = whitening.means * is_far * shape.bias  # within a factor of 2, subtracting is exact
        for index in np.flatnonzero(shift):
            objective.table[index] -= shift[index]
        whitening.means = whitening.means - shift
        if objective.loss is not LossKind.LOG:
            if is_small:
                objective.table = objective.table.astype(np.longdouble)
            self._shortest = _ULPS * np.finfo(objective.table.dtype).eps * objective.target_size
        self._shift = np.append(shift, [0] * shape.bias).astype(np.longdouble)
        self.start = objective.start.astype(objective.table.dtype)
        neurons = self.start.reshape(-1, len(self._shift))
        neurons[:, -1] += neurons @ self._shift
        # A sigmoid's slope is ¼ at most, and a softmax's starts at 1 / classes. The cost is
        # curved that much less.
        ease = {"sigmoid": 4, "softmax": shape.sizes[0]}.get(str(objective.output), 1)
        scales = np.full(len(self.start), math.sqrt(ease))
        self._coordinates = Coordinates(scales, whitening.matrix(), shape.sizes[0])

    def unshifted(self, theta: Array, result: Array) -> Point:
        if self._shift.any():
            theta, result = theta.astype(np.longdouble), result.astype(np.longdouble)
            neurons, slopes = (each.reshape(-1, len(self._shift)) for each in (theta, result[1:]))
            neurons[:, -1] -= neurons @ self._shift
            slopes += slopes[:, -1:] * self._shift
        return theta, result

    def descend(self, start: Point) -> Iterator[Point]:
        return bfgs(self._objective, start, self._coordinates, self._shortest)

    def is_minimum(self, point: Point) -> bool:
        """A convex cost lies above its tangent, so the slope bounds what there is to gain."""
        slope, cost = self._coordinates.gradient(point[1][1:]), point[1][0]
        return bool(slope.dot(slope) <= _LEVEL * cost + (_EXACT * self._objective.target_size) ** 2)


def ridge_path(objective: Objective) -> Iterator[Point]:
    """For separable classes: the minimum under an ever weaker penalty, which favours a wide margin.

    Once every row is on its right side, the weights are only made larger.
    """
    theta, logits = np.zeros(len(objective.start)), objective.logits
    assert logits is not None
    slopes = objective.on_rows(5 * SAMPLE_ROWS).jacobian(logits, theta)[:, 1:]
    penalties = slopes.var(axis=2).max(axis=0) / objective.rows  # as on standardized features
    coordinates = whitened(objective, theta)

    def cost(theta: Array) -> Array:
        return objective(theta) + np.r_[(penalties * theta).dot(theta) / 2, penalties * theta]  # type: ignore[no-any-return]

    for _ in range(_PENALTIES):
        start = theta, cost(theta)
        theta, _ = end_of(start, bfgs(cost, start, coordinates, _ROUGH_STEP), SAMPLE_ROWS)
        is_all_right = objective.cost(theta * 2**_DOUBLINGS) < _NO_LOSS / objective.rows
        for doublings in range(1 + _DOUBLINGS * is_all_right):
            yield theta * 2**doublings, objective(theta * 2**doublings)
        penalties /= 10
