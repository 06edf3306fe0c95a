"""What a summary row would hold, for the block of rows above it."""

from __future__ import annotations

from itertools import pairwise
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
PLACES = "mean", "range", *_QUANTILES  # these lie among the data
_MOST_SORTED = 5000  # rows
_AT_ONCE = 20_000  # rows, so that a large table is not copied


class Blocks(NamedTuple):
    """For each of several blocks, and each column: how many cells are filled, and their sum."""

    size: Array
    total: Array

    @property
    def mean(self) -> Array:
        return np.asarray(self.total / self.size)


def blocks_of(values: Array, starts: Array, ends: Array) -> Blocks:
    """Each block is `values[start:end]`. One pass over the values serves all of them."""
    cuts = np.unique(np.concatenate([[0], starts, ends]))
    first, last = cuts.searchsorted(starts), cuts.searchsorted(ends)

    def summed(cells: Array) -> Array:
        running = np.append(0.0, np.add.reduceat(cells, cuts, dtype=float).cumsum())
        return np.asarray(running[last] - running[first])

    sizes, totals = [], []
    for column in values.T:
        is_gap = np.isnan(column)
        has_gaps = is_gap.any()  # most columns have none, and then this is much quicker
        sizes.append(summed(~is_gap) if has_gaps else ends - starts)
        totals.append(summed(np.where(is_gap, 0.0, column) if has_gaps else column))
    return Blocks(np.column_stack(sizes), np.column_stack(totals))


def statistics_above(values: Array, rows: Array) -> dict[str, Array]:
    """Each has a row for each of `rows`, and is of all that is above it."""
    blocks = blocks_of(values, np.zeros_like(rows), rows)
    centre = np.nan_to_num(blocks.mean[0])  # around 0, large numbers would lose their spread
    pieces = np.array_split(values[: rows[0]], 1 + rows[0] // _AT_ONCE)
    pieces += [values[low:high] for low, high in pairwise(rows)]
    squares = np.cumsum([np.nansum((piece - centre) ** 2, axis=0) for piece in pieces], axis=0)
    squares = squares[-len(rows) :]
    squares = np.maximum(squares - blocks.size * (blocks.mean - centre) ** 2, 0.0)
    statistics = {"sum": blocks.total, "mean": blocks.mean, "count": blocks.size}
    for kind, divisor in ("", blocks.size - 1), ("population ", blocks.size):
        statistics[f"{kind}standard deviation"] = np.sqrt(squares / divisor)
        statistics[f"{kind}variance"] = squares / divisor
    if len(values) <= _MOST_SORTED:
        quantiles = [_quantiles(values[:row]) for row in rows]
        statistics |= dict(zip(_QUANTILES, np.stack(quantiles, axis=1)))
        statistics["range"] = statistics["maximum"] - statistics["minimum"]
    return statistics


def _quantiles(values: Array) -> Array:
    """As `np.nanquantile` gives them, which is many times slower."""
    ordered, counts = np.sort(values, axis=0), (~np.isnan(values)).sum(axis=0)  # gaps go last
    places = np.outer([*_QUANTILES.values()], np.maximum(counts - 1, 0))
    low, high = (np.take_along_axis(ordered, f(places).astype(int), 0) for f in (np.floor, np.ceil))
    return np.asarray(low + places % 1 * (high - low))
