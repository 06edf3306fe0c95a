"""Taking summary rows out of a table, by their numbers and their looks together."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator

import numpy as np

from neuron.data import Array
from neuron.table.summaries.foot import LONGEST_FOOT, Foot, feet_of
from neuron.table.summaries.luck import Luck
from neuron.table.summaries.totals import Total, totals_in
from neuron.table.table import Kind, Table

# These only add weight. Other labels, in any language, are known by how they differ from the rest.
_WORDS = r"(grand |sub)?totals?|sum|summe|gesamt|average|mean|median"
_IN_A_LABEL, _WHOLE_LABEL = (
    re.compile(rf"\b({_WORDS})\b", re.I),
    re.compile(rf"({_WORDS}) ?:?", re.I),
)
_SURE, _IN_DOUBT = 2e-4, 1e-2  # chances that rows of data would match so well
_MOST_OF_A_TABLE = 0.75
_UNKNOWN = "stands with a summary of all the rows"
_MOST_COLUMNS = 12  # more would add no certainty
_MOST_LABELS_READ, _MOST_NOTES = 10_000, 5

Reasons = dict[int, str]  # by row


def remove_summaries(table: Table, may_refuse: bool) -> None:
    """Clear each with a note. A row in doubt raises ValueError if it `may_refuse`, or else stays."""
    names = table.numeric_names()[-_MOST_COLUMNS:]
    if not names:
        return
    values = np.array([table.readable(name) for name in names]).T
    is_odd, is_named = _looks(table)
    with np.errstate(all="ignore"):  # a sum that overflows is simply no match
        sure, doubts = _judge(values, is_odd, is_named, has_labels=len(names) < len(table.names))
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


def _looks(table: Table) -> tuple[Array, Array]:
    """Which rows are labelled unlike the others, and which alone have a label such as Total."""
    count = len(table.lines)
    is_odd, is_named = np.zeros(count, bool), np.zeros(count, bool)
    for name in table.names:
        is_text = table.kind(name) is not Kind.NUMBERS
        if not is_text and not table.is_unreadable(name).any():
            continue
        codes, labels = table.categories(name)
        uses = np.bincount(codes + 1, minlength=len(labels) + 1)  # first that of the empty cell
        is_unusual, is_word = np.zeros(len(uses), bool), np.zeros(len(uses), bool)
        if is_text:
            is_unusual[1:] = (uses[1:] == 1) & ((uses == 1).sum() < count / 2)
            is_unusual[0] = uses[0] < count / 2
        else:
            is_odd |= table.is_unreadable(name)
        read = codes if len(labels) <= _MOST_LABELS_READ else codes[-LONGEST_FOOT:]
        for code in np.unique(read[read >= 0]):
            is_unusual[code + 1] |= bool(_IN_A_LABEL.search(labels[code]))
            is_word[code + 1] = uses[code + 1] == 1 and bool(_WHOLE_LABEL.fullmatch(labels[code]))
        is_odd |= is_unusual[codes + 1]
        is_named |= is_word[codes + 1]
    return is_odd, is_named


def _judge(
    values: Array, is_odd: Array, is_named: Array, has_labels: bool
) -> tuple[Reasons, Reasons]:
    """What speaks against each row that is surely a summary, and against each that may be."""
    sure, doubts = Reasons(), Reasons()
    luck, is_left = Luck(values), ~np.isnan(values).all(axis=1)
    for side, direction in ("above", 1), ("below", -1):
        is_left[list(sure)] = False
        rows = np.flatnonzero(is_left)[::direction]
        left = values[::direction] if is_left.all() else values[rows]
        for row, statistic, is_sure in _summaries(left, is_odd[rows], has_labels, luck):
            reason = f"has the {statistic} of rows {side} it" if statistic else _UNKNOWN
            (sure if is_sure else doubts).setdefault(int(rows[row]), reason)
    sure |= _named_at_the_end(is_named, sure)
    return sure, {row: doubt for row, doubt in doubts.items() if row not in sure}


def _summaries(
    values: Array, is_odd: Array, has_labels: bool, luck: Luck
) -> Iterator[tuple[int, str, bool]]:
    """Each row that sums up rows above it, its statistic, and whether that is sure."""
    totals = _believable(totals_in(values, is_odd, luck), len(values))
    chance = math.prod(total.chance for total in totals)
    if chance < _IN_DOUBT:
        yield from ((total.row, total.statistic, chance < _SURE) for total in totals)
    last = max(totals, default=None) if chance < _SURE else None
    grand = last if last and last.start == 0 else None

    taken = [total.row for total in totals if last and total is not grand]
    rows = np.delete(np.arange(len(values)), taken)
    feet = feet_of(values[rows] if taken else values, is_odd[rows], luck)
    foot = min(feet, key=lambda foot: foot.chance, default=Foot(len(rows), {}, 1.0))
    # With no label, a row of data may be the very mean of the others. Then it does no harm.
    is_sure = foot.chance < (_SURE if has_labels or is_odd.any() else _SURE**2)
    if grand and len(values) - grand.row <= LONGEST_FOOT and not is_sure:
        start = int(rows.searchsorted(grand.row))
        foot = next((each for each in feet if each.start == start), Foot(start, {}, 1.0))
    elif not is_sure and not (foot.chance < _IN_DOUBT and {*foot.statistics.values()} - {"mean"}):
        return
    for place in range(foot.start, len(rows)):
        statistic, row = foot.statistics.get(place, ""), int(rows[place])
        is_known = statistic or is_odd[row] or len(foot.statistics) > 1
        yield row, statistic, bool(is_known and (is_sure or grand))


def _believable(totals: list[Total], count: int) -> list[Total]:
    """Totals cover most of a table. Among many rows, a few will match by luck."""
    is_covered = np.zeros(count, bool)
    for total in totals:
        is_covered[total.start : total.row + 1] = True
    if is_covered.sum() >= _MOST_OF_A_TABLE * count:
        return totals
    return [e for e in totals if e.statistic == "sum" and e.chance * count < _SURE / LONGEST_FOOT]


def _named_at_the_end(is_named: Array, sure: Reasons) -> Reasons:
    """Their numbers may fit no longer, after some rows were deleted."""
    named, row = {}, len(is_named) - 1
    while row > 0 and (row in sure or is_named[row]):
        named[row] = sure.get(row, "is labelled as a summary")
        row -= 1
    return named
