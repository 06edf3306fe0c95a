"""Gradient descent as the textbook has it, on the data as given, and why a run went wrong."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import islice, repeat

import numpy as np

from neuron.data import Array, Seed, generator
from neuron.engine import NumericalError
from neuron.fit import diagnosis
from neuron.fit.automatic import lowest_near
from neuron.fit.conditioning import Whitening, summarized
from neuron.fit.descent import Update, descent, stable_rate
from neuron.fit.history import DivergenceError, History, Recorder
from neuron.fit.objective import Objective
from neuron.fit.optimizers import SGD, Optimizer
from neuron.fit.settling import is_minimum

MOST_STEPS = 100_000
SHOWABLE_STEPS = 20  # a run this short may blow up, so that a teacher can show one
_BLOWN_UP = 1e8  # times the first cost
# Steps, as shares of the parameters: one ends a run, and after the other it may have converged.
_AT_REST, _NEARLY_AT_REST = 1e-14, 1e-6
_ROUNDING = 1e-9  # of a cost, with a wide margin


class TextbookDescent:
    """One run of `optimizer`: `steps` times or, with none, until the parameters settle."""

    def __init__(
        self, objective: Objective, optimizer: Optimizer, steps: int | None, batch_size: int | None
    ) -> None:
        self._batch_size = batch_size if batch_size and batch_size < objective.rows else None
        self._objective = objective if self._batch_size else summarized(objective)
        self._optimizer, self._steps = optimizer, steps
        self._count = MOST_STEPS if steps is None else steps
        positions = {parameter: index for index, parameter in enumerate(objective.parameters)}
        if not positions.keys() >= set(optimizer.parameters):
            raise ValueError(
                "make the optimizer on this model's parameters: Adam(model.parameters())"
            )
        self._moved = [positions[parameter] for parameter in optimizer.parameters]
        self._limit = self._stable_rate()
        self._is_unstable = self._limit is not None and optimizer.lr > self._limit

    def _stable_rate(self) -> float | None:
        objective, optimizer = self._objective, self._optimizer
        is_whole = len(self._moved) == len(objective.start) and not self._batch_size
        if type(optimizer) is not SGD or not is_whole:
            return None
        return stable_rate(objective, objective.start, optimizer.momentum)

    def fit(self, seed: Seed, validation: Objective | None) -> History:
        objective, state = self._objective, dict(vars(self._optimizer))
        self._first = float(objective(objective.start)[0])
        with Recorder(objective, validation, self._count) as run:
            try:
                previous, theta = self._descend(run, _batches(objective, self._batch_size, seed))
            except (ArithmeticError, NumericalError) as error:
                vars(self._optimizer).update(state)
                message = f"descent blew up by step {len(run.history.costs)}: {error}. "
                raise DivergenceError(message + self._advice(), run.history, self._limit) from None
        self._diagnose(run.history, previous, theta)
        return run.history

    def _descend(self, run: Recorder, batches: Iterator[Array]) -> tuple[Array, Array]:
        """Take the steps. Return the parameters before the last one, and after it."""
        objective, ceiling = self._objective, self._ceiling()

        def cost(theta: Array) -> Array:
            return np.asarray(objective.replay.means(theta, next(batches)))

        path = descent(cost, self._update(), objective.start)
        run.add(*next(path))
        previous = theta = objective.start
        for moved, result in islice(path, self._count):
            previous, theta = theta, moved
            run.add(theta, result)
            if result[0] > ceiling:
                raise OverflowError(f"the cost grew from {self._first:.6g} to {result[0]:.6g}")
            if self._steps is None and _is_still(previous, theta, _AT_REST):
                break
        return previous, theta

    def _ceiling(self) -> float:
        """The cost at which the run counts as blown up."""
        if self._count <= SHOWABLE_STEPS:
            return math.inf
        if self._is_unstable:
            return self._first
        # One batch can hold all the cost of the whole table.
        batches = self._objective.rows / self._batch_size if self._batch_size else 1
        return _BLOWN_UP * max(abs(self._first), 1.0) * batches

    def _update(self) -> Update:
        parameters, optimizer = self._objective.parameters, self._optimizer

        @np.errstate(over="raise", invalid="raise")
        def by_change(theta: Array, gradient: Array) -> Array:
            return np.asarray(theta - optimizer.change(gradient))

        def by_step(theta: Array, gradient: Array) -> Array:
            for parameter, slope in zip(parameters, gradient.tolist()):
                parameter.grad = slope
            optimizer.step()
            return np.array([parameter.data for parameter in parameters])

        moves_all = self._moved == list(range(len(parameters)))
        return by_change if moves_all and type(optimizer).step is Optimizer.step else by_step

    def _diagnose(self, history: History, previous: Array, theta: Array) -> None:
        objective = self._objective
        if objective.shape and objective.is_one_layer and objective.rows > len(theta):
            whitening = Whitening(objective.features, objective.shape.bias)
            history.warnings += diagnosis.redundant_features(whitening, objective)
        if self._count > SHOWABLE_STEPS and diagnosis.is_stuck(objective, theta):
            history.warnings.append(diagnosis.stuck(objective))
            return
        if self._steps is None or (self._steps and _is_still(previous, theta, _NEARLY_AT_REST)):
            history.converged = is_minimum(objective, theta, self._moved)
            history.converged &= not diagnosis.is_separable(objective, theta)
        if history.converged:
            return
        last = float(objective(theta)[0])
        if self._is_rate_too_large(history, theta, last):
            change = f"the cost went from {self._first:.6g} to {last:.6g}"
            history.warnings.append(f"{change}. {self._advice()}")
        elif self._steps is None:
            steps, cause = len(history.costs) - 1, self._cause(history, theta)
            history.warnings.append(
                f"descent had not reached the minimum after {steps:,} steps: {cause}"
            )

    def _is_rate_too_large(self, history: History, theta: Array, last: float) -> bool:
        if self._limit is not None:
            return self._is_unstable and self._count > 0
        first, optimizer = self._first, self._optimizer
        margin = _ROUNDING * abs(first) + _ROUNDING**2
        if type(optimizer) is SGD and not optimizer.momentum and not self._batch_size:
            return last >= first and max(history.costs) > first + margin
        # Momentum and batches raise the cost now and then, at any rate. So it takes a long run
        # that has lost all that there was to learn.
        has_risen = self._count > SHOWABLE_STEPS and last > first + margin
        return has_risen and self._objective.unexplained(last) > 1

    def _cause(self, history: History, theta: Array) -> str:
        if diagnosis.is_separable(self._objective, lowest_near(self._objective, theta)):
            return diagnosis.SEPARABLE
        if self._batch_size:
            return "mini-batches keep the parameters jittering. Pass steps, or leave batch_size out"
        recent = np.array(history.costs[-SHOWABLE_STEPS:])
        if (np.diff(recent) > _ROUNDING * abs(recent[-1])).any():
            return "the cost is bouncing, so lr is too large. Lower it, or leave it out"
        limit = f" (it is stable below {self._limit:.4g})" if self._limit else ""
        return (
            "lr is too small, or the features' scales differ too much for any one rate. Raise "
            f"lr{limit}, scale the features, or leave lr out"
        )

    def _advice(self) -> str:
        known = f": on this data it is stable below {self._limit:.4g}" if self._limit else ""
        remedy = "Lower it, or leave it out to have the steps chosen for you"
        return f"The learning rate {self._optimizer.lr:g} is too large{known}. {remedy}"


def _batches(objective: Objective, size: int | None, seed: Seed) -> Iterator[Array]:
    """Pass over the rows again and again, each time in a new random order."""
    if size is None:
        yield from repeat(objective.table)
    random = generator(seed)
    while size:
        order = random.permutation(objective.rows)
        for start in range(0, len(order), size):
            yield objective.table[:, order[start : start + size]]


def _is_still(previous: Array, theta: Array, tolerance: float) -> bool:
    """Whether each parameter moved by no more than that share of itself, or by rounding."""
    size = math.hypot(*theta)
    if math.dist(previous, theta) > 2 * tolerance * size:  # a quick way out, for most steps
        return False
    rounding = np.finfo(float).eps * size
    return bool((abs(theta - previous) <= tolerance * abs(theta) + rounding).all())
