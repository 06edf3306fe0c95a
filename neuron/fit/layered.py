"""Fitting a built-in model, whose first layer reads the features in a known way."""

from __future__ import annotations

import math
from contextlib import suppress
from itertools import islice

import numpy as np

from neuron.data import Array
from neuron.engine import NumericalError, Value
from neuron.fit.conditioning import Coordinates, Whitening
from neuron.fit.descent import descent
from neuron.fit.minimizer import quasi_newton
from neuron.fit.objective import LARGEST_CURVE, LossKind, Objective, Point, Shape
from neuron.fit.optimizers import Adam
from neuron.fit.search import Search
from neuron.fit.settling import is_settled, settle
from neuron.fit.survey import NOTICEABLE, SMALL_MOVE, Survey

_UNBOUNDED = ("linear", "relu")  # outputs that are in the unit of the targets
_FAR_FROM_ZERO = 8  # spreads: the level of such a feature is subtracted
_SMALL_TABLE = 2000  # numbers: extra digits and an extra step cost little here
# The shortest step that is worth taking, as a share of the targets' size.
_TOLERANCE, _TOLERANCE_OF_A_LINE, _LEAST_TOLERANCE = 1e-12, 7e-15, 4e-18
_TOLERANCE_OF_A_SOFTMAX = 1e-9  # only its probabilities mean something, and not its weights
_TOLERANCE_IN_ANY_UNIT = 1e-14  # with a user's loss, the outputs need not be in the unit of y

_ADAM_STEPS, _ADAM_RATE = 600, 0.03
# Going on to the very minimum would fit the noise, unless there is little of it, or there are far
# more rows than parameters. For each share that is left unexplained: the rows a parameter needs.
_ROWS_NEEDED = {0.02: 0, 0.3: 20, math.inf: 5}


