"""Descent that chooses its own steps: BFGS, which learns the curvature from the gradients."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterator

import numpy as np

from neuron.data import Array
from neuron.engine import NumericalError
from neuron.fit.conditioning import Coordinates
from neuron.fit.descent import Cost
from neuron.fit.objective import Point

_MEMORY = 20  # how many past steps inform the next
_MOST_IDLE = 5  # steps with no new best cost or slope, after which only rounding is left
_LEVEL = 1e-40  # of the first slope squared
ROUNDING = 1e-12  # of a cost, with a margin

_TRIALS = 60  # along one line
_ENOUGH_FALL, _ENOUGH_EASING = 1e-4, 0.9  # Wolfe's conditions, as shares of the first slope
_GROWTH, _LEAST_SHARE = 8, 0.1


class _LimitedMemory:
    """L-BFGS: the curvature that the last few steps have met, and elsewhere that of the latest."""

    def __init__(self, size: int) -> None:
        self._past: deque[tuple[Array, Array, float]] = deque(maxlen=_MEMORY)

    def learn(self, step: Array, change: Array, curvature: float) -> None:
        self._past.append((step, change, curvature))

    def newton_step(self, gradient: Array) -> Array:
        """−gradient, divided by the curvature."""
        result, weights = -gradient, []
        for step, change, curvature in reversed(self._past):
            weights.append(step.dot(result) / curvature)
            result -= weights[-1] * change
        if self._past:
            _, change, curvature = self._past[-1]
            result *= curvature / change.dot(change)
        for (step, change, curvature), weight in zip(self._past, reversed(weights)):
            result += (weight - change.dot(result) / curvature) * step
        return result


class _FullMemory:
    """BFGS: all that every step has met. It takes a matrix, but it can follow a kink."""

    def __init__(self, size: int) -> None:
        self._inverse = np.eye(size)

    def learn(self, step: Array, change: Array, curvature: float) -> None:
        turned = self._inverse.dot(change) / curvature
        half = np.outer(step, (1 / curvature + turned.dot(change) / curvature) / 2 * step - turned)
        self._inverse += half + half.T

    def newton_step(self, gradient: Array) -> Array:
        return np.asarray(-self._inverse.dot(gradient))


def bfgs(
    cost: Cost,
    start: Point,
    coordinates: Coordinates,
    tolerance: float = 0.0,
    has_full_memory: bool = False,
) -> Iterator[Point]:
    """Each point on the way down, until the next step would be shorter than `tolerance`."""
    theta, result = start
    gradient = coordinates.gradient(result[1:])
    kind = _FullMemory if has_full_memory else _LimitedMemory
    memory, has_learned = kind(len(gradient)), False
    lowest, flattest, idle = result[0], math.inf, 0
    level = _LEVEL * gradient.dot(gradient)
    while idle < _MOST_IDLE and flattest > level:
        step = memory.newton_step(gradient)
        length = math.sqrt(step.dot(step))
        if not length > (tolerance if has_learned else 0):
            return
        found = _line_search(cost, (theta, result), coordinates.step(step), tolerance / length)
        if found is None:
            if not has_learned:
                return
            memory, has_learned = kind(len(gradient)), False
            continue
        distance, (theta, result) = found
        previous, gradient = gradient, coordinates.gradient(result[1:])
        step, change = distance * step, gradient - previous
        if (curvature := step.dot(change)) > 0:
            memory.learn(step, change, curvature)
            has_learned = True
        steepness = gradient.dot(gradient)
        idle = 0 if result[0] < lowest or steepness < flattest / 2 else idle + 1
        lowest, flattest = min(lowest, result[0]), min(flattest, steepness)
        yield theta, result


def _line_search(
    cost: Cost, start: Point, direction: Array, shortest: float
) -> tuple[float, Point] | None:
    """A distance along `direction` at which the cost is lower and the slope has eased."""
    theta, height, slope = start[0], start[1][0], start[1][1:].dot(direction)
    near, near_slope, far, far_slope = 0.0, slope, math.inf, math.nan
    distance, best = 1.0, None
    for _ in range(_TRIALS):
        trial = theta + distance * direction
        try:
            result = cost(trial)
            rise, new_slope = result[0] - height, result[1:].dot(direction)
        except NumericalError:  # outside the model's domain
            rise = new_slope = math.nan
        # Near the minimum the cost is flat to within rounding, but its slope is still telling.
        is_flat = rise <= ROUNDING * abs(height) and new_slope <= -slope / 2
        if rise <= _ENOUGH_FALL * distance * slope or is_flat:
            best = distance, (trial, result)
            if new_slope >= _ENOUGH_EASING * slope:
                break
            near, near_slope = distance, new_slope
        else:
            far, far_slope = distance, new_slope
        if far - near < shortest or (rise == 0 and np.array_equal(trial, theta) and far < math.inf):
            break
        # Go where a straight line through the two slopes crosses 0, but keep clear of the ends.
        share = near_slope / (near_slope - far_slope) if far_slope > 0 else _LEAST_SHARE
        share = min(max(share, _LEAST_SHARE), 1 - _LEAST_SHARE)
        distance = near + share * (far - near) if far < math.inf else _GROWTH * near
    return best
