"""Finding summary rows by their numbers. Each find is taken out, which may uncover the next."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from neuron.data import Array
from neuron.table.summaries.luck import Luck
from neuron.table.summaries.statistics import Blocks, blocks_of, quantiles_above

# Chances that rows of data would match so well
SURE, IN_DOUBT, _WORTH_A_TRY = 1e-4, 3e-3, 0.3
LONGEST_FOOT = 15  # rows of statistics

_MOST_ROUNDS, _MOST_TRIES = 300, 4
_REACH = 2000  # rows, for a subtotal that looks like any other row, and for quantiles
_STANDS_OUT = 0.02  # how much less likely it is that a row of data also looks odd
_PLACES_TRIED, _STATISTICS_TRIED = 5, 10  # either makes a lucky match more likely
_SAME_GROWTH = 0.2  # as a share


class Find(NamedTuple):
    row: int
    statistic: str
    chance: float
    is_of_all: bool  # whether it covers every row of data above it


def search(values: Array, is_odd: Array, has_labels: bool, luck: Luck) -> list[Find]:
    """The rows that sum up rows above them. `is_odd` marks those that do not look like data."""
    finds: list[Find] = []
    tries: list[Find] = []  # weak finds count only if they uncover a strong one
    for _ in range(_MOST_ROUNDS):
        taken = [find.row for find in finds + tries]
        found = sorted(_Round(values, is_odd, has_labels, luck, taken).finds(), key=_chance)
        strong = {find.row: find for find in reversed(found) if find.chance < IN_DOUBT}
        if strong:
            finds, tries = [*finds, *tries, *strong.values()], []
        elif found and len(tries) < _MOST_TRIES:
            tries.append(found[0])
        else:
            return finds + [find for find in tries if finds and is_odd[find.row]]
    raise ValueError(f"The file has over {_MOST_ROUNDS} subtotals. Save it without them.")


def _chance(find: Find) -> float:
    return find.chance


class _Round:
    """One look at the table without the rows that are `taken`."""

    def __init__(
        self, values: Array, is_odd: Array, has_labels: bool, luck: Luck, taken: list[int]
    ) -> None:
        self._has_labels, self._luck = has_labels, luck
        self._kept = np.delete(np.arange(len(values)), taken)
        self._values = values[self._kept] if taken else values
        self._is_odd = is_odd[self._kept]
        self._breaks = np.unique([0, *self._kept.searchsorted(taken)])

    def finds(self) -> Iterator[Find]:
        count, odd = len(self._kept), np.flatnonzero(self._is_odd)
        foot = np.arange(max(count - LONGEST_FOOT, 1), count)
        near = [np.arange(start, min(start + _REACH, count)) for start in (0, self._breaks[-1])]
        rows = np.unique(np.concatenate([*near, foot, odd]))[1:]
        # A block starts at the top, after the last summary, or after the last odd row.
        choices = [0], self._breaks, np.union1d(self._breaks, odd + 1)
        starts = [np.take(each, np.searchsorted(each, rows, "right") - 1) for each in choices]
        starts, rows = np.unique([np.concatenate(starts), np.tile(rows, len(choices))], axis=1)
        is_long_enough = rows - starts >= np.where(self._is_odd[rows] & (starts > 0), 1, 2)
        rows, starts = rows[is_long_enough], starts[is_long_enough]
        if not len(rows):
            return
        blocks = blocks_of(self._values, starts, rows)
        yield from self._totals(rows, starts, blocks)

        # Data is often near its own mean, so these need a label, or a place at the foot.
        chosen = self._is_odd[rows] & (rows - starts > 1) | np.isin(rows, foot) & (starts == 0)
        for name, expected in Blocks(*(each[chosen] for each in blocks)).others():
            yield from self._others(name, rows[chosen], starts[chosen], expected)
        foot = foot[foot > 1]
        if self._has_labels and count <= _REACH and len(foot):
            for name, expected in quantiles_above(self._values, foot):
                yield from self._others(name, foot, 0 * foot, expected)

    def _totals(self, rows: Array, starts: Array, blocks: Blocks) -> Iterator[Find]:
        """A row of totals may have the mean in some columns, such as those of prices."""
        cells, luck = self._values[rows], self._luck
        is_sum = luck.matches(cells, blocks.total, blocks.count)
        some = np.flatnonzero(is_sum.any(axis=1))
        rows, starts, cells, is_sum = rows[some], starts[some], cells[some], is_sum[some]
        expected = np.where(is_sum, blocks.total[some], blocks.mean[some])
        matched = is_sum | luck.matches(cells, expected, 0)
        chances = luck.chance(cells, expected, matched & ~self._follows_the_trend(rows))
        is_inside = (rows < len(self._kept) - LONGEST_FOOT) | (starts > 0)
        chances *= np.where(is_inside, _PLACES_TRIED, 1)
        chances = np.where(rows - starts > 1, chances, np.maximum(chances, IN_DOUBT / _STANDS_OUT))
        yield from self._likely("sum", rows, starts, matched, chances)

    def _others(self, name: str, rows: Array, starts: Array, expected: Array) -> Iterator[Find]:
        matched = self._luck.matches(self._values[rows], expected, 0)
        if matched.any():
            chances = _STATISTICS_TRIED * self._luck.chance(self._values[rows], expected, matched)
            yield from self._likely(name, rows, starts, matched, chances)

    def _follows_the_trend(self, rows: Array) -> Array:
        """As 3 does after 1 and 2, or 8 after 2 and 4. It says nothing that such a cell is a sum."""
        first, second, third = (self._values[np.maximum(rows - back, 0)] for back in (2, 1, 0))
        is_level = np.isclose(third - second, second - first)
        is_growing = np.isclose(third * first, second * second, rtol=_SAME_GROWTH, atol=0)
        return np.asarray((is_level | is_growing) & ~self._is_odd[rows, None])

    def _likely(
        self, name: str, rows: Array, starts: Array, matched: Array, chances: Array
    ) -> Iterator[Find]:
        is_odd, filled = self._is_odd[rows], (~np.isnan(self._values[rows])).sum(axis=1)
        needed = np.maximum(filled / 2, np.where(is_odd, 1, 2))
        chances = chances * np.where(is_odd, min(_STANDS_OUT * self._is_odd.sum(), 1), 1)
        for index in np.flatnonzero((matched.sum(axis=1) >= needed) & (chances < _WORTH_A_TRY)):
            yield Find(int(self._kept[rows[index]]), name, chances[index], starts[index] == 0)
