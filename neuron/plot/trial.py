"""Trying one learning rate: textbook descent that notes how it goes, and can be taken further."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from neuron.data import Array
from neuron.engine import NumericalError
from neuron.fit.descent import descent
from neuron.fit.history import History
from neuron.fit.objective import Objective, Point
from neuron.fit.settling import is_lower

_OFF_ANY_PLOT = 1e30  # times the first cost
_SPECK = 1e-24  # of the first cost: a perfect fit's cost jitters below this
_STILL = 1e-13  # a move, as a share of the parameter
_ULP = np.finfo(float).eps


class Trial:
    """It holds only the start, until `run` takes some steps."""

    def __init__(self, cost: Objective, start: Array, rate: float) -> None:
        self.rate, self._cost = rate, cost
        self._path = descent(cost, lambda theta, gradient: theta - rate * gradient, start)
        self.first = self.last = self._foot = next(self._path)
        self.history = History(cost.labels)
        self.history.add(*self.first)
        self.costs = self.history.costs
        self.rises: list[int] = []  # the steps that raised the cost by more than rounding
        self.has_blown_up = False

    @property
    def steps(self) -> int:
        return len(self.costs) - 1

    @property
    def fall(self) -> float:
        return self.costs[0] - self.costs[-1]

    @property
    def is_steady(self) -> bool:
        return not self.rises and not self.has_blown_up

    @property
    def ends_lower(self) -> bool:
        return self._is_below(self.last, self.first)

    @property
    def ends_higher(self) -> bool:
        return self.has_blown_up or self._is_below(self.first, self.last)

    @property
    def is_bouncing(self) -> bool:
        """Whether the cost still rises now and then in the second half of the run."""
        return bool(self.rises) and self.rises[-1] > self.steps / 2

    @property
    def is_at_rest(self) -> bool:
        """Whether the last step left every parameter as it was, but for rounding."""
        before, after = self.history.entry(max(self.steps - 1, 0))[0], self.last[0]
        sizes = np.abs(after)
        return bool((np.abs(after - before) <= _STILL * sizes + _ULP * sizes.max()).all())

    def steps_to(self, cost: float) -> float:
        """How many steps it took to get that low. Infinity if it never did."""
        return next((step for step, each in enumerate(self.costs) if each <= cost), np.inf)

    def slope_left(self, step: int) -> float:
        """The share of the slope that a step leaves along its own line. Below 0, it overshot."""
        before, after = (self.history.entry(each)[1][1:] for each in (step - 1, step))
        length = np.hypot.reduce(before, initial=0)
        with np.errstate(all="ignore"):
            return float(after @ (before / length) / length) if length else 1.0

    def run(self, steps: int, until: Callable[[Trial], bool] | None = None) -> Trial:
        """Go on to that many steps in all, unless it blows up or `until` holds after a step."""
        with np.errstate(all="ignore"):
            while self.steps < steps and not self.has_blown_up:
                self._step()
                if until and until(self):
                    break
        return self

    def _step(self) -> None:
        point = self._next_point()
        if point is None:
            self.has_blown_up = True
            return
        self.history.add(*point)
        self.last = point
        if self.costs[-1] <= self.costs[-2]:
            self._foot = point
        # Measure from the foot of the climb, so that many rises too small to count add up.
        elif self._is_below(self._foot, point):
            self.rises.append(self.steps)

    def _next_point(self) -> Point | None:
        """None if it is out of the range of numbers that can be computed and plotted."""
        try:
            theta, result = next(self._path)
        except NumericalError:
            return None
        is_in_range = abs(result[0]) <= _OFF_ANY_PLOT * (abs(self.costs[0]) + 1)
        return (theta, result) if is_in_range and np.isfinite(theta).all() else None

    def _is_below(self, point: Point, other: Point) -> bool:
        return is_lower(self._cost, point, other, _SPECK * abs(self.costs[0]))
