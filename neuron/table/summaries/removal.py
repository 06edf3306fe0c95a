"""Taking summary rows out of a table, by their numbers and their looks together."""

from __future__ import annotations

import math
import re

import numpy as np

from neuron.data import Array
from neuron.table.summaries.luck import Luck
from neuron.table.summaries.search import IN_DOUBT, LONGEST_FOOT, SURE, Find, search
from neuron.table.table import Kind, Table

# These only add weight. Other labels, in any language, are known by how they differ from the rest.
_WORDS = r"(grand |sub)?totals?|sum|summe|gesamt|average|mean|median"
_IN_A_LABEL, _WHOLE_LABEL = (
    re.compile(rf"\b({_WORDS})\b", re.I),
    re.compile(rf"({_WORDS}) ?:?", re.I),
)
_MOST_COLUMNS = 12  # more would add no certainty
_MOST_LABELS_READ, _MOST_NOTES = 10_000, 5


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
) -> tuple[dict[int, str], dict[int, str]]:
    """What speaks against each row that is surely a summary, and against each that may be."""
    sure: dict[int, str] = {}
    doubts: dict[int, str] = {}
    luck = Luck(values)
    has_numbers = ~np.isnan(values).all(axis=1)
    for side, direction in ("above", 1), ("below", -1):
        has_numbers[list(sure)] = False
        rows = np.flatnonzero(has_numbers)[::direction]
        left = values[::direction] if has_numbers.all() else values[rows]
        finds = search(left, is_odd[rows], has_labels or is_odd.any(), luck)
        said = {int(rows[f.row]): f"has the {f.statistic} of rows {side} it" for f in finds}
        # A row of data can be the mean of the others, and then it does no harm.
        is_harmful = any(f.statistic == "sum" or is_odd[rows[f.row]] for f in finds)
        chance = math.prod(find.chance for find in finds)
        if chance < (SURE if is_harmful else SURE**1.5):
            sure |= said
            for row in rows[_rest_of_the_foot(finds, len(rows))]:
                is_sure = is_odd[row] or any(find.statistic != "sum" for find in finds)
                (sure if is_sure else doubts)[int(row)] = "stands with the summary of all the rows"
        elif chance < IN_DOUBT and is_harmful:
            doubts |= said
    sure |= _named_at_the_end(is_named, sure)
    return sure, {row: doubt for row, doubt in doubts.items() if row not in sure}


def _rest_of_the_foot(finds: list[Find], count: int) -> list[int]:
    """The rows after a summary of everything, which hold statistics that we may not know."""
    of_all = [find.row for find in finds if find.is_of_all]
    start = max((row for row in of_all if row - 1 not in of_all), default=count)
    later = [find for find in finds if find.row > start and find.statistic == "sum"]
    if count - start > LONGEST_FOOT or later:  # then it was only the first subtotal
        return []
    return sorted(set(range(start, count)) - {find.row for find in finds})


def _named_at_the_end(is_named: Array, sure: dict[int, str]) -> dict[int, str]:
    """Their numbers may fit no longer, after some rows were deleted."""
    named, row = {}, len(is_named) - 1
    while row > 0 and (row in sure or is_named[row]):
        named[row] = sure.get(row, "is labelled as a summary")
        row -= 1
    return named
