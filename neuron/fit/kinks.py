"""Descent on a cost that has kinks, where a slope says little about what lies beyond.

Each kink is rounded off, which makes the cost smooth, and the rounding is then shrunk in stages.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

import numpy as np

from neuron.data import Array
from neuron.engine import NumericalError
from neuron.fit.minimizer import quasi_newton
from neuron.fit.objective import Objective, Point
from neuron.fit.survey import Survey, noise_of

_SHRINK = 0.1  # from one stage to the next
_MOST_STAGES = 30
_FINE_ENOUGH = 1e-10  # what the last rounding adds, as a share of the cost
_ROUNDS = 8  # in a stage: each measures the curvature anew
_STEPS, _STEPS_A_PARAMETER, _MOST_STEPS = 40, 10, 600  # in a round
_SHORTEST_STEP = 1e-4  # of the one that would gain as much as the rounding adds
_SETTLED = 1e-3  # a round that gains less than this share of the rounding ends its stage
# In finding the first radii. In the last tries they may only shrink.
_TRIES, _LAST_TRIES, _LARGEST_FACTOR, _TOO_ROUND = 12, 6, 100.0, 2


def rounded_descent(
    objective: Objective, start: Point, survey: Survey, share: float
) -> Iterator[Point]:
    """The point after each stage. At first, the rounding adds that `share` to the cost."""
    theta, first = start[0].astype(float), float(abs(start[1][0])) or 1.0
    cost, level = _RoundedCost(objective), share * first
    try:
        cost.find_radii(theta, level)
        for _ in range(_MOST_STAGES):
            theta = _minimize(cost, theta, survey, level)
            result = objective(theta)
            yield theta, result
            floor = _FINE_ENOUGH * abs(result[0]) + noise_of(objective, (theta, result))
            added = cost.added(theta)
            if (added.sum() if len(added) else level) <= floor or not result.any():
                return
            level *= _SHRINK
            cost.radii *= np.minimum(_SHRINK, level / added)
    except NumericalError:  # rounding has moved the cost out of its domain
        return


def _minimize(cost: _RoundedCost, theta: Array, survey: Survey, level: float) -> Array:
    point = theta, cost(theta)
    steps = min(_STEPS + _STEPS_A_PARAMETER * len(theta), _MOST_STEPS)
    for _ in range(_ROUNDS):
        before = point[1][0]
        point, _ = survey.look(cost, point, level)
        tolerance = _SHORTEST_STEP * np.sqrt(level)
        path = quasi_newton(cost, point, survey.coordinates, tolerance, has_creases=True)
        *_, point = point, *islice(path, steps)
        if before - point[1][0] <= _SETTLED * level:
            break
    return point[0]


class _RoundedCost:
    def __init__(self, objective: Objective) -> None:
        self._replay, count = objective.replay.rounded
        self._table, self.radii = objective.table, np.ones(count)

    def _whole(self, theta: Array) -> Array:
        return np.asarray(self._replay.means(np.concatenate([theta, self.radii]), self._table))

    def __call__(self, theta: Array) -> Array:
        return self._whole(theta)[: 1 + len(theta)]

    def added(self, theta: Array) -> Array:
        """About how much the rounding of each kink adds to the cost."""
        return np.asarray(abs(self.radii * self._whole(theta)[1 + len(theta) :]))

    def find_radii(self, theta: Array, level: float) -> None:
        """Each kink has a unit of its own, so measure its radius by what it adds to the cost."""
        if not len(self.radii):
            return
        for turn in range(_TRIES + _LAST_TRIES):
            added = self.added(theta)
            factors = np.sqrt(level / len(added) / added).clip(1 / _LARGEST_FACTOR, _LARGEST_FACTOR)
            if added.sum() > _TOO_ROUND * level:
                # Under a maximum, one radius hides the others, and they would race to outgrow it.
                factors[added == 0] = 1 / _LARGEST_FACTOR if turn >= _TRIES else 1.0
            self.radii *= factors if turn < _TRIES else factors.clip(max=1.0)
        has_no_effect = self.radii >= _LARGEST_FACTOR ** (_TRIES - 1)
        self.radii[has_no_effect] = np.finfo(float).eps
