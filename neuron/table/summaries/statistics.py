"""What a summary row would hold, for the block of rows above it."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from neuron.data import Array

_QUANTILES = {
    "minimum": 0,
    "lower quartile": 0.25,
    "median": 0.5,
    "upper quartile": 0.75,
    "maximum": 1,
}
PLACES = "mean", *_QUANTILES  # these lie among the data
_MOST_SORTED = 5000  # rows


class Blocks(NamedTuple):
    """For each of several blocks, and each column: its count of cells, their sum and squares."""

    count: Array
    total: Array
    squares: Array  # around the mean

    @property
    def mean(self) -> Array:
        return np.asarray(self.total / self.count)


def blocks_of(values: Array, starts: Array, ends: Array) -> Blocks:
    """Each block is `values[start:end]`. One pass over the values serves all of them."""
    cuts = np.unique(np.concatenate([[0], starts, ends]))
    first, last = cuts.searchsorted(starts), cuts.searchsorted(ends)

    def summed(cells: Array) -> Array:
        running = np.add.reduceat(cells, cuts, dtype=float).cumsum()
        before = np.concatenate([[0.0], running])
        return np.asarray(before[last] - before[first])

    columns = []
    for column in values.T:
        is_filled = ~np.isnan(column)
        offset = column[
            is_filled.argmax()
        ]  # or the squares of large numbers would lose their spread
        shifted = np.where(is_filled, column - offset, 0.0)
        count, total = summed(is_filled), summed(shifted)
        squares = summed(shifted * shifted) - total * total / count
        columns.append([count, total + count * offset, np.maximum(squares, 0.0)])
    return Blocks(*np.transpose(columns, (1, 2, 0)))


def statistics_above(values: Array, rows: Array) -> dict[str, Array]:
    """Each has a row for each of `rows`, and is of all that is above it."""
    blocks = blocks_of(values, np.zeros_like(rows), rows)
    statistics = {"sum": blocks.total, "mean": blocks.mean, "count": blocks.count}
    for kind, divisor in ("", blocks.count - 1), ("population ", blocks.count):
        statistics[f"{kind}standard deviation"] = np.sqrt(blocks.squares / divisor)
        statistics[f"{kind}variance"] = blocks.squares / divisor
    if len(values) <= _MOST_SORTED:
        quantiles = [_quantiles(values[:row]) for row in rows]
        statistics |= dict(zip(_QUANTILES, np.stack(quantiles, axis=1)))
    return statistics


def _quantiles(values: Array) -> Array:
    """As `np.nanquantile` gives them, which is many times slower."""
    ordered, counts = np.sort(values, axis=0), (~np.isnan(values)).sum(axis=0)  # gaps go last
    places = np.outer([*_QUANTILES.values()], np.maximum(counts - 1, 0))
    low, high = (np.take_along_axis(ordered, f(places).astype(int), 0) for f in (np.floor, np.ceil))
    return np.asarray(low + places % 1 * (high - low))
