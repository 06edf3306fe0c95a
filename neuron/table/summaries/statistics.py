"""What a summary row would hold, for the block of rows above it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from neuron.data import Array

_QUANTILES = {
    "minimum": 0,
    "first quartile": 0.25,
    "median": 0.5,
    "third quartile": 0.75,
    "maximum": 1,
}


class Blocks(NamedTuple):
    """For each of several blocks, and each column: its count of cells, their sum and squares."""

    count: Array
    total: Array
    squares: Array  # around the mean

    @property
    def mean(self) -> Array:
        return np.asarray(self.total / self.count)

    def others(self) -> Iterator[tuple[str, Array]]:
        """The statistics beside the sum."""
        yield "mean", self.mean
        yield "count", self.count
        for divisor in self.count - 1, self.count:  # of a sample, and of a population
            yield "standard deviation", np.sqrt(self.squares / divisor)
            yield "variance", self.squares / divisor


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


def quantiles_above(values: Array, rows: Array) -> Iterator[tuple[str, Array]]:
    """Of all that is above each of `rows`."""
    ordered = [np.sort(values[:row], axis=0) for row in rows]  # gaps go last
    counts = [(~np.isnan(each)).sum(axis=0) for each in ordered]
    columns = np.arange(values.shape[1])
    for name, share in _QUANTILES.items():
        found = []
        for each, count in zip(ordered, counts):
            part, below = np.modf(share * np.maximum(count - 1, 0))
            low, high = (each[e.astype(int), columns] for e in (below, below + np.ceil(part)))
            found.append(low + part * (high - low))
        yield name, np.array(found)
