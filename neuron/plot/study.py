"""The numbers behind the plots and the lesson page. The model itself is never changed."""

from __future__ import annotations

import copy
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from neuron.data import Array, column_names, default_names
from neuron.engine import NumericalError, Value
from neuron.fit.automatic import Search
from neuron.fit.history import History
from neuron.fit.objective import Objective
from neuron.fit.textbook import shrink
from neuron.nn.module import Module, require_count


class Study:
    """A model's cost and predictions on one table, at any parameters."""

    def __init__(self, model: Module, X: Any, y: Any, loss: Any = None) -> None:
        if not isinstance(model, Module):
            raise TypeError(f"expected a model, such as Neuron(), not a {type(model).__name__}")
        self.objective = objective = model._objective(X, y, loss)
        self._model, self._loss, self.parameters = model, loss, objective.parameters
        self.table, self.start, self.width = objective.table, objective.start, objective.width
        if len(self.table) != self.width + 1:
            raise ValueError("this shows a model with one output, and y has several columns")
        self.rows, self.labels = self.table.shape[1], objective.new_history().labels
        self.feature_names = objective.names or default_names(self.width)
        self.target_name = (column_names(y) or ["y"])[0]
        self._predictor = objective.predictor()
        self._sample = copy.copy(objective)
        shrink(objective)
        # Thousands of costs are needed for a landscape, and a sample draws the same picture.
        is_shrunk = objective.table is not self.table
        self._sample.table = objective.table if is_shrunk else self._some(4000)
        self._span = np.linspace(self.table[0].min(), self.table[0].max(), 100)

    def first_losses(self, most: int) -> list[Value]:
        few = self.table[:, :most].T
        return self._model._row_losses(few[:, :-1], few[:, -1:], self._loss)

    def _some(self, most: int) -> Array:
        if self.rows <= most:
            return self.table
        chosen = np.random.default_rng(0).choice(self.rows, most, replace=False)
        return self.table[:, np.sort(chosen)]

    def some_rows(self, most: int) -> tuple[Array, Array]:
        table = self._some(most)
        return table[:-1], table[-1]

    def predict(self, theta: Array, features: Array) -> Array:
        return self._predictor.rows(theta, features).ravel()

    def line(self, theta: Array) -> tuple[Array, Array]:
        """The predictions across the range of the one feature."""
        straight = self._predictor.data_degree <= 1
        span = self._span[[0, -1]] if straight else self._span
        return span, self.predict(theta, span[None])

    def cost(self, theta: Array) -> Array:
        """The cost, followed by its gradient."""
        return self.objective(theta)

    def costs_over(self, grid: Array) -> Array:
        # Tilt the sample's landscape to match the true one at the minimum.
        error = self.cost(self.best) - self._sample(self.best)
        costs = error[0] + (grid - self.best) @ error[1:]
        for index, theta in enumerate(grid):
            try:
                costs[index] += self._sample(theta)[0]
            except NumericalError:  # outside the model's domain, the plot stays blank
                costs[index] = np.nan
        return np.asarray(costs)

    def path_of(self, history: History) -> Array:
        if not isinstance(history, History) or len(history.labels) != len(self.start):
            raise ValueError("history must be what fit returned for a model like this one")
        return np.array(history.parameters)

    @cached_property
    def best(self) -> Array:
        *_, (theta, _) = islice(Search(self.objective).path(self.start), 100)
        return theta

    def before_training(self) -> Study:
        """A model that is at its minimum has no descent left to show, so start it from 0."""
        zeros = np.zeros_like(self.start)
        if self.objective.is_neuron:
            here, there = (np.abs(self.cost(theta)[1:]).max() for theta in (self.start, zeros))
            self.start = zeros if here < 1e-6 * there else self.start
        return self

    def rates(self, right: float | None = None) -> dict[str, float]:
        """Three learning rates, from the cost's steepest curvature at the start."""
        direction, gradient = np.linspace(1, 2, len(self.start)), self._sample(self.start)[1:]
        direction = gradient if gradient.any() else direction
        steepest, nudge = 1.0, 1e-4 * max(np.abs(self.start).max(), 1e-3)
        for _ in range(30):  # a direction multiplied by the curvature turns toward the steepest
            direction = direction / np.hypot.reduce(direction, initial=0)
            direction = (self._sample(self.start + nudge * direction)[1:] - gradient) / nudge
            if not direction.any():
                break
            steepest = np.hypot.reduce(direction, initial=0)
        good, large = 0.6 / steepest, 2.2 / steepest

        def costs(rate: float) -> Array:
            return np.array(self.descend(rate, 15, self._sample).costs)

        # Where the curvature eases off along the way, both rates can be larger.
        for _ in range(0 if self.objective.replay.degree <= 2 else 20):
            if (np.diff(bolder := costs(1.5 * good)) > 0).any() or bolder[-1] > costs(good)[-1]:
                break
            good *= 1.5
        for _ in range(40):
            found = costs(large)
            if large > 2 * good and (len(found) < 16 or np.median(found[-5:]) >= found[0]):
                break
            large *= 1.5
        good, large = float(f"{good:.2g}"), float(f"{large:.2g}")
        rates = {"too small": float(f"{good / 20:.2g}"), "about right": good, "too large": large}
        if right is not None:
            found = costs(right)
            is_large = right > good and (
                len(found) < 16 or found[-1] > min(found[:-1]) * (1 + 1e-6) + 1e-20
            )
            kind = "too large" if is_large else "too small" if right < good / 8 else "about right"
            rates |= {"too small": float(f"{right / 10:.2g}")} if kind == "about right" else {}
            rates[kind] = right
        return rates

    def descend(self, rate: float, steps: int, objective: Objective | None = None) -> History:
        """Textbook descent, cut short if it leaves the range of numbers that can be plotted."""
        objective, theta = objective or self.objective, self.start
        history = objective.new_history()
        history.add(theta, result := objective(theta))
        for _ in range(require_count("steps", steps)):
            try:
                result = objective(theta := theta - rate * result[1:])
            except NumericalError:
                break
            if abs(result[0]) > 1e30 * abs(history.costs[0]) + 1e30:
                break
            history.add(theta, result)
        return history
