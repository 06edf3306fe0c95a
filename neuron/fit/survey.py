"""Looking around a point: how the cost is curved there, and whether any small move lowers it.

This is the one test by which a fit of any model earns `converged`.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import islice

import numpy as np

from neuron.data import Array
from neuron.engine import NumericalError
from neuron.fit.conditioning import Coordinates
from neuron.fit.descent import Cost
from neuron.fit.minimizer import quasi_newton
from neuron.fit.objective import LARGEST_CURVE, Objective, Point

# As shares of the cost
NOTICEABLE = 1e-9  # a fall that counts
SMALL_MOVE = 1e-6  # how far a small move bends the cost away from its tangent

_MOST_AXES = 400  # with more, a few random directions stand in for them
_RANDOM_DIRECTIONS = 8
_MOST_PASSES = 4  # each with the axes that the one before found
_FLAT = 1e-2  # a curvature, where 1 is expected: below this, the direction needs another look
_FLATTEST = 1e-4  # what one pass can tell from 0
_RUNGS, _LARGEST_RUNG = 16, 1e3  # strides tried along one direction, and the factor between two
_NEAR_ENOUGH = 30  # times the bend that was aimed at, either way
_REACH = 10  # times a parameter: if the cost is still level that far out, it is flat
_DRAG = 0.1  # the curvature that such a flat direction is given
_STEADY = 0.01  # of a slope
_STEPS_DOWNHILL = 30
_ULPS = 4 * np.finfo(float).eps
# Textbook descent comes to rest before the last digit. These are its rounding, and a share of the
# yardstick that leaves the predictions within 1e-7 of the targets' spread.
_TEXTBOOK_BLUR, _TEXTBOOK_FLOOR = 1e-13, 1e-14


def noise_of(cost: Cost, point: Point, blur: float = _ULPS) -> float:
    """How far the cost moves if the parameters are off by that share."""
    theta, result = point
    wobble = blur * theta * np.cos(np.arange(len(theta)) * 2.4)  # the golden angle: no pattern
    try:
        moved = abs(cost(theta + wobble)[0] - result[0])
    except NumericalError:
        moved = 0.0
    return float(4 * (moved + _ULPS * abs(result[0]) + blur * abs(theta).dot(abs(result[1:]))))


def is_lower(cost: Cost, point: Point, than: Point, floor: float = 0.0) -> bool:
    """Whether `point` is lower by more than rounding could explain."""
    fall = than[1][0] - point[1][0] - NOTICEABLE * abs(than[1][0]) - floor
    return bool(fall > 0 and fall > noise_of(cost, than) + noise_of(cost, point))


def is_minimum(objective: Objective, theta: Array, moved: Sequence[int]) -> bool:
    """For textbook descent: whether no small move of the `moved` parameters lowers the cost."""
    point = theta, objective(theta)
    chosen = None if len(moved) == len(theta) else np.eye(len(theta))[:, moved]
    survey = Survey(objective, Coordinates(np.ones(len(theta)), chosen))
    floor = _TEXTBOOK_FLOOR * objective.yardstick(theta)[1]
    with np.errstate(all="ignore"):
        floor += noise_of(objective, point, _TEXTBOOK_BLUR)
        return survey.lower_nearby(objective, point, floor) is None


class Survey:
    """It keeps `coordinates` in which the cost, where it last looked, has a curvature near 1."""

    def __init__(self, objective: Objective, base: Coordinates | None = None) -> None:
        self._base = base or Coordinates(np.ones(len(objective.start)))
        size = self._base.size
        self._is_whole = size <= (LARGEST_CURVE if objective.is_network else _MOST_AXES)
        self._turn = np.eye(size) if self._is_whole else np.ones(size)  # a matrix, or its diagonal
        self._dice = np.random.default_rng(0)

    @property
    def coordinates(self) -> Coordinates:
        if self._is_whole:
            return Coordinates(np.ones(len(self._turn)), self._turn, outer=self._base)
        return Coordinates(self._turn, outer=self._base)

    def adopt(self, axes: Array) -> None:
        """Start from axes that a solver has found, as the columns of a matrix."""
        self._base, self._turn = Coordinates(np.ones(len(axes))), axes
        self._is_whole = True

    def lower_nearby(self, cost: Cost, point: Point, floor: float = 0.0) -> Point | None:
        """A point that is noticeably lower and a small move away, if there is one."""
        aim = SMALL_MOVE * abs(point[1][0]) + _NEAR_ENOUGH**2 * noise_of(cost, point) + floor
        for _ in range(_MOST_PASSES):
            lowest, is_resolved = self.look(cost, point, aim or SMALL_MOVE)
            if is_lower(cost, lowest, point, floor):
                return lowest
            if is_resolved:
                break
        gradient = self.coordinates.gradient(point[1][1:])
        if self._is_whole and gradient.dot(gradient) <= NOTICEABLE * abs(point[1][0]) + floor:
            return None  # that is twice what Newton's step would gain
        downhill = islice(quasi_newton(cost, point, self.coordinates), _STEPS_DOWNHILL)
        return next((each for each in downhill if is_lower(cost, each, point, floor)), None)

    def look(self, cost: Cost, point: Point, aim: float) -> tuple[Point, bool]:
        """Step both ways along each axis, until the cost bends by `aim`, and renew the axes.

        Return the lowest point seen, and whether the curvature was clear in every direction.
        """
        coordinates, size = self.coordinates, len(self._turn)
        if self._is_whole:
            directions = np.eye(size)
        else:
            directions = self._dice.choice([-1, 1], (_RANDOM_DIRECTIONS, size)) / math.sqrt(size)
        ladder = _Ladder(cost, point, aim)
        steps = np.array([coordinates.step(direction) for direction in directions], float)
        strides, changes = map(np.array, zip(*map(ladder.climb, steps)))
        changes = np.array([coordinates.gradient(change) for change in changes], float)
        changes[~np.isfinite(changes).all(axis=1)] = 0.0
        if not self._is_whole:
            self._rescale(changes)
            return ladder.lowest, False

        stretch = strides / ladder.first_stride
        matrix = stretch[:, None] * changes * stretch
        # Where parameters can move together to no effect, a step would run off on mere rounding.
        # So count the length of a move as a little curvature.
        moves = strides[:, None] * steps
        moves /= np.maximum(ladder.reach, abs(moves).max(axis=0))
        curvatures, axes = np.linalg.eigh((matrix + matrix.T) / 2 + _DRAG * moves @ moves.T)
        self._turn = (self._turn * stretch) @ (axes / np.sqrt(abs(curvatures).clip(_FLATTEST)))
        return ladder.lowest, bool(curvatures[0] > _FLAT)

    def _rescale(self, changes: Array) -> None:
        """A parameter is as stiff as its slope changes in random directions."""
        stiffness = np.hypot.reduce(changes, axis=0) * math.sqrt(len(self._turn) / len(changes))
        if stiffness.any():
            least = _FLATTEST * np.median(stiffness[stiffness > 0])
            self._turn = self._turn / np.sqrt(stiffness.clip(least))


class _Ladder:
    """Finds the stride at which the cost has left its tangent by about `aim`."""

    def __init__(self, cost: Cost, point: Point, aim: float) -> None:
        self._cost, self._point, self._aim = cost, point, aim
        self.first_stride = math.sqrt(2 * aim)  # which is right for a curvature of 1
        self.reach = _REACH * abs(point[0].astype(float)).clip(1.0)
        self.lowest = point  # of those that are noticeably lower

    def climb(self, direction: Array) -> tuple[float, Array]:
        """The stride, and how much the gradient changes for each unit of it."""
        slope = self._point[1][1:].dot(direction)
        longest = 1 / float(abs(direction / self.reach).max())
        wanted, too_short, too_long = min(self.first_stride, longest), 0.0, math.inf
        for _ in range(_RUNGS):
            stride = wanted if too_short < wanted < too_long else math.sqrt(too_short * too_long)
            ahead, behind = self._visit(stride * direction), self._visit(-stride * direction)
            bend = self._bend(ahead, behind, stride * slope)
            if self._aim / _NEAR_ENOUGH <= bend <= self._aim * _NEAR_ENOUGH:
                break
            # A slope that holds steady is real, however slight: the scale is just far off.
            slips = abs(np.array([ahead[1:], behind[1:]]) @ direction - slope)
            is_steady = slips.max() < _STEADY * abs(slope)
            if bend < self._aim and stride >= longest and not is_steady:
                break  # it is level this way
            too_short, too_long = (stride, too_long) if bend < self._aim else (too_short, stride)
            factor = math.sqrt(self._aim / bend) if bend else math.inf
            wanted = stride * min(max(factor, 1 / _LARGEST_RUNG), _LARGEST_RUNG)
            wanted = wanted if is_steady else min(wanted, max(longest, stride))
        return stride, (ahead[1:] - behind[1:]) / (2 * stride)

    def _visit(self, move: Array) -> Array:
        theta = self._point[0] + move
        try:
            result = self._cost(theta)
        except NumericalError:
            return np.full_like(self._point[1], np.inf)
        if result[0] < self.lowest[1][0] - NOTICEABLE * abs(self.lowest[1][0]):
            self.lowest = theta, result
        return result

    def _bend(self, ahead: Array, behind: Array, rise: float) -> float:
        height = self._point[1][0]
        return float(max(abs(ahead[0] - height - rise), abs(behind[0] - height + rise)))
