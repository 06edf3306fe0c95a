"""Finding totals and subtotals by their numbers. Each is taken out, which may uncover the next."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from neuron.data import Array
from neuron.table.summaries.luck import Luck
from neuron.table.summaries.statistics import blocks_of

STANDS_OUT = 0.02  # how much less likely it is that a row of data also has an odd label
_WORTH_A_TRY, _CLEAR = 0.1, 1e-3  # chances of luck
_MOST_ROUNDS = _MOST_NESTED = 300
REACH = 2000  # rows, for a subtotal that looks like any other row
_SAME_GROWTH = 0.2  # as a share


class Total(NamedTuple):
    row: int
    start: int  # of the block that it covers
    statistic: str
    chance: float  # that a row of data would match so well


def totals_in(values: Array, is_odd: Array, luck: Luck) -> list[Total]:
    """The rows that sum up a block above them. `is_odd` marks those not labelled like data."""
    totals: list[Total] = []
    for _ in range(_MOST_ROUNDS):
        found = one_round(values, is_odd, luck, taken=[total.row for total in totals])
        if not found:
            return totals
        # A weak match may be luck, and to take it out would spoil the sums of the others.
        found.sort(key=lambda total: -total.chance)
        clear = {total.row: total for total in found if total.chance < _CLEAR}
        totals += clear.values() or found[-1:]
    raise ValueError(f"The file seems to have over {_MOST_ROUNDS} subtotals. Save it without them.")


def one_round(values: Array, is_odd: Array, luck: Luck, taken: list[int]) -> list[Total]:
    kept = np.delete(np.arange(len(values)), taken)
    if taken:
        values, is_odd = values[kept], is_odd[kept]
    starts, rows = _blocks_to_try(is_odd, breaks=np.unique([0, *kept.searchsorted(taken)]))
    if not len(rows):
        return []
    blocks, cells = blocks_of(values, starts, rows), values[rows]
    is_sum = luck.matches(cells, blocks.total, blocks.size)
    # A row of totals may have the mean in some columns, such as those of prices.
    expected = np.where(is_sum, blocks.total, blocks.mean)
    matched = is_sum | luck.matches(cells, expected)
    filled, has_a_sum = (~np.isnan(cells)).sum(axis=1), np.asarray(is_sum.any(axis=1))
    # Data is often near its own mean, so a row of means must be whole, and have an odd label.
    is_likely = np.where(has_a_sum, 2 * matched.sum(axis=1) >= filled, is_odd[rows])
    is_likely &= has_a_sum | (matched.sum(axis=1) == filled)
    is_likely &= matched.sum(axis=1) >= np.where(is_odd[rows], 1, 2)
    some = np.flatnonzero(is_likely)
    rows, starts = rows[some], starts[some]

    telling = matched[some] & (is_odd[rows] | ~_follows_the_trend(values, rows))[:, None]
    chances = luck.chance(cells[some], expected[some], telling)
    chances[is_odd[rows]] *= min(STANDS_OUT * is_odd.sum(), 1)
    # The last row is one try. Anywhere else, the near misses tell how much luck there is about.
    near_misses = (matched.any(axis=1) & ~is_likely).sum()
    chances[(rows < len(values) - 1) | (starts > 0)] *= 1 + near_misses
    is_single = rows - starts == 1  # it may be a row that was typed twice
    chances[is_single] = np.maximum(chances[is_single], _WORTH_A_TRY / 2)
    return [
        Total(int(kept[row]), int(kept[start]), "sum" if is_total else "mean", float(chance))
        for row, start, is_total, chance in zip(rows, starts, has_a_sum[some], chances)
        if chance < _WORTH_A_TRY
    ]


def _blocks_to_try(is_odd: Array, breaks: Array) -> tuple[Array, Array]:
    """Their starts, and the rows after them. One starts at the top, a break or after an odd row."""
    count, odd = len(is_odd), np.flatnonzero(is_odd)
    near = [np.arange(start, min(start + REACH, count)) for start in (0, breaks[-1])]
    rows = np.unique(np.concatenate([*near, odd, [count - 1]]))
    choices = [0], breaks, np.union1d(breaks, odd + 1)
    starts = [np.take(each, np.searchsorted(each, rows, "right") - 1) for each in choices]
    # Straight after a subtotal there may be a total of several blocks, such as a half-year's.
    outer, after = np.meshgrid(*[breaks[breaks < count][-_MOST_NESTED:]] * 2)
    all_starts = np.concatenate([*starts, outer.ravel()])
    all_rows = np.concatenate([np.tile(rows, len(choices)), after.ravel()])
    is_long_enough = all_rows - all_starts >= np.where(is_odd[all_rows], 1, 2)
    pairs = np.unique((all_starts * count + all_rows)[is_long_enough])
    return pairs // count, pairs % count


def _follows_the_trend(values: Array, rows: Array) -> Array:
    """As 3 does after 1 and 2, or 8 after 2 and 4. That such a row is a sum says nothing."""
    first, second, third = (values[np.maximum(rows - back, 0)] for back in (2, 1, 0))
    is_level = np.isclose(third - second, second - first)
    is_growing = np.isclose(third * first, second * second, rtol=_SAME_GROWTH, atol=0)
    return np.asarray((is_level | is_growing).all(axis=1))
