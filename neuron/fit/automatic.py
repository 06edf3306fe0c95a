"""`fit(X, y)` with no tuning: choosing the solver, and saying truly how it ended."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import numpy as np

from neuron.data import Array
from neuron.fit import diagnosis
from neuron.fit.conditioning import SAFE_TO_SQUARE
from neuron.fit.history import History
from neuron.fit.layered import Layered
from neuron.fit.objective import LossKind, Objective, Point
from neuron.fit.restarts import NO_BETTER_THAN_THE_MEAN, better_start
from neuron.fit.run import Run
from neuron.fit.search import Search
from neuron.fit.settling import settle

MOST_STEPS = 2000
_STEPS_OF_A_LOOK = 200
# A network is rarely run to its very minimum. It is worth a word only while it leaves this much
# unexplained, and the last tenth of its steps took a tenth off the cost.
_MUCH_LEFT, _NINE_TENTHS = 0.2, 0.9


def fit(objective: Objective, steps: int | None, validation: Objective | None) -> History:
    size = float(np.abs(objective.some_targets).max()) or 1.0
    if objective.loss is not LossKind.LOG and not SAFE_TO_SQUARE[0] < size < SAFE_TO_SQUARE[1]:
        raise ValueError(f"y is about {size:.0e}, too extreme to square: change its unit")
    layered = _layered(objective)
    start = layered.sharpen() if layered else objective.start

    def in_user_units(theta: Array, result: Array) -> Point:
        return layered.in_user_units(theta, result) if layered else (theta, result)

    with Run(objective, validation, steps) as run:
        limit = MOST_STEPS if steps is None else steps
        search = Search(objective, start, limit, lambda *point: run.add(*in_user_units(*point)))
        run.add(objective.start, in_user_units(*search.best)[1])
        history = run.history
        history.converged = search.attempt(partial(_from_the_start, layered=layered))
        if steps is None or not search.is_out_of_steps:
            with np.errstate(all="ignore"):
                other = better_start(
                    search, layered, history.converged and not search.fault_beside()
                )
            if other is not None:
                search.steps_left += MOST_STEPS if steps is None else 0
                search.is_out_of_steps = False
                again = partial(_from_another_start, layered=layered, start=other)
                history.converged = search.attempt(again)
        _judge(history, search, layered)
        _end_on_the_best_step(run, objective.is_network)
    return history


def lowest_near(objective: Objective, theta: Array) -> Array:
    """Where a short default fit from `theta` would end. Nothing is changed."""
    is_untouched = objective.is_untouched and np.array_equal(theta, objective.start)
    objective = replace(objective, start=theta, is_untouched=is_untouched)
    search = Search(objective, theta, _STEPS_OF_A_LOOK)
    search.attempt(partial(_from_the_start, layered=_layered(objective)))
    return search.best[0]


def _layered(objective: Objective) -> Layered | None:
    shape = objective.shape
    is_known = shape is not None and (objective.is_one_layer or len(shape.sizes) > 1)
    return Layered(objective, shape) if shape and is_known else None


def _solve(search: Search, layered: Layered | None) -> bool:
    """Go down from the best point so far. Tell whether the minimum was reached."""
    if layered is None:
        return settle(search)
    if search.objective.is_one_layer:
        return layered.fit_layer(search)
    return layered.fit_network(search)


def _from_the_start(search: Search, layered: Layered | None) -> bool:
    if layered and search.objective.is_untouched:
        layered.train_untouched(search)
        if layered.would_fit_noise(search):
            return False
    return _solve(search, layered)


def _from_another_start(search: Search, layered: Layered | None, start: Point) -> bool:
    search.step(start)
    if layered and search.objective.is_network and layered.would_fit_noise(search):
        return False
    return _solve(search, layered)


def _judge(history: History, search: Search, layered: Layered | None) -> None:
    objective = search.objective
    if layered and objective.is_one_layer:
        history.warnings += diagnosis.redundant_features(layered.whitening, objective)
    if fault := _fault(history, search):
        history.warnings.append(fault)
        history.converged = False


def _fault(history: History, search: Search) -> str:
    objective, theta = search.objective, search.best[0]
    if diagnosis.is_separable(objective, theta):
        return diagnosis.SEPARABLE
    if why := search.fault_beside():
        return f"the fit ended at the edge of the numbers that the model and loss allow: {why}"
    left = 0.0 if objective.is_linear else objective.unexplained(theta, search.lowest)
    if not search.is_out_of_steps and not objective.is_penalized and left > NO_BETTER_THAN_THE_MEAN:
        return diagnosis.no_better_than_the_mean(objective)
    costs = history.costs
    is_falling = costs[-1] < _NINE_TENTHS * costs[int(len(costs) * _NINE_TENTHS)]
    is_cut_short = search.is_out_of_steps and is_falling and not history.validation_costs
    if history.converged or (objective.is_network and not (is_cut_short and left > _MUCH_LEFT)):
        return ""
    return (
        f"the fit was still moving after {len(costs) - 1} steps, at J = {costs[-1]:.6g}: call "
        "fit again to go on, or see that the loss has a minimum"
    )


def _end_on_the_best_step(run: Run, is_network: bool) -> None:
    """Go back to an earlier step if that did better. It then stands again as the last entry."""
    history = run.history
    last = best = len(history.costs) - 1
    if is_network and history.validation_costs:
        best = int(np.argmin(history.validation_costs))
        history.converged &= history.validation_costs[best] == history.validation_costs[last]
    if history.costs[best] > history.costs[0]:  # by rounding, from a start at the minimum
        best = 0
    if history.entry(best)[0] is not history.entry(last)[0]:
        run.add(*history.entry(best))
