"""Going down from a point until a fresh start from close by finds nothing lower."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

import numpy as np

from neuron.data import Array
from neuron.engine import NumericalError
from neuron.fit.bfgs import ROUNDING, bfgs
from neuron.fit.conditioning import Coordinates, Whitening
from neuron.fit.descent import Cost
from neuron.fit.objective import LARGEST_CURVE, Objective, Point
from neuron.fit.squares import levenberg_marquardt, residuals_of

NOTICEABLE = 1e-9  # a fall that counts, as a share of the cost
SAMPLE_ROWS = 200  # rows, where a rough idea will do
_LARGEST_MATRIX, _TINY_NETWORK = 1000, 30  # parameters
_NUDGE = 1e-4  # as a share of the predictions' spread
_STEPS, _MORE_STEPS = 200, 100  # from one start, and for each parameter
_ULPS = 4 * np.finfo(float).eps
# Textbook descent comes to rest before the last digit. These are its rounding, and a share of the
# cost of predicting the mean that leaves the predictions within 1e-7 of the targets' spread.
_TEXTBOOK_ROUNDING, _TEXTBOOK_FLOOR = 1e-13, 1e-14


def whitened(objective: Objective, theta: Array) -> Coordinates:
    """Coordinates in which a step of 1 in any direction moves the predictions by about 1."""
    ones, shape = np.ones(len(theta)), objective.shape
    if shape and objective.width <= _LARGEST_MATRIX:
        # A penalty can tell apart weights that the features cannot.
        whitening = Whitening(objective.features, shape.bias, keep_all=objective.is_penalized)
        return Coordinates(ones, whitening.matrix(), shape.sizes[0])
    if len(theta) > (LARGEST_CURVE if objective.is_network else _LARGEST_MATRIX):
        return Coordinates(ones)
    sample = objective.on_rows(SAMPLE_ROWS + 10 * len(theta))
    slopes = np.hstack([*sample.jacobian(sample.logits or sample.predictor, theta)])[1:]
    return Coordinates(ones, Whitening(slopes, bias=False, keep_all=True).matrix())


def descend(objective: Objective, start: Point, is_other_way: bool = False) -> Iterator[Point]:
    """By the solver that suits the cost.

    Whitening knows nothing of a penalty, and least squares nothing of kinks. The other way does.
    """
    theta, size = start[0], len(start[0])
    is_curve = size <= LARGEST_CURVE and not (objective.is_network or objective.is_penalized)
    if is_curve and not is_other_way and (residuals := residuals_of(objective.replay)):
        return levenberg_marquardt(objective, residuals, theta)
    # The random start of a user's own network suits its parameters as they are.
    is_own_network = objective.is_network and not objective.shape
    is_plain = not is_other_way if is_own_network else is_other_way and objective.is_penalized
    coordinates = Coordinates(np.ones(size)) if is_plain else whitened(objective, theta)
    has_full_memory = size <= (_TINY_NETWORK if objective.is_network else _LARGEST_MATRIX)
    return bfgs(objective, start, coordinates, 0.0, has_full_memory)


def end_of(start: Point, path: Iterator[Point], steps: int) -> Point:
    return [start, *islice(path, steps)][-1]


def settle(objective: Objective, best: Point) -> Iterator[Point]:
    """Each new lowest point. A nudge between two descents gets off a kink or a saddle."""
    random, start, size = np.random.default_rng(0), best, len(best[0])
    ways = 2 if objective.is_penalized or objective.has_kinks or objective.is_network else 1
    # Along kinks the steps are many and short, so several count as one.
    stride = 1 + size // 4 if objective.has_kinks and not objective.is_network else 1
    turn = failures = 0
    while failures < ways:
        before, has_gained = best, False
        path = islice(descend(objective, start, turn % ways > 0), _STEPS + _MORE_STEPS * size)
        while (point := end_of(start, path, stride)) is not start:
            if point[1][0] < best[1][0] + has_gained * ROUNDING * abs(best[1][0]):
                best, has_gained = point, True
                yield point
        failures = 0 if not turn or is_lower(objective, best, before) else failures + 1
        start, turn = best, turn + 1
        for theta in nudged(objective, best[0], random) if failures < ways else ():
            with suppress(NumericalError):
                start = theta, objective(theta)
                break


def nudged(objective: Objective, theta: Array, random: np.random.Generator) -> tuple[Array, Array]:
    """`theta` moved a little in some direction, and the other way."""
    sample, coordinates = objective.on_rows(SAMPLE_ROWS), whitened(objective, theta)
    spread = (sample.logits or sample.predictor).rows(theta, sample.features).std() or 1.0
    direction = random.normal(size=len(coordinates.gradient(theta)))
    move = coordinates.step(_NUDGE * spread * direction)
    move /= max(1, abs(move / (abs(theta) + spread)).max())  # where a slope has all but vanished
    return theta + move, theta - move


def is_lower(cost: Cost, point: Point, than: Point, floor: float = 0.0) -> bool:
    """Whether `point` is lower by more than rounding could explain."""
    fall = than[1][0] - point[1][0] - NOTICEABLE * abs(than[1][0]) - floor
    return bool(fall > 0 and fall > _noise(cost, than) + _noise(cost, point))


def _noise(cost: Cost, point: Point, share: float = _ULPS) -> float:
    """How far the cost moves if the parameters are off by that share."""
    theta, result = point
    # Multiples of the golden angle have no pattern.
    perturbation = share * theta * np.cos(np.arange(len(theta)) * 2.4)
    moved = 0.0
    with suppress(NumericalError):
        moved = abs(cost(theta + perturbation)[0] - result[0])
    return float(4 * (moved + _ULPS * abs(result[0]) + share * abs(theta).dot(abs(result[1:]))))


def is_minimum(objective: Objective, theta: Array, moved: Sequence[int]) -> bool:
    """For textbook descent: whether the default fit of the `moved` parameters gets no lower."""
    point = theta, objective(theta)
    path = settle(objective, point)
    if len(moved) < len(theta):
        path = bfgs(objective, point, Coordinates(np.isin(range(len(theta)), moved)))
    with np.errstate(all="ignore"):
        floor = _TEXTBOOK_FLOOR * objective.baseline[1] + _noise(
            objective, point, _TEXTBOOK_ROUNDING
        )
        return not any(is_lower(objective, each, point, floor) for each in islice(path, _STEPS))
