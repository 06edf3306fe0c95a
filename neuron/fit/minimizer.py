"""Descent that chooses its own steps: L-BFGS, which learns the curvature from the gradients."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable, Iterator

import numpy as np

from neuron.data import Array
from neuron.engine import NumericalError
from neuron.fit.conditioning import Coordinates

Point = tuple[Array, Array]  # the parameters, then the cost and gradient there
_MEMORY = 20  # how many past steps inform the next
_TRIALS = 60


def descend(
    objective: Callable[[Array], Array], start: Point, coordinates: Coordinates, tolerance: float
) -> Iterator[Point]:
    """Each point on the way down, until the next step would be shorter than `tolerance`."""
    theta, result = start
    gradient = coordinates.gradient(result[1:])
    past: deque[tuple[Array, Array, float]] = deque(maxlen=_MEMORY)
    lowest, flattest, idle = result[0], math.inf, 0
    level = 1e-40 * gradient.dot(gradient)
    # After five steps with no new best cost or slope, only rounding is left.
    while idle < 5 and flattest > level:
        step = _newton_step(gradient, past)
        length = math.sqrt(step.dot(step))
        if not length > (tolerance if past else 0):
            return
        found = _line_search(objective, (theta, result), coordinates.step(step), tolerance / length)
        if found is None:
            if not past:
                return
            past.clear()
            continue
        distance, (theta, result) = found
        previous, gradient = gradient, coordinates.gradient(result[1:])
        step, change = distance * step, gradient - previous
        if (curvature := step.dot(change)) > 0:
            past.append((step, change, curvature))
        steepness = gradient.dot(gradient)
        idle = 0 if result[0] < lowest or steepness < flattest / 2 else idle + 1
        lowest, flattest = min(lowest, result[0]), min(flattest, steepness)
        yield theta, result


def _newton_step(gradient: Array, past: deque[tuple[Array, Array, float]]) -> Array:
    """−gradient, divided by the curvature that the past steps have met."""
    result, weights = -gradient, []
    for step, change, curvature in reversed(past):
        weights.append(step.dot(result) / curvature)
        result -= weights[-1] * change
    if past:
        _, change, curvature = past[-1]
        result *= curvature / change.dot(change)
    for (step, change, curvature), weight in zip(past, reversed(weights)):
        result += (weight - change.dot(result) / curvature) * step
    return result


def _line_search(
    objective: Callable[[Array], Array], start: Point, direction: Array, shortest: float
) -> tuple[float, Point] | None:
    """A distance along `direction` at which the cost is lower and the slope has eased."""
    theta, cost, slope = start[0], start[1][0], start[1][1:].dot(direction)
    near, near_slope, far, far_slope = 0.0, slope, math.inf, math.nan
    distance, best = 1.0, None
    for _ in range(_TRIALS):
        trial = theta + distance * direction
        try:
            result = objective(trial)
            rise, new_slope = result[0] - cost, result[1:].dot(direction)
        except NumericalError:  # outside the model's domain
            rise = new_slope = math.nan
        # Near the minimum the cost is flat to within rounding, but its slope is still telling.
        flat = rise <= 1e-12 * abs(cost) and new_slope <= -0.5 * slope
        if rise <= 1e-4 * distance * slope or flat:
            best = distance, (trial, result)
            if new_slope >= 0.9 * slope:
                break
            near, near_slope = distance, new_slope
        else:
            far, far_slope = distance, new_slope
        if far - near < shortest:
            break
        share = near_slope / (near_slope - far_slope) if far_slope > 0 else 0.1
        distance = near + np.clip(share, 0.1, 0.9) * (far - near) if far < math.inf else 8 * near
    return best
