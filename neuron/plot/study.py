"""The numbers behind the plots and the lesson page. The model itself is never changed."""

from __future__ import annotations

from copy import copy
from dataclasses import replace
from functools import cached_property

import numpy as np

from neuron.data import Array, Data, column_names, default_names
from neuron.engine import NumericalError
from neuron.fit.automatic import lowest_near
from neuron.fit.conditioning import summarized
from neuron.fit.diagnosis import is_separable
from neuron.fit.history import History
from neuron.fit.objective import Objective
from neuron.nn.binding import bind
from neuron.nn.losses import Loss
from neuron.nn.module import Module
from neuron.text import number

_ROWS_OF_A_LANDSCAPE = 4000  # thousands of costs are needed, and a sample draws the same picture
_POINTS_OF_A_CURVE = 100
_SMALL = 1e-3  # of the largest parameter
_ROUNDING = 1e-22  # of the first cost
_TRAINED = 1e-6  # of the slope at 0


class Study:
    """A model's cost and predictions on one table, at any parameters."""

    def __init__(self, model: Module, X: Data, y: Data, loss: Loss | None = None) -> None:
        if not isinstance(model, Module):
            raise TypeError(f"expected a model, such as Neuron(), not a {type(model).__name__}")
        self.model, self.loss = model, loss
        objective, self.classes, *_ = bind(model, X, y, loss)
        self.target_name = (column_names(y) or ["y"])[0]
        self.set_objective(objective)

    def set_objective(self, objective: Objective) -> None:
        for cached in "best", "lowest", "has_a_minimum", "_span":
            vars(self).pop(cached, None)
        self.objective = objective
        self.parameters, self.labels = objective.parameters, objective.labels
        self.start, self.width, self.rows = objective.start, objective.width, objective.rows
        self.feature_names = objective.names or default_names(self.width)
        self.cost = summarized(objective)  # from the parameters to the cost and its gradient
        self.sample = self.cost.on_rows(_ROWS_OF_A_LANDSCAPE)

    def with_features(self, features: Array, names: list[str], start: Array) -> Study:
        """The same model, loss and targets, on other features and from another start."""
        table = self.objective.table.copy(order="K")
        table[: self.width] = features
        other = copy(self)
        other.set_objective(replace(self.objective, table=table, names=names, start=start))
        return other

    @property
    def is_one_neuron(self) -> bool:
        objective = self.objective
        return bool(objective.shape and objective.is_one_layer and objective.shape.sizes == (1,))

    def require_one_output(self) -> None:
        if len(self.objective.targets) != 1:
            raise ValueError("this shows a model with one output, and this one has several")

    def some_rows(self, most: int) -> tuple[Array, Array]:
        """Their features, and their one target."""
        self.require_one_output()
        sample = self.objective.on_rows(most)
        return sample.features, sample.targets[0]

    def predict(self, theta: Array, features: Array) -> Array:
        return self.objective.predictor.rows(theta, features).ravel()

    @cached_property
    def _span(self) -> Array:
        feature = self.objective.features[0]
        is_straight = self.objective.predictor.data_degree <= 1
        return np.linspace(feature.min(), feature.max(), 2 if is_straight else _POINTS_OF_A_CURVE)

    def line(self, theta: Array) -> tuple[Array, Array]:
        """The predictions across the range of the one feature."""
        return self._span, self.predict(theta, self._span[None])

    def costs_over(self, grid: Array) -> Array:
        # Tilt the sample's landscape to match the true one at the minimum.
        error = self.cost(self.best) - self.sample(self.best)
        costs = error[0] + (grid - self.best) @ error[1:]
        for index, theta in enumerate(grid):
            try:
                costs[index] += self.sample(theta)[0]
            except NumericalError:  # outside the model's domain, the plot stays blank
                costs[index] = np.nan
        return np.asarray(costs)

    def path_of(self, history: History) -> Array:
        if not isinstance(history, History) or len(history.labels) != len(self.start):
            raise ValueError("history must be what fit returned for a model like this one")
        return np.array(history.parameters)

    @cached_property
    def best(self) -> Array:
        return lowest_near(self.cost, self.start)

    @cached_property
    def lowest(self) -> float:
        """The cost at `best`, or 0 for what rounding leaves of a perfect fit's."""
        first, lowest = (float(self.cost(theta)[0]) for theta in (self.start, self.best))
        return 0.0 if abs(lowest) <= _ROUNDING * abs(first) and self.has_a_minimum else lowest

    @cached_property
    def has_a_minimum(self) -> bool:
        return not is_separable(self.objective, self.best)

    @property
    def _is_lowest_known(self) -> bool:
        """Only a convex cost is known to have no lower place."""
        return self.has_a_minimum and self.objective.is_convex

    @property
    def lowest_in_words(self) -> str:
        """For a plot's legend."""
        return f"lowest cost{'' if self._is_lowest_known else ' found'}: {number(self.lowest)}"

    def is_best(self, theta: Array, share: float) -> bool:
        """To that share of each parameter. One whose best value is 0 only ever gets smaller."""
        sizes = abs(self.best)
        allowed = share * np.maximum(sizes, _SMALL * (sizes.max() or abs(self.start).max()))
        return self.has_a_minimum and bool((abs(theta - self.best) <= allowed).all())

    def improve_on(self, theta: Array) -> None:
        """Go on from `theta` to a new `best`, if it is lower than the old one."""
        if not self._is_lowest_known and self.cost.cost(theta) < self.lowest:
            self.best = min(lowest_near(self.cost, theta), theta, key=self.cost.cost)
            del self.lowest

    def before_training(self) -> Study:
        """A neuron that is at its minimum has no descent left to show, so start it from 0."""
        zeros = np.zeros_like(self.start)
        if self.is_one_neuron:
            here, there = (np.abs(self.cost(theta)[1:]).max() for theta in (self.start, zeros))
            self.start = zeros if here < _TRAINED * there else self.start
        return self
