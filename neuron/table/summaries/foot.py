"""Finding the block of statistics at the foot of a table, such as a mean and a deviation."""

from __future__ import annotations

from itertools import compress
from typing import NamedTuple

import numpy as np

from neuron.data import Array
from neuron.table.summaries.luck import Luck
from neuron.table.summaries.statistics import PLACES, statistics_above
from neuron.table.summaries.totals import STANDS_OUT

LONGEST_FOOT = 15  # rows
_FEWEST_ABOVE = 3
_PER_UNKNOWN_ROW = 100  # how much likelier luck gets, for each row that matches nothing
_STATISTICS_TRIED = 5


class Foot(NamedTuple):
    start: int
    statistics: dict[int, str]  # by row, for those that hold one that we know
    chance: float  # that rows of data would match so well


def feet_of(values: Array, is_odd: Array, earliest: int, luck: Luck) -> list[Foot]:
    """Each place near the end from which on the rows may be statistics of all the rows above."""
    starts = np.arange(max(earliest, _FEWEST_ABOVE), len(values))
    if not len(starts):
        return []
    statistics = statistics_above(values, starts)
    names = list(statistics)
    feet = [
        _foot(start, values, is_odd, dict(zip(names, expected)), luck)
        for start, expected in zip(starts.tolist(), np.stack([*statistics.values()], axis=1))
    ]
    return [foot for foot in feet if foot.statistics]


def _foot(start: int, values: Array, is_odd: Array, unused: dict[str, Array], luck: Luck) -> Foot:
    """A row must match in every cell, and no statistic comes twice."""
    found, chance = dict[int, str](), 1.0
    for row in range(start, len(values)):
        cells = values[[row]]
        matched = luck.matches(cells, np.array([*unused.values()])) | np.isnan(cells)
        name = next(compress(unused, matched.all(axis=1)), "")
        if name:
            tried = 1 if found else _STATISTICS_TRIED
            chance *= min(tried * _chance(cells, unused.pop(name), name, luck), 1.0)
            found[row] = name
        elif found:
            chance *= _PER_UNKNOWN_ROW
        if not found or not unused:
            break
        if is_odd[row]:
            chance *= min(STANDS_OUT * (1 + is_odd[:start].sum()), 1)
    return Foot(start, found, chance)


def _chance(cells: Array, expected: Array, name: str, luck: Luck) -> float:
    in_cells = luck.in_cells(cells, expected, ~np.isnan(cells))
    # Columns go up and down together, so a row in the middle or at an end of one is so in all.
    return float(in_cells.min() if name in PLACES else in_cells.prod())
