"""What is particular to a network: its random weights, Adam, and when to stop."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import numpy as np

from neuron.data import Array, Seed
from neuron.engine import NumericalError, Value
from neuron.fit.conditioning import Coordinates, Whitening
from neuron.fit.descent import descent
from neuron.fit.objective import Objective, Point
from neuron.fit.optimizers import Adam

_HELD_OUT = 5  # one row in so many
_ADAM_STEPS, _ADAM_RATE = 600, 0.01
_SMALL_START = 0.3  # with small weights a network is nearly a line, and learns that first
_LONG_AFTER, _STANDARD_ERRORS = 50, 2  # steps; the lead that it then needs


def held_out(objective: Objective, seed: Seed) -> tuple[Objective, Objective | None]:
    """The rows to train on, and any to spare. Those are spread evenly over the targets."""
    rows, features = objective.rows, objective.features
    is_truth_table = rows == 2 ** len(features) and all(len({*each}) == 2 for each in features)
    if rows < 2 * _HELD_OUT or is_truth_table:  # which leaves no new row to predict
        return objective, None
    shuffled = np.random.default_rng(seed or 0).permutation(objective.rows)
    is_held = np.zeros(objective.rows, bool)
    is_held[np.lexsort([shuffled, *objective.targets])[_HELD_OUT // 2 :: _HELD_OUT]] = True
    training, held = (objective.table.compress(rows, axis=1) for rows in (~is_held, is_held))
    return replace(objective, table=training), replace(objective, table=held)


def best_step(costs: list[float], rows: float) -> int:
    """The step with the lowest cost on so many rows. A late one must win by more than chance."""
    best = 0
    for step, cost in enumerate(costs):
        margin = _STANDARD_ERRORS * abs(costs[best]) / (_STANDARD_ERRORS + math.sqrt(rows))
        if cost <= costs[best] - (margin if step > best + _LONG_AFTER else 0.0):
            best = step
    return best


class Standardization:
    """Random weights are meant for features and targets of mean 0 and spread 1."""

    def __init__(self, objective: Objective) -> None:
        assert objective.shape is not None
        sizes, bias, _ = objective.shape
        whitening = Whitening(objective.features, bias)
        whitening.weights = np.diag(
            1 / np.where(whitening.constant, np.inf, whitening.spreads.clip(1e-300))
        )
        scales, self._centre = np.ones(len(objective.start)), np.zeros(len(objective.start))
        if objective.output in ("linear", "relu"):  # which are in the unit of the targets
            last = sizes[-1] * ([objective.width, *sizes][-2] + bias)
            scales[-last:] = objective.targets.std(axis=1).max() or objective.target_size
            neurons = self._centre[-last:].reshape(sizes[-1], -1)
            neurons[:, -1] = objective.targets.mean(axis=1) if bias else 0.0
        self.coordinates = Coordinates(scales, whitening.matrix(), sizes[0])

    def parameters(self, weights: Array) -> Array:
        """Those that do to our data what `weights` do to such data."""
        return self.coordinates.step(weights) + self._centre  # type: ignore[no-any-return]


def adam(objective: Objective) -> Iterator[Point]:
    """From a network's own random weights. Adam finds smoother fits than BFGS does."""
    standard = Standardization(objective)
    coordinates, start = standard.coordinates, standard.parameters(_SMALL_START * objective.start)
    rule = Adam([Value(0.0)], _ADAM_RATE, eps=1e-8 * (objective.baseline[1] or 1))

    def update(theta: Array, gradient: Array) -> Array:
        return np.asarray(theta - coordinates.step(rule.change(coordinates.gradient(gradient))))

    with suppress(NumericalError):  # BFGS can keep inside a domain, and takes over
        yield from islice(descent(objective, update, start), _ADAM_STEPS)
