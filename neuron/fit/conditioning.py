"""Coordinates in which the cost is about equally curved in every direction.

On raw data the cost is a long, narrow valley, and no one rate suits all its directions. Centring
the features and whitening them (undoing their scales and correlations) makes it a round bowl.
"""

from __future__ import annotations

import numpy as np

from neuron.data import Array
from neuron.fit.objective import Objective

_EPSILON = np.finfo(float).eps


def moments(table: Array) -> tuple[Array, Array]:
    """The means of the table's variables, and a square R with RᵀR equal to their covariance."""
    size, rows = table.shape
    sample = np.sort(table[:, :: 1 + rows // 32], axis=1)
    # A centre taken from the data itself makes a constant variable exactly 0.
    centre = sample[:, sample.shape[1] // 2, None]
    step = max(4 * size, 32768 // size)
    chunks = [table[:, start : start + step] for start in range(0, rows, step)]
    with np.errstate(all="ignore"):
        ones, gram, means = np.ones(min(step, rows)), np.zeros((size, size)), np.zeros(size)
        for chunk in chunks:
            chunk = chunk - centre
            gram += chunk.dot(chunk.T) if size > 3 else [chunk.dot(row) for row in chunk]
            means += chunk.dot(ones[: chunk.shape[1]]) / rows
        covariance = gram / rows - means[:, None] * means
        spread = np.sqrt(covariance.diagonal())
        correlation = covariance / spread / spread[:, None]
    if 1e-100 < spread.min() <= spread.max() < 1e100:
        values, vectors = np.linalg.eigh(correlation)
        if values[0] > 1e-4:
            return centre[:, 0] + means, np.sqrt(values)[:, None] * vectors.T * spread
    # Products of the data lose twice the digits that QR does, too many when it is ill-conditioned.
    factor = np.zeros((size, size))
    for chunk in chunks:
        factor = _triangle(np.hstack([factor.T, chunk - centre - means[:, None]]).T)
    return centre[:, 0] + means, factor / np.sqrt(rows)


def _triangle(matrix: Array) -> Array:
    return np.asarray(np.linalg.qr(matrix, mode="r"))


def equivalent_rows(table: Array) -> Array:
    """A few rows with the table's means and covariance: a quadratic has the same mean on both."""
    means, factor = moments(table)
    offsets = factor.T * np.sqrt(len(table))
    return np.hstack([means[:, None] + offsets, means[:, None] - offsets])


class Whitening:
    """`matrix` turns a step in whitened coordinates into a step in one neuron's parameters.

    Directions in which the features do not vary are left out; `redundant` lists those features.
    """

    def __init__(self, features: Array, bias: bool) -> None:
        self.means, factor = moments(features)
        self.spreads = np.hypot.reduce(factor, axis=0, initial=0)
        if not bias:
            factor = np.vstack([factor, self.means])
        sizes = self.spreads if bias else np.hypot(self.spreads, self.means)
        self.constant = sizes == 0
        sizes = np.where(self.constant, 1.0, sizes)
        _, singular, directions = np.linalg.svd(factor / sizes, full_matrices=False)
        # A direction is real if it stands out from the rounding in the features that make it up.
        rounding = np.abs(directions) @ (np.abs(self.means) / sizes * ~self.constant + 16)
        real = singular > 2 * _EPSILON * rounding
        self.redundant = np.abs(directions[~real]).max(axis=0, initial=0) > 1e-6
        self._weights: Array = (directions[real] * ~self.constant / sizes).T / singular[real]
        self.bias = bias

    def matrix(self, shift: Array | float = 0.0) -> Array:
        """For features from which `shift` has been subtracted."""
        if not self.bias:
            return self._weights
        matrix = np.zeros(np.add(self._weights.shape, 1))
        matrix[:-1, :-1], matrix[-1, -1] = self._weights, 1.0
        matrix[-1, :-1] = (shift - self.means) @ self._weights
        return matrix


class Coordinates:
    """A linear change of the parameters: `matrix` for each of the first `units` blocks of them,
    and then a scale for each one."""

    def __init__(self, matrix: Array, units: int, scales: Array) -> None:
        self.matrix, self.units, self.scales = matrix, units, scales

    def gradient(self, gradient: Array) -> Array:
        """The parameters' gradient, in these coordinates."""
        return self._apply(gradient * self.scales, self.matrix)

    def step(self, step: Array) -> Array:
        """A step in these coordinates, in the parameters."""
        result: Array = self._apply(step, self.matrix.T) * self.scales
        return result

    def _apply(self, vector: Array, matrix: Array) -> Array:
        split = self.units * len(matrix)
        head: Array = vector[:split].reshape(self.units, -1).dot(matrix).ravel()
        return head if split == len(vector) else np.concatenate([head, vector[split:]])


def sensitivity_coordinates(objective: Objective, theta: Array, damping: float) -> Coordinates:
    """For any model: whiten how the predictions respond to each parameter, near `theta`."""
    sample = objective.sample(2000)[: objective.width]
    slopes = np.hstack(
        [
            objective.predictor().output(i).slopes(theta, sample)[1:]
            for i in range(objective.predictor().n_outputs)
        ]
    ).T
    slopes = _triangle(np.vstack([slopes, np.zeros((len(theta),) * 2)]))
    sizes = np.hypot.reduce(slopes, axis=0, initial=0) / np.sqrt(sample.shape[1])
    sizes[sizes < 1e-100] = 1.0
    _, singular, directions = np.linalg.svd(slopes / sizes / np.sqrt(sample.shape[1]))
    return Coordinates(directions.T / (singular + damping), 1, 1 / sizes)
