"""What a row's label says of it. In any language, a summary is labelled unlike the data."""

from __future__ import annotations

import re
from enum import IntEnum

import numpy as np

from neuron.data import Array
from neuron.table.table import Kind, Table

# These only add weight, so the list need not grow.
_WORDS = r"(grand |sub)?totals?|sum|summe|gesamt|average|mean|median"
_IN_A_LABEL = re.compile(rf"\b({_WORDS})\b", re.I)
_WHOLE_LABEL = re.compile(rf"({_WORDS}) ?:?", re.I)
_MOST_LABELS_READ = 10_000


class Look(IntEnum):
    """From the most like data to the least."""

    NO_LABEL = 0
    SHARED = 1  # other rows have that label too
    OWN = 2  # as the other rows have theirs
    ODD = 3  # alone among shared labels, left out, or a word among numbers
    WORDED = 4  # as in "North total"
    NAMED = 5  # it is the one row called "Total", say


def looks_of(table: Table) -> Array:
    """For each row, the most telling Look among its cells."""
    looks = np.full(len(table.lines), Look.NO_LABEL, np.int8)
    for name in table.names:
        if table.kind(name) is not Kind.NUMBERS:
            looks = np.maximum(looks, _of_labels(*table.categories(name)))
        elif (is_unreadable := table.is_unreadable(name)).any():
            words = np.maximum(_of_labels(*table.categories(name)), Look.ODD)
            looks = np.maximum(looks, words * is_unreadable)
    return looks


def _of_labels(codes: Array, labels: list[str]) -> Array:
    uses = np.bincount(codes + 1, minlength=len(labels) + 1)  # first those of the empty cell
    are_mostly_shared = (uses == 1).sum() < len(codes) / 2
    looks = np.where(uses > 1, Look.SHARED, Look.ODD if are_mostly_shared else Look.OWN)
    looks[0] = Look.ODD if uses[0] < len(codes) / 2 else Look.NO_LABEL
    read = range(len(labels)) if len(labels) <= _MOST_LABELS_READ else codes[-_MOST_LABELS_READ:]
    for code in read:
        if code >= 0 and _IN_A_LABEL.search(labels[code]):
            is_named = uses[code + 1] == 1 and _WHOLE_LABEL.fullmatch(labels[code])
            looks[code + 1] = Look.NAMED if is_named else Look.WORDED
    return np.asarray(looks[codes + 1])
