"""Three learning rates for a cost: one too small, one about right and one too large."""

from __future__ import annotations

from contextlib import suppress
from itertools import islice

import numpy as np

from neuron.data import Array, require_count
from neuron.engine import NumericalError
from neuron.fit.descent import descent, steepest_curvature
from neuron.fit.history import History
from neuron.fit.objective import Objective
from neuron.plot.study import Study

# Over the steepest curvature. Descent is stable below 2.
_ABOUT_RIGHT, _TOO_LARGE = 0.6, 2.2
_CRAWLS, _BELOW_A_GIVEN_RATE, _STILL_RIGHT = 20, 10, 8  # times less than a good rate
_BOLDER, _MOST_BOLDER, _MOST_WILDER = 1.5, 20, 40
_TRIAL_STEPS, _LAST_STEPS = 15, 5
_OFF_ANY_PLOT = 1e30  # times the first cost
_ROUNDING = 1e-6  # of a cost, with a wide margin


def run_at(objective: Objective, theta: Array, rate: float, steps: int) -> History:
    """Textbook descent, cut short if it leaves the range of numbers that can be plotted."""
    path = descent(objective, lambda theta, gradient: theta - rate * gradient, theta)
    history = History(objective.labels)
    history.add(*next(path))
    ceiling = _OFF_ANY_PLOT * (abs(history.costs[0]) + 1)
    with suppress(NumericalError):
        for theta, result in islice(path, require_count("steps", steps)):
            if abs(result[0]) > ceiling:
                break
            history.add(theta, result)
    return history


def three_rates(study: Study, given: float | None = None) -> dict[str, float]:
    """From the cost's steepest curvature at the start. A `given` rate takes the place of one."""
    steepest = abs(steepest_curvature(study.sample, study.start)) or 1.0
    good = _good_rate(study, _ABOUT_RIGHT / steepest)
    large = _large_rate(study, _TOO_LARGE / steepest, good)
    good = _short(good)
    rates = {"too small": _short(good / _CRAWLS), "about right": good, "too large": _short(large)}
    if given is None:
        return rates
    costs = _trial(study, given)
    has_risen = costs[-1] > costs[:-1].min(initial=np.inf) * (1 + _ROUNDING) + _ROUNDING**3
    if given > good and (len(costs) <= _TRIAL_STEPS or has_risen):
        return rates | {"too large": given}
    if given < good / _STILL_RIGHT:
        return rates | {"too small": given}
    return rates | {"too small": _short(given / _BELOW_A_GIVEN_RATE), "about right": given}


def _trial(study: Study, rate: float) -> Array:
    return np.array(run_at(study.sample, study.start, rate, _TRIAL_STEPS).costs)


def _good_rate(study: Study, rate: float) -> float:
    """Where the curvature eases off along the way, the rate can be larger."""
    if study.objective.replay.degree <= 2:
        return rate
    for _ in range(_MOST_BOLDER):
        bolder = _trial(study, _BOLDER * rate)
        if (np.diff(bolder) > 0).any() or bolder[-1] > _trial(study, rate)[-1]:
            break
        rate *= _BOLDER
    return rate


def _large_rate(study: Study, rate: float, good: float) -> float:
    """Raise it until the run blows up, or ends no lower than it began."""
    for _ in range(_MOST_WILDER):
        costs = _trial(study, rate)
        has_failed = len(costs) <= _TRIAL_STEPS or np.median(costs[-_LAST_STEPS:]) >= costs[0]
        if rate > 2 * good and has_failed:
            break
        rate *= _BOLDER
    return rate


def _short(rate: float) -> float:
    return float(f"{rate:.2g}")
