"""Gradient descent as the textbook has it, on the data as given, and why a run went wrong."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from itertools import islice, repeat

import numpy as np

from neuron.data import Array
from neuron.engine import NumericalError
from neuron.fit.automatic import Search
from neuron.fit.conditioning import Whitening, equivalent_rows
from neuron.fit.diagnosis import SEPARABLE, STUCK, is_separable, is_stuck, name_redundant
from neuron.fit.history import DivergenceError, History
from neuron.fit.objective import Objective, warn
from neuron.fit.optimizers import SGD, Optimizer
from neuron.progress import progress

MOST_STEPS = 100_000
SHOWABLE_STEPS = 20  # a run this short may blow up, so that a teacher can show one
_BLOWN_UP = 1e8  # times the first cost
Update = Callable[[Array, Array], Array]


def fit(
    objective: Objective,
    optimizer: Optimizer,
    steps: int | None,
    batch_size: int | None,
    seed: int | None,
) -> History:
    rows, limit = objective.table.shape[1], None
    batch_size = batch_size if batch_size and batch_size < rows else None
    update, chosen = _updater(objective, optimizer)
    if not batch_size:
        shrink(objective)
        if type(optimizer) is SGD and len(chosen) == len(objective.start):
            limit = stable_rate(objective)
            limit = limit and limit * (1 + optimizer.momentum)
    unstable = limit is not None and optimizer.lr > limit
    history, state = objective.new_history(), dict(vars(optimizer))
    batches, costs = _batches(objective.table, batch_size, seed), history.costs
    count = MOST_STEPS if steps is None else steps
    theta = previous = objective.start
    history.add(theta, result := objective.replay.mean_and_grad(theta, next(batches)))
    first = objective(theta)[0] if batch_size else costs[0]  # a batch says little about the whole
    ceiling = first if unstable else _BLOWN_UP * max(abs(first), 1.0) * rows / (batch_size or rows)
    try:
        for _ in progress(range(count), "fit", "step", count):
            previous, moved = theta, update(theta, result[1:])
            result = objective.replay.mean_and_grad(moved, next(batches))
            history.add(theta := moved, result)
            if count > SHOWABLE_STEPS and costs[-1] > ceiling:
                raise OverflowError(f"the cost grew from {first:.6g} to {costs[-1]:.6g}")
            if steps is None and _is_still(previous, theta, 1e-14):
                break
    except (ArithmeticError, NumericalError) as error:
        vars(optimizer).update(state)
        objective.store(objective.start)
        objective.stored = False
        message = f"descent blew up by step {len(costs)}: {error}. {_advice(optimizer.lr, limit)}"
        raise DivergenceError(message, history, limit) from None
    except KeyboardInterrupt:
        objective.store(theta)
        raise
    objective.store(theta)

    if objective.shape and objective.has_one_layer and rows > len(theta):
        whitening = Whitening(objective.table[: objective.width], objective.shape.bias)
        if whitening.redundant.any():
            warn(name_redundant(whitening, objective.names))
    if count > SHOWABLE_STEPS and is_stuck(objective, theta):
        warn(STUCK)
        return history
    if steps is None or (steps and _is_still(previous, theta, 1e-6)):
        history.converged = _is_at_minimum(objective, theta, chosen)
    if history.converged:
        return history
    last, margin = objective(theta)[0] if batch_size else costs[-1], 1e-9 * abs(first) + 1e-20
    has_risen = last > first + margin or (not batch_size and last >= first < max(costs) - margin)
    if (unstable and count) or (has_risen and limit is None):
        warn(f"the cost went from {first:.6g} to {last:.6g}. {_advice(optimizer.lr, limit)}")
    elif steps is None:
        cause = _cause(objective, history, theta, limit, batch_size)
        warn(f"descent had not reached the minimum after {len(costs) - 1:,} steps: {cause}")
    return history


def shrink(objective: Objective) -> None:
    """Where the loss is quadratic in the data, swap a long table for a few equivalent rows."""
    size, rows = objective.table.shape
    if rows > 2000 + 8 * size and objective.replay.data_degree <= 2:
        objective.table = equivalent_rows(objective.table)


def curvature(objective: Objective) -> Array | None:
    """The cost's matrix of second derivatives, where it is the same everywhere."""
    count = len(objective.start)
    if count > 500 or objective.replay.degree > 2:
        return None
    far = 2.0**60  # the gradient is linear, so a long stride only reduces the rounding
    try:
        at_zero = objective(np.zeros(count))
        return np.array([(objective(far * unit) - at_zero)[1:] / far for unit in np.eye(count)])
    except NumericalError:
        return None


