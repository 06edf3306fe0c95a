"""Taking summary rows out of a table, by their numbers and their labels together."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from neuron.data import Array
from neuron.table.summaries.foot import LONGEST_FOOT, Foot, feet_of
from neuron.table.summaries.looks import Look, looks_of
from neuron.table.summaries.luck import Luck
from neuron.table.summaries.statistics import statistics_above
from neuron.table.summaries.totals import REACH, Total, one_round, totals_in
from neuron.table.table import Table

# Chances that rows of data would match so well. Where a summary is most expected, less will do.
_SURE, _SURE_WHERE_EXPECTED, _IN_DOUBT = 1e-5, 1e-3, 1e-2
_ONE_MORE = 10  # what each further total must outweigh, since it was looked for too
_MOST_OF_A_TABLE = 0.75
_MOST_COLUMNS = 12  # more would add no certainty
_ALWAYS_READ = 20_000  # rows: to read more labels takes longer than to read the file
_TOWERS = 100  # times nearly all the data
_MOST_NOTES = 5

Reasons = dict[int, str]  # by row


class _Summary(NamedTuple):
    row: int
    statistic: str  # "" for one that we do not know
    is_sure: bool


def remove_summaries(table: Table, may_refuse: bool) -> None:
    """Clear each with a note. A row in doubt stays or, if it `may_refuse`, raises ValueError."""
    names = table.numeric_names()[-_MOST_COLUMNS:]
    if not names:
        return
    values = np.array([table.readable(name) for name in names]).T
    with np.errstate(all="ignore"):  # a sum that overflows is simply no match
        is_worth_reading = len(values) <= _ALWAYS_READ or _has_signs_of_totals(values)
        looks = looks_of(table) if is_worth_reading else np.zeros(len(values), np.int8)
        sure, doubts = judge(values, looks)
    if doubts and may_refuse:
        row = min(doubts)
        raise ValueError(
            f"Line {table.line(row)} {doubts[row]}, so it may not be data. If it is a summary, "
            "delete it. If it is data, move it to another place among the rows."
        )
    notes = [f"Skipped line {table.line(row)}, which {sure[row]}." for row in sorted(sure)]
    if len(notes) > _MOST_NOTES:
        notes[_MOST_NOTES - 1 :] = [f"Skipped {len(notes) - _MOST_NOTES + 1:,} more such lines."]
    table.notes += notes
    if sure:
        table.clear_rows(sorted(sure))


def _has_signs_of_totals(values: Array) -> bool:
    """The total of a long block towers over the data. Those of short ones show near the top."""
    sample = np.nan_to_num(abs(values[:: len(values) // REACH]))
    highest = np.fmax(np.fmax.reduce(values), -np.fmin.reduce(values))
    if (highest > _TOWERS * np.quantile(sample, 0.99, axis=0)).any():
        return True
    top = values[:REACH]
    return bool(one_round(top, np.zeros(REACH, bool), Luck(top), taken=[]))


def judge(values: Array, looks: Array) -> tuple[Reasons, Reasons]:
    """What speaks against each row that is surely a summary, and against each that may be."""
    sure, doubts = Reasons(), Reasons()
    luck, is_left = Luck(values), ~np.isnan(values).all(axis=1)
    for side, direction in ("above", 1), ("below", -1):
        is_left[list(sure)] = False
        rows = np.flatnonzero(is_left)[::direction]
        left = values[::direction] if is_left.all() else values[rows]
        for row, statistic, is_sure in _summaries(left, looks[rows], luck) if len(rows) else []:
            reason = f"has the {statistic} of rows {side} it"
            if not statistic:
                reason = "stands with a summary of all the rows"
            (sure if is_sure else doubts).setdefault(int(rows[row]), reason)

    _judge_by_label(values, looks, luck, sure, doubts)
    return sure, {row: doubt for row, doubt in doubts.items() if row not in sure}


def _judge_by_label(
    values: Array, looks: Array, luck: Luck, sure: Reasons, doubts: Reasons
) -> None:
    """Add the rows that are called Total or the like, although their numbers prove little."""
    start = len(looks)
    while start > 1 and (start - 1 in sure or looks[start - 1] == Look.NAMED):
        start -= 1
    for row in set(range(start, len(looks))) - sure.keys():
        if _fits_its_name(values, start, row, luck):
            sure[row] = "is labelled as a summary"
        else:
            doubts[row] = "is labelled as a summary, though its numbers are not one"
    # A subtotal that is out of date matches nothing, but still has its label and its size.
    worded = np.flatnonzero(looks >= Look.WORDED)
    if 0 < len(worded) < len(looks):
        largest = np.fmax.reduce(abs(values[looks < Look.WORDED]))
        for row in worded[(abs(values[worded]) > largest).all(axis=1)].tolist():
            doubts.setdefault(row, "is labelled as a summary, and is larger than any other row")


def _fits_its_name(values: Array, start: int, row: int, luck: Luck) -> bool:
    """Whether it has some statistic of `values[:start]`, or is a total that is out of date."""
    expected = np.vstack([*statistics_above(values, np.array([start])).values()])
    is_larger = abs(values[row]) > np.fmax.reduce(abs(values[:start]))
    fits = luck.matches(values[[row]], expected) | is_larger | np.isnan(values[row])
    return bool(fits.any(axis=0).all())


def _summaries(values: Array, looks: Array, luck: Luck) -> Iterator[_Summary]:
    """The rows that sum up rows above them."""
    totals = _believable(totals_in(values, looks >= Look.ODD, luck), looks)
    chance = math.prod(e.chance * _ONE_MORE for e in totals) / _ONE_MORE if totals else 1.0
    is_expected = any(e.row == len(values) - 1 or looks[e.row] >= Look.WORDED for e in totals)
    are_sure = chance < (_SURE_WHERE_EXPECTED if is_expected else _SURE)
    if chance < _IN_DOUBT:
        yield from (_Summary(total.row, total.statistic, are_sure) for total in totals)

    last = max(totals) if are_sure else None
    grand = last if last and last.start == 0 else None  # it may be the start of the foot
    taken = [total.row for total in totals if are_sure and total is not grand]
    rows = np.delete(np.arange(len(values)), taken)
    start = int(rows.searchsorted(grand.row)) if grand else None
    for each in _in_the_foot(values[rows] if taken else values, looks[rows], start, luck):
        yield each._replace(row=int(rows[each.row]))


def _believable(totals: list[Total], looks: Array) -> list[Total]:
    """Totals cover most of a table. Among many rows, a few others will match by luck."""
    is_covered = np.zeros(len(looks), bool)
    for total in totals:
        is_covered[total.start : total.row + 1] = True
    is_a_lone_mean = [total.statistic for total in totals] == ["mean"]  # as a design's centre is
    if is_covered.mean() >= _MOST_OF_A_TABLE and not is_a_lone_mean:
        return totals
    return [e for e in totals if looks[e.row] >= Look.WORDED or e.chance * len(looks) < _SURE]


def _in_the_foot(values: Array, looks: Array, grand: int | None, luck: Luck) -> Iterator[_Summary]:
    """`grand` is the row of a total of all the rows above it, if one is known."""
    count = len(values)
    shared = np.flatnonzero(looks == Look.SHARED)  # such a row is data, so the foot starts later
    earliest = max(count - LONGEST_FOOT, shared[-1] + 1 if len(shared) else 0)
    feet = feet_of(values, looks >= Look.ODD, earliest, luck)
    foot = min(feet, key=lambda foot: foot.chance, default=Foot(count, {}, 1.0))
    is_expected = len(foot.statistics) > 1 and looks.any()
    is_sure = foot.chance < (_SURE_WHERE_EXPECTED if is_expected else _SURE)
    if grand is not None and grand >= earliest and not is_sure:
        foot, is_sure = next((e for e in feet if e.start == grand), Foot(grand, {}, 1.0)), True
    found = {*foot.statistics.values()}
    has_both_ends = found == {"minimum", "maximum"} and count - foot.start == 2 and looks.any()
    # A row of data may be the very mean of the others, and then it does no harm.
    if not is_sure and not has_both_ends and (foot.chance > _IN_DOUBT or found == {"mean"}):
        return
    for row in range(foot.start, count):
        statistic = foot.statistics.get(row, "")
        yield _Summary(row, statistic, is_sure and bool(statistic or looks[row] >= Look.ODD))
