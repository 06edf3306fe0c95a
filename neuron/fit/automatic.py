"""`fit(X, y)` with no tuning: choosing the way down, and saying truly how it ended."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

import numpy as np

from neuron.data import Array, Seed
from neuron.engine import Value
from neuron.fit import diagnosis, networks
from neuron.fit.bfgs import ROUNDING
from neuron.fit.conditioning import SAFE_TO_SQUARE, Whitening
from neuron.fit.history import History, Recorder
from neuron.fit.linear import ConvexLayer, ridge_path
from neuron.fit.objective import LARGEST_CURVE, LossKind, Objective, Point
from neuron.fit.settling import SAMPLE_ROWS, is_lower, settle
from neuron.fit.starts import other_start

MOST_STEPS = 2000
_TINY_TABLE = 32  # rows
_STEPS_OF_A_START = 600  # so that one which leads off to infinity does not take them all
_PATIENCE = 300  # steps of a network with no new lowest cost on the rows that are held out
# Separable classes have no minimum, so stop at this total loss, when every row is as good as sure.
_SURE, _SURE_FOR_A_NETWORK = 1e-6, 1e-2
_PERFECT = 1e-12  # as a share that is unexplained


def fit(
    objective: Objective, steps: int | None, validation: Objective | None, seed: Seed
) -> History:
    size = objective.target_size
    if objective.loss is not LossKind.LOG and not SAFE_TO_SQUARE[0] < size < SAFE_TO_SQUARE[1]:
        raise ValueError(f"y is about {size:.0e}, too extreme to square: change its unit")
    limit = MOST_STEPS if steps is None else steps
    if validation or not objective.is_network:
        return _run(objective, limit, validation, is_given=True)
    training, held = networks.held_out(objective, seed)
    history = _run(training, limit, held, is_given=False)
    if held and objective.rows <= _TINY_TABLE:  # every row counts: take as many steps on them all
        objective.store(objective.start)
        return _run(objective, limit if history.converged else len(history.costs) - 1, None, True)
    return history


def _run(objective: Objective, steps: int, validation: Objective | None, is_given: bool) -> History:
    with Recorder(objective, validation, None) as run:
        history = run.history
        Search(objective, run, steps).go()
        if objective.is_network and validation:
            rows = math.inf if is_given else validation.rows
            best = networks.best_step(history.validation_costs, rows)
            if best < len(history.costs) - 1:
                history.converged = False
                if is_given:  # whoever gave the rows may want to see how it overfitted
                    run.add(*history.entry(best))
                else:
                    history.cut(best)
    return history


def lowest_near(objective: Objective, theta: Array) -> Array:
    """Where a short default fit from `theta` would end. Nothing is changed."""
    objective = replace(
        objective,
        parameters=[Value(0.0) for _ in theta],
        start=theta,
        table=objective.table.copy("K"),
        is_untouched=objective.is_untouched and np.array_equal(theta, objective.start),
    )
    return _run(objective, SAMPLE_ROWS, None, True).entry(-1)[0].astype(float)


class Search:
    """It keeps the best point so far, and records each step in `run`."""

    def __init__(self, objective: Objective, run: Recorder, steps: int) -> None:
        self._objective, self._run, self._history, self._steps = objective, run, run.history, steps
        self._layer = None
        if objective.shape and objective.is_one_layer:
            whitening = Whitening(objective.features, objective.shape.bias)
            self._history.warnings += diagnosis.redundant_features(whitening, objective)
            if objective.is_convex:
                self._layer = ConvexLayer(objective, objective.shape, whitening)

    @np.errstate(all="ignore")  # a trial step may overflow, and is then shortened
    def go(self) -> None:
        objective, history = self._objective, self._history
        self._begin()
        has_converged = self._descend()
        is_out_of_steps = len(history.costs) > self._steps
        fault = diagnosis.fault_at(objective, self._best, is_out_of_steps)
        if fault == diagnosis.SEPARABLE and objective.loss is LossKind.LOG:
            self._begin()  # with no minimum, the way decides how well new rows are classified
            self._follow(ridge_path(objective))
        # A network is rarely run to its very minimum, and has no need to be.
        if not (fault or has_converged or objective.is_network):
            fault = (
                f"the fit was still moving after {len(history.costs) - 1} steps, at J = "
                f"{history.costs[-1]:.6g}: call fit again to go on, or see that the loss has a "
                "minimum"
            )
        history.converged = has_converged and not fault
        history.warnings += [fault] if fault else []

    def _descend(self) -> bool:
        """Tell whether it came to a minimum."""
        objective, layer = self._objective, self._layer
        if layer:
            if self._best[0].any():  # far out, the cost may be all but flat
                self._move_to([(zeros := 0 * self._best[0], objective(zeros))])
            if self._follow(layer.descend(self._best)) and layer.is_minimum(self._best):
                return True
        elif objective.is_untouched and objective.is_network:
            self._follow(networks.adam(objective))
        path = settle(objective, self._best)
        has_one_minimum = objective.is_linear and (objective.is_convex or not objective.logits)
        if has_one_minimum or not (len(objective.start) <= LARGEST_CURVE or objective.is_one_layer):
            return self._follow(path)
        may_go_on = self._follow(islice(path, _STEPS_OF_A_START))
        is_perfect = objective.baseline[1] and objective.unexplained(self._best[1][0]) < _PERFECT
        if not is_perfect and self._move_to(other_start(objective)):
            return self._follow(settle(objective, self._best))
        return may_go_on and self._follow(path)

    def _begin(self) -> None:
        start = self._layer.start if self._layer else self._objective.start
        self._best = start, self._objective(start)
        self._history.cut(-1)
        self._run.add(self._objective.start, self._as_given()[1])

    def _as_given(self) -> Point:
        """The best point, for the data as the user gave it."""
        return self._layer.unshifted(*self._best) if self._layer else self._best

    def _follow(self, path: Iterable[Point]) -> bool:
        """Count each point as a step, but take none that costs more. Tell whether it ended."""
        objective, held_out = self._objective, self._history.validation_costs
        sure = (_SURE_FOR_A_NETWORK if objective.is_network else _SURE) / objective.rows
        lowest, waited = math.inf, 0
        for theta, result in path:
            cost = self._best[1][0]
            is_sure = objective.loss is LossKind.LOG and cost < sure
            if len(self._history.costs) > self._steps or is_sure or waited > _PATIENCE:
                return False
            if result[0] <= cost + ROUNDING * abs(cost):
                result[0] = min(result[0], cost)
                self._best = theta, result
            self._run.add(*self._as_given())
            if objective.is_network and held_out:
                waited = 0 if held_out[-1] < lowest else waited + 1
                lowest = min(lowest, held_out[-1])
        return True

    def _move_to(self, points: Iterable[Point]) -> bool:
        """Take one step to a point, if it is lower. Tell whether it did."""
        lower = [point for point in points if is_lower(self._objective, point, self._best)]
        return bool(lower) and self._follow(lower)