def stable_rate(objective: Objective) -> float | None:
    """Above 2 over the steepest curvature, each step overshoots by more than the one before."""
    matrix = curvature(objective)
    steepest = 0.0 if matrix is None else float(np.linalg.eigvalsh(matrix)[-1])
    return 2 / steepest if steepest > 0 else None


def _updater(objective: Objective, optimizer: Optimizer) -> tuple[Update, list[int]]:
    """The function that takes one step, and the positions of the parameters that it moves."""
    positions = {parameter: index for index, parameter in enumerate(objective.parameters)}
    if not positions.keys() >= set(optimizer.parameters):
        raise ValueError("make the optimizer on this model's parameters: Adam(model.parameters())")
    chosen = [positions[parameter] for parameter in optimizer.parameters]

    def by_change(theta: Array, gradient: Array) -> Array:
        return np.asarray(theta - optimizer.change(gradient))

    def by_step(theta: Array, gradient: Array) -> Array:
        for parameter, slope in zip(objective.parameters, gradient.tolist()):
            parameter.grad = slope
        optimizer.step()
        return np.array([parameter.data for parameter in objective.parameters])

    whole = chosen == list(range(len(positions))) and type(optimizer).step is Optimizer.step
    return np.errstate(over="raise", invalid="raise")(by_change) if whole else by_step, chosen


def _batches(table: Array, size: int | None, seed: int | None) -> Iterator[Array]:
    """Pass over the rows again and again, each time in a new random order."""
    if size is None:
        yield from repeat(table)
    random = np.random.default_rng(seed)
    while size:
        order = random.permutation(table.shape[1])
        for start in range(0, len(order), size):
            yield table[:, order[start : start + size]]


def _is_still(previous: Array, theta: Array, tolerance: float) -> bool:
    """Whether each parameter moved by no more than that share of itself, or by rounding."""
    if math.dist(previous, theta) > 2 * tolerance * (size := math.hypot(*theta)):
        return False
    return bool((abs(theta - previous) <= tolerance * abs(theta) + 2e-16 * size).all())


def _is_at_minimum(objective: Objective, theta: Array, chosen: list[int]) -> bool:
    """A cost that has gone flat proves nothing: see if the automatic fit can still do better."""
    if len(chosen) < len(theta):  # that fit would move the frozen parameters too
        now, first = (abs(objective(each)[1:][chosen]) for each in (theta, objective.start))
        return bool(now.max() <= 1e-8 * first.max())
    search = Search(objective)
    path = list(islice(search.path(theta), 50))
    (_, before), (best, after) = path[0], path[-1]
    noise = 1e-9 * abs(before[0]) + (1e-7 * search.spread) ** 2 + (1e-13 * search.size) ** 2
    return bool(before[0] - after[0] <= noise) and not is_separable(objective, best)


def _cause(
    objective: Objective, history: History, theta: Array, limit: float | None, batches: int | None
) -> str:
    *_, (best, _) = islice(Search(objective).path(theta), 200)
    if is_separable(objective, best):
        return SEPARABLE
    if batches:
        return "mini-batches keep the parameters jittering. Pass steps, or leave batch_size out"
    recent = np.array(history.costs[-20:])
    if (np.diff(recent) > 1e-12 * abs(recent[-1])).any():
        return "the cost is bouncing, so lr is too large. Lower it, or leave it out"
    return (
        "lr is too small, or the features' scales differ too much for any one rate. Raise lr"
        + (f" (it is stable below {limit:.4g})" if limit else "")
        + ", scale the features, or leave lr out"
    )


def _advice(lr: float, limit: float | None) -> str:
    known = f": on this data it is stable below {limit:.4g}" if limit else ""
    remedy = "Lower it, or leave it out to have the steps chosen for you"
    return f"The learning rate {lr:g} is too large{known}. {remedy}"