class Layered:
    def __init__(self, objective: Objective, shape: Shape) -> None:
        self._objective, self._shape = objective, shape
        self.whitening = Whitening(objective.features, shape.bias)
        self._shift = np.zeros(objective.width)

        targets = objective.some_targets
        self._is_unbounded = objective.output in _UNBOUNDED
        self._size = (float(np.abs(targets).max()) or 1.0) if self._is_unbounded else 1.0
        self._unit = 1.0  # of the last layer's parameters
        if self._is_unbounded and len(shape.sizes) > 1:
            self._unit = float(targets.std(axis=1).max()) or self._size
        self._tolerance = _TOLERANCE * self._size
        if objective.loss is LossKind.OTHER:
            self._tolerance = _TOLERANCE_IN_ANY_UNIT * min(self._size, 1)
        elif objective.is_softmax:
            self._tolerance = _TOLERANCE_OF_A_SOFTMAX
        inputs = [objective.width, *shape.sizes][-2]
        self._last_layer = shape.sizes[-1] * (inputs + 1 if shape.bias else inputs)

    def sharpen(self) -> Array:
        """Alter our copy of a neuron's data, to keep the digits that w·x + b would lose.

        Return the start, as it is on the altered data.
        """
        objective, means = self._objective, self.whitening.means
        if not objective.is_one_layer or self._shape.sizes != (1,):
            return objective.start
        if self._shape.bias:  # subtracting a number within a factor of 2 is exact
            is_far = np.abs(means) > _FAR_FROM_ZERO * self.whitening.spreads
            self._shift = np.where(is_far, means, 0.0)
            for index in np.flatnonzero(self._shift):
                objective.table[index] -= self._shift[index]
        if objective.output == "linear" and objective.is_convex:
            self._tolerance = _TOLERANCE_OF_A_LINE * self._size
            if objective.table.size <= _SMALL_TABLE:
                objective.table = objective.table.astype(np.longdouble)
                digits = max(_LEAST_TOLERANCE, float(np.finfo(np.longdouble).eps))
                self._tolerance = digits * self._size
        theta = objective.start.astype(objective.table.dtype)
        if self._shift.any():
            theta[-1] += theta[:-1].dot(self._shift)
        return theta

    def in_user_units(self, theta: Array, result: Array) -> Point:
        """Undo `sharpen`."""
        if self._shift.any():
            theta, result = theta.astype(np.longdouble), result.astype(np.longdouble)
            theta[-1] -= theta[:-1].dot(self._shift)
            result[1:-1] += self._shift * result[-1]
        return theta, result

    def _coordinates(self) -> Coordinates:
        scales = np.full(len(self._objective.start), 1 / self._unit)
        # A sigmoid's slope is ¼ at most, and a softmax's starts at 1 / classes. The cost is
        # curved that much less.
        eased = {("sigmoid",): 4, ("softmax",): self._shape.sizes[0]}
        scales[-self._last_layer :] = math.sqrt(eased.get(self._shape.activations, 1))  # type: ignore[arg-type]
        return Coordinates(scales, self.whitening.matrix(self._shift), self._shape.sizes[0])

    def fit_layer(self, search: Search) -> bool:
        objective, coordinates = self._objective, self._coordinates()
        self._try_a_plain_start(search)
        if objective.is_convex or not objective.replay.is_piecewise:
            search.follow(quasi_newton(search.cost, search.best, coordinates, self._tolerance))
        if objective.is_convex and self._is_at_the_bottom(search, coordinates):
            return True
        return settle(search, Survey(objective, coordinates))

    def _is_at_the_bottom(self, search: Search, coordinates: Coordinates) -> bool:
        """A bowl lies above its tangent, so there the slope bounds what any small move can gain."""
        gradient = coordinates.gradient(search.best[1][1:])
        slope = math.sqrt(gradient.dot(gradient))
        small_move = math.sqrt(2 * SMALL_MOVE * abs(search.lowest))
        is_exact = slope <= _TOLERANCE * self._size
        return is_exact or slope * small_move <= NOTICEABLE * search.lowest

    def _try_a_plain_start(self, search: Search) -> None:
        """Begin somewhere that is not on a flat or straight stretch of the cost, if it is lower."""
        objective, theta = self._objective, np.zeros_like(search.best[0])
        if objective.output == "relu" or (objective.loss is LossKind.HUBER and self._is_unbounded):
            matrix, targets = self.whitening.matrix(self._shift), objective.targets
            pull = np.column_stack([targets @ objective.features.T, targets.sum(axis=1)])
            theta = (pull[:, : len(matrix)] @ matrix @ matrix.T).ravel() / objective.rows
        elif not search.best[0].any():
            return
        with suppress(NumericalError):  # a user's loss may have no value there
            result = objective(theta)
            if result[0] < search.lowest - NOTICEABLE * abs(search.lowest):
                search.step((theta, result))

    def train_untouched(self, search: Search) -> None:
        """Scale the network's own random weights to the data, and train them."""
        self._train(search, self._rescaled(self._objective.start))

    def fit_network(self, search: Search) -> bool:
        objective, coordinates = self._objective, self._coordinates()
        search.follow(quasi_newton(search.cost, search.best, coordinates, self._tolerance))
        # A penalty can tell apart weights that the features cannot.
        survey = Survey(objective, None if objective.is_penalized else coordinates)
        is_small = len(objective.start) <= LARGEST_CURVE
        return is_settled(search, survey) or (is_small and settle(search, survey, rounds=3))

    def retrain(self, search: Search, weights: Array) -> None:
        """A short fit from other random weights, to see where they lead."""
        coordinates, start = self._coordinates(), self._rescaled(weights)
        with suppress(NumericalError):
            search.best = start, search.cost(start)
            self._train(search, start)
            if not self.would_fit_noise(search):
                search.follow(quasi_newton(search.cost, search.best, coordinates, self._tolerance))

    def would_fit_noise(self, search: Search) -> bool:
        objective = self._objective
        left = search.objective.unexplained(search.best[0], search.lowest)
        needed = next(rows for share, rows in _ROWS_NEEDED.items() if left <= share)
        return objective.rows < needed * len(objective.start) and not objective.is_penalized

    def random_weights(self, dice: np.random.Generator) -> Array:
        """As a new network has them."""
        layers = []
        for inputs, size in zip([self._objective.width, *self._shape.sizes], self._shape.sizes):
            weights = dice.uniform(-1, 1, (size, inputs)) * math.sqrt(3 / inputs)
            layers.append(np.column_stack([weights, np.zeros(size)]).ravel())
        return np.concatenate(layers)

    def _rescaled(self, theta: Array) -> Array:
        """Random weights are meant for features and targets of mean 0 and spread 1."""
        matrix, theta = self.whitening.matrix(), theta.copy()
        first = theta[: self._shape.sizes[0] * len(matrix)].reshape(-1, len(matrix))
        first[:] = first[:, : matrix.shape[1] - 1] @ matrix[:, :-1].T
        if self._is_unbounded:
            targets = self._objective.targets
            last = theta[-self._last_layer :].reshape(len(targets), -1)
            last *= self._unit
            last[:, -1] = targets.mean(axis=1)
        return theta

    def _train(self, search: Search, theta: Array) -> None:
        """Adam finds smoother fits for a network than L-BFGS does."""
        coordinates = self._coordinates()
        adam = Adam([Value(0.0)], _ADAM_RATE * self._unit)  # only its rule is used

        def update(theta: Array, gradient: Array) -> Array:
            change = adam.change(coordinates.gradient(gradient) / self._unit)
            return np.asarray(theta - coordinates.step(change))

        with suppress(NumericalError):  # L-BFGS can keep inside a domain, and takes over
            search.follow(islice(descent(search.cost, update, theta), _ADAM_STEPS))
