"""Fitting a curve by least squares: SciPy's trust-region solver, on the engine's Jacobians.

SciPy would hold several copies of a Jacobian with a line for each row of data. So it gets the
triangle of that matrix's QR factorization, which leads to the same steps and is tiny.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from neuron.data import Array
from neuron.engine import NumericalError
from neuron.fit.objective import LARGEST_CURVE, Objective, Point
from neuron.fit.search import Search

_CHUNK = 8000  # rows: their Jacobian stays in the processor's cache
_MANY_ROWS, _SAMPLE = 10_000, 2000  # a long table gets its start from a sample
_MOST_TRIALS = 1500
_TOLERANCE = 1e-15  # the least that SciPy takes
# What a full step would gain, as a share of the cost. Below the first the cost is too flat to
# judge a step by, and below the second the parameters have all their digits.
_NEARLY_THERE, _THERE = 1e-7, 1e-20
_MOST_LAST_STEPS = 40
_DAMPING = 1e-10  # keeps the axes finite where the data cannot tell two parameters apart


class _Arrived(Exception):
    pass


def is_least_squares(objective: Objective) -> bool:
    if len(objective.start) > LARGEST_CURVE or objective.is_penalized:
        return False
    return objective.replay.residuals is not None


def least_squares(search: Search, by_sensitivity: bool) -> Array | None:
    """Take the steps. Return axes along which the cost's curvature is near 1, if there are any.

    The trust region is round in the parameters, or else in how much each moves the predictions.
    """
    from scipy import optimize  # slow to import

    objective = search.objective
    if objective.rows > _MANY_ROWS and not by_sensitivity:
        _start_from_a_sample(search)
    problem = _Problem(objective)
    start = search.best[0].astype(float)
    if not np.isfinite(problem.residuals(start)).all():
        return None

    def on_step(theta: Array) -> Array:
        """SciPy asks for the Jacobian at its start, and wherever it has accepted a step."""
        problem.residuals(theta)
        if theta.tobytes() != start.tobytes():
            search.step(problem.point())
        if problem.gain() <= _NEARLY_THERE:
            raise _Arrived
        return problem.triangle[:, :-1]

    with suppress(_Arrived):
        optimize.least_squares(
            problem.residuals,
            start,
            on_step,
            method="trf",
            x_scale="jac" if by_sensitivity else 1.0,
            ftol=_TOLERANCE,
            xtol=_TOLERANCE,
            gtol=None,
            max_nfev=_MOST_TRIALS,
        )
    problem.residuals(search.best[0].astype(float))
    axes = problem.axes()
    search.follow(problem.last_steps())
    return axes


def _start_from_a_sample(search: Search) -> None:
    with suppress(NumericalError):
        trial = Search(search.objective.on_rows(_SAMPLE), search.best[0], _MOST_TRIALS)
        trial.attempt(lambda trial: least_squares(trial, by_sensitivity=False))
        search.step((trial.best[0], search.cost(trial.best[0])))


class _Problem:
    """`triangle` is the R of [Jacobian, residuals] at `theta`, scaled to give a mean."""

    def __init__(self, objective: Objective) -> None:
        replay = objective.replay.residuals
        assert replay is not None
        self._outputs = [replay.output(index) for index in range(replay.n_outputs)]
        self._rows, self._size = objective.rows, len(objective.start) + 1
        self._chunks = [objective.table[:, at : at + _CHUNK] for at in range(0, self._rows, _CHUNK)]
        self._residual_last = np.array([*range(1, self._size), 0])
        self._upper = np.triu(np.ones((self._size, self._size)))
        self.theta = np.full(self._size - 1, np.nan)

    def residuals(self, theta: Array) -> Array:
        """A few numbers that stand for all the residuals. They are infinite outside the domain."""
        if theta.tobytes() != self.theta.tobytes():
            self.theta = theta.copy()
            try:
                self.triangle = self._factorize(theta)
            except NumericalError:
                self.triangle = np.full((self._size, self._size), np.inf)
            if not math.isfinite(np.vdot(self.triangle, self.triangle)):
                self.triangle = np.full((self._size, self._size), np.inf)
        return self.triangle[:, -1]

    def _factorize(self, theta: Array) -> Array:
        parts = [
            self._triangle_of(output.rows(theta, chunk, slopes=True).take(self._residual_last, 0).T)
            for output in self._outputs
            for chunk in self._chunks
        ]
        whole = parts[0] if len(parts) == 1 else self._triangle_of(np.concatenate(parts))
        return np.asarray(whole / math.sqrt(self._rows))

    def _triangle_of(self, matrix: Array) -> Array:
        from scipy.linalg.lapack import dgeqrf  # NumPy's own QR would copy the matrix twice

        if len(matrix) < self._size:
            matrix = np.vstack([matrix, np.zeros((self._size, self._size))])
        return np.asarray(dgeqrf(matrix, overwrite_a=True)[0][: self._size] * self._upper)

    def point(self) -> Point:
        products = self.triangle[:, -1] @ self.triangle
        return self.theta, np.concatenate([products[-1:], 2 * products[:-1]])

    def gain(self) -> float:
        """The share of the cost that would be gone after a full step, were the model linear."""
        residuals = self.triangle[:, -1]
        *slopes, cost = residuals.dot(self.triangle).tolist()
        return float(residuals[:-1].dot(residuals[:-1]) / cost) if cost and any(slopes) else 0.0

    def axes(self) -> Array | None:
        jacobian = self.triangle[:-1, :-1]
        if not np.isfinite(jacobian).all():
            return None
        sizes = np.hypot.reduce(jacobian, axis=0, initial=0)
        sizes[sizes < np.sqrt(np.finfo(float).tiny)] = 1.0
        _, singular, directions = np.linalg.svd(jacobian / sizes)
        return np.asarray(directions.T / (singular + _DAMPING) / sizes[:, None] / np.sqrt(2))

    def last_steps(self) -> Iterator[Point]:
        """Full steps, for as long as each leaves less to gain."""
        from scipy.linalg.lapack import dtrtrs

        gain = self.gain()
        for _ in range(_MOST_LAST_STEPS):
            if not _THERE < gain <= _NEARLY_THERE:
                return
            step, _ = dtrtrs(self.triangle[:-1, :-1], self.triangle[:-1, -1])
            self.residuals(self.theta - step)
            previous, gain = gain, self.gain()
            if not gain < previous:
                return
            yield self.point()
