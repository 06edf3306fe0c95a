"""Gradient descent itself, and the rate above which it cannot settle."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import numpy as np

from neuron.data import Array
from neuron.engine import NumericalError
from neuron.fit.objective import Objective, Point

Cost = Callable[[Array], Array]  # from the parameters to the cost, followed by its gradient
Update = Callable[[Array, Array], Array]  # from the parameters and the gradient to new parameters

_DIRECTIONS = 30  # tried for the steepest curvature, which is exact for up to so many parameters
_FAR = 2.0**60  # a quadratic's gradient is linear, so a long stride only reduces the rounding
_NUDGE, _LEAST_NUDGE = 1e-4, 1e-7  # a share of the largest parameter, and a plain distance


def descent(cost: Cost, update: Update, theta: Array) -> Iterator[Point]:
    """The start, and then the point after each step, without end."""
    while True:
        result = cost(theta)
        yield theta, result
        theta = update(theta, result[1:])


def steepest_curvature(objective: Objective, theta: Array) -> float:
    """The cost's second derivative at `theta`, in the direction where it is largest in size.

    At a rate above 2 over this, each step overshoots by more than the one before.
    """
    if objective.replay.degree <= 2:
        theta, stride = np.zeros_like(theta), _FAR
    else:
        stride = max(_NUDGE * np.abs(theta).max(), _LEAST_NUDGE)
    gradient = objective(theta)[1:]
    # A direction turns toward the steepest when it is multiplied by the curvature. So take each
    # new direction from how the gradient changed along the last one.
    directions: list[Array] = []
    changes = []
    change = np.linspace(1, 2, len(theta))
    for _ in range(min(len(theta), _DIRECTIONS)):
        # QR gives one at right angles to the others, even where the change has no such part.
        directions.append(np.linalg.qr(np.transpose([*directions, change]))[0][:, -1])
        change = (objective(theta + stride * directions[-1])[1:] - gradient) / stride
        changes.append(change)
    curvatures = np.linalg.eigvalsh(np.inner(directions, changes))
    return float(max(curvatures, key=abs))


def stable_rate(objective: Objective, theta: Array, momentum: float = 0.0) -> float | None:
    """It is known where the cost is quadratic, and so curved alike everywhere."""
    if objective.replay.degree > 2:
        return None
    try:
        steepest = steepest_curvature(objective, theta)
    except NumericalError:
        return None
    return 2 * (1 + momentum) / steepest if steepest > 0 else None
