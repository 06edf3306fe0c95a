"""The state that the solvers of a default fit share: the best point so far, and the steps left."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable

import numpy as np

from neuron.data import Array
from neuron.engine import NumericalError
from neuron.fit.minimizer import ROUNDING
from neuron.fit.objective import LossKind, Objective, Point

# Separable classes have no minimum, so stop at this total loss, when every row is as good as sure.
_SURE, _SURE_FOR_A_NETWORK = 1e-10, 1e-2
_FAULTS_KEPT = 200
_BESIDE = 1e-6  # as a share of the parameters


class Stop(Exception):
    """Ends whichever solver is running."""


class Search:
    def __init__(
        self,
        objective: Objective,
        theta: Array,
        steps: int,
        on_step: Callable[[Array, Array], None] | None = None,
    ) -> None:
        self.objective, self.steps_left, self._on_step = objective, steps, on_step
        self.best: Point = theta, objective(theta)
        self.is_out_of_steps = False
        self._faults: deque[tuple[Array, str]] = deque(maxlen=_FAULTS_KEPT)
        self._enough = -np.inf
        if objective.loss is LossKind.LOG:
            self._enough = (_SURE_FOR_A_NETWORK if objective.is_network else _SURE) / objective.rows

    @property
    def lowest(self) -> float:
        return float(self.best[1][0])

    def cost(self, theta: Array) -> Array:
        """The objective, with a note of where it fails."""
        try:
            return self.objective(theta)
        except NumericalError as error:
            self._faults.append((theta, str(error)))
            raise

    def step(self, point: Point) -> None:
        """Count one step. A point that costs more than the best is not taken."""
        if self.lowest < self._enough:
            raise Stop
        if self.steps_left == 0:
            self.is_out_of_steps = True
            raise Stop
        self.steps_left -= 1
        if point[1][0] <= self.best[1][0] + ROUNDING * abs(self.best[1][0]):
            self.best = point
        if self._on_step:
            self._on_step(*self.best)

    def follow(self, path: Iterable[Point]) -> None:
        for point in path:
            self.step(point)

    def attempt(self, solve: Callable[[Search], object]) -> bool:
        """Run a solver. Tell whether it got to its end and reported success."""
        try:
            with np.errstate(all="ignore"):  # a trial step may overflow, and is then shortened
                return solve(self) is True
        except Stop:
            return False

    def fault_beside(self) -> str:
        """Why a step from the best point failed, if a very short one did."""
        theta = self.best[0]
        reach = _BESIDE * (abs(theta) + _BESIDE * abs(theta).max()) + np.finfo(float).eps
        return next((why for tried, why in self._faults if (abs(tried - theta) <= reach).all()), "")
