"""How likely it is that a row of data would match a statistic by luck."""

from __future__ import annotations

import numpy as np

from neuron.data import Array

_SAMPLE = 2000  # rows, from which a column's habits are judged
_MOST_DECIMALS = 9
_NOISE, _MOST_ROUNDING = 1e-9, 0.03  # as shares of a number


class Luck:
    """`values` has NaN for a gap. Each column has some numbers."""

    def __init__(self, values: Array) -> None:
        sample = values[:: 1 + len(values) // _SAMPLE]
        self._columns = [np.sort(column[~np.isnan(column)]) for column in sample.T]
        self._columns = [column if len(column) else np.zeros(1) for column in self._columns]
        self._middle = np.array([np.median(column) for column in self._columns])
        self._spread = np.array([_spread_of(column) for column in self._columns])
        self._size = np.array([2 * np.median(abs(column)) for column in self._columns])
        self._grain = np.array([_grain_of(column) for column in self._columns])
        self._digit = np.array([np.quantile(last_digit(e), 0.25) for e in self._columns])
        self._ratio_spread = np.array([[_ratio_spread(a, b) for b in sample.T] for a in sample.T])

    def matches(self, rows: Array, expected: Array, terms: Array | float = 0) -> Array:
        """Which cells are as expected, but for their own rounding and that of so many terms."""
        of_terms = np.minimum(self._digit * np.sqrt(terms) / 2, _MOST_ROUNDING * abs(expected))
        allowed = last_digit(rows) / 2 + of_terms + _NOISE * abs(expected)
        return np.asarray(abs(rows - expected) <= allowed)

    def chance(self, rows: Array, expected: Array, matched: Array) -> Array:
        """For each row, that it would come this close in the `matched` cells."""
        filled = (~np.isnan(rows)).sum(axis=1)
        ways = filled ** (filled - matched.sum(axis=1)).astype(float)  # to choose those that miss
        return np.asarray(self.in_cells(rows, expected, matched).prod(axis=1) * ways)

    def in_cells(self, rows: Array, expected: Array, matched: Array) -> Array:
        width = np.maximum(self._spread, abs(rows - self._middle))
        for column in range(1, rows.shape[1]):
            # Where y is always near 2x, a match in x brings one in y along.
            ratios = np.where(matched[:, :column], self._ratio_spread[:column, column], np.inf)
            width[:, column] = np.fmin(width[:, column], abs(rows[:, column]) * ratios.min(axis=1))
        target = 2 * abs(rows - expected) + np.minimum(self._grain, _own_grain(rows, self._digit))
        rarity = np.fmin(1.0, np.maximum(self._size, self._grain) / abs(rows))  # of one so large
        chances = np.maximum(target / (width + target) * rarity, self._share_equal_to(rows))
        return np.where(matched, chances, 1.0)

    def _share_equal_to(self, rows: Array) -> Array:
        """It is high for the 0 of a column that is mostly 0. A maximum has one twin by right."""
        counts = [
            (column.searchsorted(cells, "right") - column.searchsorted(cells) - 2) / len(column)
            for column, cells in zip(self._columns, rows.T)
        ]
        return np.column_stack(counts)


def last_digit(numbers: Array) -> Array:
    """What the last digit of each is worth: 0.01 for 1.58, and 1 for any whole number."""
    worth = _NOISE * abs(numbers)
    for decimals in range(_MOST_DECIMALS, -1, -1):
        is_round = abs(numbers - numbers.round(decimals)) <= 1e-14 * abs(numbers)
        worth = np.where(is_round, 10.0**-decimals, worth)
    return np.asarray(worth)


def _own_grain(rows: Array, digit: Array) -> Array:
    """A cell with more decimals than its column is a smaller target."""
    own = last_digit(rows)
    return np.where(own < digit, own, np.inf)


def _grain_of(column: Array) -> float:
    """The step that its numbers go in, such as 50 for 950, 1200 and 1500."""
    digit = float(np.quantile(last_digit(column), 0.25)) or 1.0
    steps = np.minimum(abs(column) / digit, 2**53).round().astype(np.int64)
    return digit * max(int(np.gcd.reduce(steps)), 1)


def _spread_of(ordered: Array) -> float:
    """Without the extremes, which may be the totals themselves."""
    low, high = np.quantile(ordered, [0.2, 0.8])
    return float(high - low)


def _ratio_spread(first: Array, second: Array) -> float:
    """As a share of the usual ratio."""
    ratios = second / first
    ratios = ratios[np.isfinite(ratios)]
    usual = abs(float(np.median(ratios))) if len(ratios) else 0.0
    return float(np.ptp(ratios)) / usual if usual else np.inf
