"""Fitting a curve by least squares: Levenberg–Marquardt, on the engine's exact Jacobians."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain

import numpy as np

from neuron.batch.program import is_square
from neuron.batch.replay import Replay
from neuron.data import Array
from neuron.engine import NumericalError, Value
from neuron.engine.core import add, div, mul
from neuron.engine.functions import sqrt
from neuron.fit.bfgs import ROUNDING
from neuron.fit.objective import Objective, Point

_CHUNK = 8000  # rows: their Jacobian stays in the processor's cache
_FIRST_DAMPING, _LEAST_DAMPING, _EASING = 1e-2, 1e-24, 5
_TRIALS = 14  # dampings for one step
_BELOW_ROUNDING = 1e-18  # of what a parameter adds to the residuals
_TINY = 1e-150  # keeps a parameter that has no effect from dividing by 0
_ALL_DIGITS = 1e-22  # what a step would gain, as a share of the cost


@lru_cache(maxsize=32)
def residuals_of(loss: Replay) -> Replay | None:
    """If the loss is a sum of squares, each perhaps weighted, the replay of what is squared."""
    program = loss.program
    moved = {node for node, degree in program.degrees(program.parameters).items() if degree}
    residuals = []
    waiting: list[tuple[Value | float, Value | float]] = [(1.0, program.outputs[0])]
    for weight, term in waiting:
        is_negative = isinstance(weight, float) and weight <= 0
        if not isinstance(term, Value) or not term.op or is_negative:
            return None
        first, last = term.inputs[0], term.inputs[-1]
        if is_square(term) or (term.op is mul and first is last):
            residuals.append(sqrt(weight) * first)
        elif term.op is add:
            waiting += (weight, first), (weight, last)
        elif term.op in (mul, div) and last not in moved:
            waiting.append((term.op(weight, last), first))
        elif term.op is mul and first not in moved:
            waiting.append((weight * first, last))
        else:
            return None
    return loss.of(residuals)


def levenberg_marquardt(objective: Objective, residuals: Replay, theta: Array) -> Iterator[Point]:
    """Newton's steps for a curve that is taken to be linear, damped where that goes wrong."""
    # A user's start shows each parameter's size, and damping in proportion keeps wild steps off.
    is_users = theta is objective.start
    theta, damping = theta.astype(float), _FIRST_DAMPING
    triangle = _qr_triangle(objective, residuals, theta)
    while math.isfinite(cost := triangle[:, -1].dot(triangle[:, -1])):
        jacobian, errors = triangle[:-1, :-1], triangle[:-1, -1]
        sizes = np.hypot.reduce(jacobian, axis=0, initial=_TINY)
        own = np.where(theta, abs(theta), 1.0)
        least_gain = _ALL_DIGITS * cost + (_BELOW_ROUNDING * (sizes * abs(theta)).max()) ** 2
        if is_users:
            sizes = (sizes * own).max() / own
        left, singular, right = np.linalg.svd(jacobian / sizes)
        pull = singular * (errors @ left)
        # Where rounding hides what a short step gains, a bold one may still show it.
        for tried in chain(_rising(damping), _rising(_LEAST_DAMPING)):
            step = pull / (singular**2 + tried)
            if step.dot(pull) > least_gain:
                moved = theta - step @ right / sizes
                trial = _qr_triangle(objective, residuals, moved)
                sums = trial[:, -1] @ trial  # half the gradient, and the cost
                # Near the minimum the cost is flat to within rounding, but its slope is telling.
                is_nearer = trial[:-1, -1].dot(trial[:-1, -1]) < errors.dot(errors) / 2
                if sums[-1] < cost + is_nearer * ROUNDING * cost:
                    break
        else:
            return
        theta, triangle, damping = moved, trial, max(tried / _EASING, _LEAST_DAMPING)
        yield theta, np.concatenate([sums[-1:], 2 * sums[:-1]])


def _rising(damping: float) -> Iterator[float]:
    return (damping * 2.0 ** (turn * (turn + 1) / 2) for turn in range(_TRIALS))


def _qr_triangle(objective: Objective, residuals: Replay, theta: Array) -> Array:
    """The R of the QR factorization of [Jacobian, residuals], which stands for all their rows.

    It is scaled to give a mean, and is NaN outside the model's domain.
    """
    triangle = np.zeros((len(theta) + 1,) * 2)
    try:
        for start in range(0, objective.rows, _CHUNK):
            lines = np.hstack([*objective.jacobian(residuals, theta, slice(start, start + _CHUNK))])
            stacked = np.hstack([triangle.T, [*lines[1:], lines[0]]])
            triangle[:] = np.linalg.qr(stacked.T, mode="r")
    except NumericalError:
        return triangle * math.nan
    return triangle / math.sqrt(objective.rows)
