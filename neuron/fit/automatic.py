"""`fit(X, y)` with no tuning: descent on the engine's gradients, in well-chosen coordinates."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import numpy as np

from neuron.data import Array
from neuron.engine import NumericalError, Value
from neuron.fit.conditioning import Coordinates, Whitening, sensitivity_coordinates
from neuron.fit.diagnosis import SEPARABLE, STUCK, is_separable, is_stuck, name_redundant
from neuron.fit.history import History
from neuron.fit.minimizer import Point, descend
from neuron.fit.objective import Objective, warn
from neuron.fit.optimizers import Adam
from neuron.nn.losses import huber
from neuron.progress import progress

MOST_STEPS = 2000
_ADAM_STEPS, _ADAM_RATE = 600, 0.03


def fit(objective: Objective, steps: int | None) -> History:
    limit = MOST_STEPS if steps is None else steps
    search, history = Search(objective, sharpen=True), objective.new_history()
    path, theta, costs = search.path(objective.start), objective.start, history.costs
    try:
        for point in progress(islice(path, limit + 1), "fit", "step"):
            moved, result = search.in_user_units(point)
            history.add(theta := moved if costs else theta, result)
        finished = next(path, None) is None
    except KeyboardInterrupt:
        objective.store(theta)
        raise
    objective.store(theta)

    if objective.has_one_layer and search.whitening.redundant.any():
        warn(name_redundant(search.whitening, objective.names))
    is_falling = 0.9 * costs[len(costs) * 9 // 10] > costs[-1] > search.baseline / 5
    if is_separable(objective, point[0]):
        warn(SEPARABLE)
    elif fault := search.fault_beside(point[0]):
        warn(f"the fit ended at the edge of the numbers that the model and loss allow: {fault}")
    elif finished and is_stuck(objective, point[0]):
        warn(STUCK)
    elif finished and not search.stopped_early:
        history.converged = True
    elif is_falling or not search.is_network:  # a network is rarely run to its very minimum
        warn(
            f"the fit was still moving after {len(costs) - 1} steps, at J = {costs[-1]:.6g}: call "
            "fit again to go on, or see that the loss has a minimum"
        )
    return history


class Search:
    """The way down from any parameters, in coordinates that suit the model and the data."""

    def __init__(self, objective: Objective, sharpen: bool = False) -> None:
        self.objective, shape = objective, objective.shape
        self.is_network = not objective.has_one_layer
        if shape is None:
            self.is_network = len(objective.start) > 12 and not objective.is_linear
        self.stopped_early, self._fault = False, (objective.start, "")
        self.shift = np.zeros(objective.width)
        targets = objective.sample(1000)[objective.width :]
        unbounded = shape.output in ("linear", "relu") if shape else not objective.classifies
        self.size = (float(np.abs(targets).max()) or 1.0) if unbounded else 1.0
        if not 1e-100 < self.size < 1e100:
            raise ValueError(f"y is about {self.size:.0e}, too extreme to square: change its unit")
        self.spread = float(targets.std(axis=1).max()) or self.size
        # The cost of always predicting the mean.
        self.baseline = 0.7 if objective.classifies else len(targets) * self.spread**2 / 2
        # With a user's loss, the predictions need not be in the unit of y.
        self.tolerance = (
            1e-12 * self.size if objective.has_built_in_loss else 1e-14 * min(self.size, 1)
        )
        if shape is None:
            return
        self.whitening = Whitening(objective.table[: objective.width], shape.bias)
        if sharpen and objective.is_neuron:
            self._sharpen(shape.bias, shape.output == "linear" and objective.has_built_in_loss)
        self.unit = self.spread if unbounded and self.is_network else 1.0  # of the last layer
        self.last_layer = shape.sizes[-1] * ([objective.width, *shape.sizes][-2] + shape.bias)
        scales = np.full(len(objective.start), 1 / self.unit)
        # A sigmoid's slope is ¼ at most, so its cost is curved that much less.
        scales[-self.last_layer :] = 2.0 if shape.activations == ("sigmoid",) else 1.0
        self.coordinates = Coordinates(self.whitening.matrix(self.shift), shape.sizes[0], scales)

    def _try(self, theta: Array) -> Array:
        try:
            return self.objective(theta)
        except NumericalError as error:
            self._fault = theta, str(error)
            raise

    def fault_beside(self, theta: Array) -> str:
        """Why a step from `theta` failed, if one that short did."""
        tried, fault = self._fault
        return (
            fault
            if fault and np.allclose(tried, theta, rtol=1e-6, atol=1e-9 * abs(theta).max())
            else ""
        )

    def _sharpen(self, bias: bool, linear: bool) -> None:
        """Alter our copy of the data to keep the digits that w·x + b would lose to cancellation."""
        objective, means = self.objective, self.whitening.means
        if bias:  # subtracting a number within a factor of 2 is exact
            self.shift = np.where(np.abs(means) > 8 * self.whitening.spreads, means, 0.0)
            for index in np.flatnonzero(self.shift):
                objective.table[index] -= self.shift[index]
        if linear:
            self.tolerance = 7e-15 * self.size
            if objective.table.size <= 2000:  # extra digits and an extra step cost little here
                objective.table = objective.table.astype(np.longdouble)
                self.tolerance = max(4e-18, float(np.finfo(np.longdouble).eps)) * self.size

    def in_user_units(self, point: Point) -> Point:
        if not self.shift.any():
            return point
        theta, result = (each.astype(np.longdouble) for each in point)
        theta[-1] -= theta[:-1].dot(self.shift)
        result[1:-1] += self.shift * result[-1]
        return theta, result

    def path(self, theta: Array) -> Iterator[Point]:
        """The start, and then the point after each step."""
        objective, rows = self.objective, self.objective.table.shape[1]
        theta = theta.astype(objective.table.dtype)
        if self.shift.any():
            theta[-1] += theta[:-1].dot(self.shift)
        yield (point := (theta, objective(theta)))
        if objective.shape and not self.is_network:
            if (start := self._plain_start(theta)) is not None:
                with suppress(NumericalError):  # a user's loss may have no value there
                    if (result := objective(start))[0] < point[1][0] - 1e-9 * abs(point[1][0]):
                        yield (point := (start, result))
        elif objective.shape and not theta[-1]:  # only an untrained network has a bias of 0
            for point in self._train(self._rescale(theta)):
                yield point
            # Going on to the very minimum would fit the noise, unless there is little of it, or
            # there are far more rows than parameters.
            left = point[1][0] / self.baseline
            if left > 0.02 and rows < (20 if left < 0.3 else 5) * len(theta):
                self.stopped_early = True
                return
        if objective.shape:
            steps = descend(self._try, point, self.coordinates, self.tolerance)
        else:
            steps = self._rounds(point)
        # Separable classes have no minimum, so stop once every row is as good as certain.
        enough = (1e-2 if self.is_network else 1e-10) / rows
        while not (objective.classifies and point[1][0] < enough):
            with np.errstate(all="ignore"):  # a trial step may overflow, and is then shortened
                step = next(steps, None)
            if step is None:
                return
            yield (point := step)

    def _plain_start(self, theta: Array) -> Array | None:
        """Somewhere to start that is not on a flat or straight stretch of the cost."""
        objective, matrix = self.objective, self.coordinates.matrix
        if objective.output != "relu" and (objective.output, objective.loss) != ("linear", huber):
            return np.zeros_like(theta) if theta.any() else None
        features, targets = np.split(objective.table, [objective.width])
        pull = np.column_stack([targets @ features.T, targets.sum(axis=1)])[:, : len(matrix)]
        line: Array = (pull @ matrix @ matrix.T).ravel() / targets.shape[1]
        return line

    def _rescale(self, theta: Array) -> Array:
        """Random weights are meant for features and targets of mean 0 and spread 1."""
        objective, matrix, theta = self.objective, self.coordinates.matrix, theta.copy()
        first = theta[: self.coordinates.units * len(matrix)].reshape(-1, len(matrix))
        first[:] = first[:, : matrix.shape[1] - 1] @ matrix[:, :-1].T
        if objective.output in ("linear", "relu"):
            targets = objective.table[objective.width :]
            last = theta[-self.last_layer :].reshape(len(targets), -1)
            last *= self.unit
            last[:, -1] = targets.mean(axis=1)
        return theta

    def _train(self, theta: Array) -> Iterator[Point]:
        """Adam finds smoother fits for a network than L-BFGS does."""
        size = len(self.coordinates.gradient(theta))
        adam = Adam([Value(0.0) for _ in range(size)], _ADAM_RATE * self.unit)
        for _ in range(_ADAM_STEPS):
            yield theta, (result := self.objective(theta))
            gradient = self.coordinates.gradient(result[1:]) / self.unit
            theta = theta - self.coordinates.step(adam.change(gradient))

    def _rounds(self, point: Point) -> Iterator[Point]:
        """For a user's model or penalty, take coordinates in turn until none of them helps."""
        count = len(point[0])
        raw, may_nudge = Coordinates(np.eye(1), 1, np.ones(count)), not self.objective.is_linear
        # Whitening by sensitivity takes time that grows with the cube of the count.
        dampings = [0, 1e-2, 1e-4, 1e-8, 1e-12] if count <= 200 else [0]
        while True:
            before = point[1][0]
            for damping in dampings:
                coordinates = raw
                if damping:
                    coordinates = sensitivity_coordinates(self.objective, point[0], damping)
                steps = descend(self._try, point, coordinates, self.tolerance / 1e3)
                for point in islice(steps, 20 + 10 * min(count, 20)):
                    yield point
            theta, result = point
            if result[0] >= before - 1e-12 * abs(before):
                # Parameters that are 0 can hold each other there, as a and b do in a·b·x.
                held = (theta == 0) & (result[1:] == 0)
                if not (may_nudge and held.any() and result[0]):
                    return
                nudged = theta + held * np.random.default_rng(0).normal(0, 0.01, count)
                start, may_nudge = (nudged, self._try(nudged)), False
                *_, end = start, *islice(descend(self._try, start, raw, self.tolerance), 200)
                if end[1][0] < result[0] - 1e-9 * abs(result[0]):
                    yield (point := end)
