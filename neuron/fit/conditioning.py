"""Coordinates in which the cost is about equally curved in every direction.

On raw data the cost is a long, narrow valley, and no one rate suits all its directions. Centring
the features and whitening them (undoing their scales and correlations) makes it round.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from neuron.batch.replay import LONGEST_DOT
from neuron.data import Array
from neuron.fit.objective import Objective

_EPSILON = np.finfo(float).eps
_CACHED_NUMBERS = 32768  # a chunk of this size stays in the processor's cache
_ROWS_FOR_A_CENTRE = 32
SAFE_TO_SQUARE = 1e-100, 1e100
_WELL_CONDITIONED = 1e-4  # the least eigenvalue of the correlations
_LONG_TABLE = 2000  # rows: a shorter table is run through sooner than it is summarized
_ROUNDINGS = 16  # of a feature, on its way through the factorization


def moments(table: Array) -> tuple[Array, Array]:
    """The means of the table's variables, and an R with RᵀR equal to their covariance.

    R is square, unless there are fewer examples than variables.
    """
    size, rows = table.shape
    sample = np.sort(table[:, :: 1 + rows // _ROWS_FOR_A_CENTRE], axis=1)
    # A centre taken from the data itself makes a constant variable exactly 0.
    centre = sample[:, sample.shape[1] // 2, None]
    if rows < size:
        offsets = (table - centre).mean(axis=1, keepdims=True)
        return (centre + offsets)[:, 0], (table - centre - offsets).T / np.sqrt(rows)

    cached = min(_CACHED_NUMBERS // size, LONGEST_DOT)
    step = max(4 * size, cached)  # far longer than wide, for QR to make headway
    chunks = [table[:, start : start + step] for start in range(0, rows, step)]
    offsets, factor = _by_products(chunks, centre)
    if factor is None:  # products lose twice the digits that QR does, which here is too many
        factor = np.zeros((size, size))
        for chunk in chunks:
            stacked = np.hstack([factor.T, chunk - centre - offsets[:, None]]).T
            factor = np.asarray(np.linalg.qr(stacked, mode="r"))
        factor /= np.sqrt(rows)
    return centre[:, 0] + offsets, factor


def _by_products(chunks: list[Array], centre: Array) -> tuple[Array, Array | None]:
    """The means less `centre`, and R if the covariance is exact enough to give it."""
    size, rows = len(centre), sum(chunk.shape[1] for chunk in chunks)
    ones, products, offsets = np.ones(chunks[0].shape[1]), np.zeros((size, size)), np.zeros(size)
    with np.errstate(all="ignore"):
        for chunk in chunks:
            chunk = chunk - centre
            # For so few variables, a matrix product is slower than single dots.
            products += chunk.dot(chunk.T) if size > 3 else [chunk.dot(row) for row in chunk]
            offsets += chunk.dot(ones[: chunk.shape[1]]) / rows
        covariance = products / rows - offsets[:, None] * offsets
        spread = np.sqrt(covariance.diagonal())
        correlation = covariance / spread / spread[:, None]
    if SAFE_TO_SQUARE[0] < spread.min() <= spread.max() < SAFE_TO_SQUARE[1]:
        values, vectors = np.linalg.eigh(correlation)
        if values[0] > _WELL_CONDITIONED:
            return offsets, np.sqrt(values)[:, None] * vectors.T * spread
    return offsets, None


def summarized(objective: Objective) -> Objective:
    """Where the loss is quadratic in the data, the same cost on a few rows.

    A quadratic has the same mean on any table with the same means and covariance.
    """
    size = len(objective.table)
    few = 2 * size
    if objective.rows <= _LONG_TABLE + 4 * few or objective.replay.data_degree > 2:
        return objective
    means, factor = moments(objective.table)
    offsets = factor.T * np.sqrt(size)
    return replace(objective, table=np.hstack([means[:, None] + offsets, means[:, None] - offsets]))


class Whitening:
    """`matrix` turns a step in whitened coordinates into a step in one neuron's parameters.

    Directions in which the features do not vary are left out, unless it is to `keep_all`.
    `redundant` tells which features have a part in those.
    """

    def __init__(self, features: Array, bias: bool, keep_all: bool = False) -> None:
        self.bias = bias
        self.means, factor = moments(np.asarray(features, float))
        self.spreads = np.hypot.reduce(factor, axis=0, initial=0)
        if not bias:
            factor = np.vstack([factor, self.means])
        sizes = self.spreads if bias else np.hypot(self.spreads, self.means)
        self.constant = sizes < np.finfo(float).tiny / _EPSILON
        sizes = np.where(self.constant, 1.0, sizes)
        _, singular, directions = np.linalg.svd(factor / sizes, full_matrices=keep_all)
        singular = np.r_[singular, np.zeros(len(directions) - len(singular))]
        # A direction is real if it stands out from the rounding in the features that make it up.
        levels = np.where(self.constant, 0.0, np.abs(self.means) / sizes)
        is_real = singular > 2 * _EPSILON * (np.abs(directions) @ (levels + _ROUNDINGS))
        self.rank = int(is_real.sum())
        # A feature that no other can stand in for lies wholly within the real directions.
        self.redundant = 1 - np.square(directions[is_real]).sum(axis=0) > 1e4 * _EPSILON
        if keep_all:
            self.weights: Array = (directions / sizes).T / np.where(is_real, singular, 1.0)
        else:
            self.weights = (directions[is_real] * ~self.constant / sizes).T / singular[is_real]

    def matrix(self) -> Array:
        if not self.bias:
            return self.weights
        matrix = np.zeros(np.add(self.weights.shape, 1))
        matrix[:-1, :-1], matrix[-1, -1] = self.weights, 1.0
        matrix[-1, :-1] = -self.means @ self.weights
        return matrix


class Coordinates:
    """A linear change of the parameters.

    `matrix` is applied to each of the first `units` blocks of a step, and then `scales` to all.
    """

    def __init__(self, scales: Array, matrix: Array | None = None, units: int = 1) -> None:
        self._scales, self._units = scales, units
        self._matrix = np.eye(1) if matrix is None else matrix

    def gradient(self, gradient: Array) -> Array:
        """The parameters' gradient, in these coordinates."""
        return self._by_blocks(self._scales * gradient, self._matrix)

    def step(self, step: Array) -> Array:
        """A step in these coordinates, in the parameters."""
        return self._scales * self._by_blocks(step, self._matrix.T)  # type: ignore[no-any-return]

    def _by_blocks(self, vector: Array, matrix: Array) -> Array:
        split = self._units * len(matrix)
        head: Array = vector[:split].reshape(self._units, -1).dot(matrix).ravel()
        return head if split == len(vector) else np.concatenate([head, vector[split:]])
