"""Columns of text as numbers: a class for each label, or a 0 or 1 for each category."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from neuron.data import Array
from neuron.table.table import Table, tidy
from neuron.text import number

MOST_CATEGORIES = 100
MISSING = -1
_MOST_LISTED = 8


class Labels(NamedTuple):
    """`codes` has each row's place among the sorted `names`, or MISSING."""

    codes: Array
    names: list[str]

    def among(self, rows: Array) -> Labels:
        """Only those rows, and only the names that they have."""
        used, codes = np.unique(self.codes[rows], return_inverse=True)
        return Labels(codes, [self.names[code] for code in used])

    @property
    def counts(self) -> Array:
        return np.bincount(self.codes[self.codes != MISSING], minlength=len(self.names))


def labels_of(table: Table, column: str) -> Labels:
    """Labels that differ only in letter case are one, under their commonest spelling."""
    if column in table.numeric_names():
        return _of_numbers(table.readable(column))
    as_written = Labels(*table.categories(column))
    spellings = {}
    for code in np.argsort(as_written.counts, kind="stable"):
        if as_written.counts[code]:
            spellings[_key(as_written.names[code])] = tidy(as_written.names[code])
    return _placed(as_written, [spellings[key] for key in sorted(spellings)])


def _of_numbers(values: Array) -> Labels:
    distinct = np.unique(values[~np.isnan(values)])
    codes = np.where(np.isnan(values), MISSING, distinct.searchsorted(values))
    texts = [
        number(each, exact=True).replace("−", "-")
        for each in distinct[: MOST_CATEGORIES + 1].tolist()
    ]
    return Labels(np.minimum(codes, MOST_CATEGORIES), texts)  # one name too many tells all


def labels_like(table: Table, column: str, known: list[str]) -> Labels:
    """A column's labels in a coding that is given. One that it lacks is refused by name."""
    found = labels_of(table, table.find(column))
    labels = _placed(found, known)
    unseen = (labels.codes == MISSING) & (found.codes != MISSING)
    if unseen.any():
        row = int(unseen.argmax())
        raise ValueError(
            f"Line {table.line(row)}, column {column!r}: the model has not seen "
            f"{found.names[found.codes[row]]!r}. It knows {listed(known)}."
        )
    return labels


def _placed(labels: Labels, names: list[str]) -> Labels:
    places = {_key(name): place for place, name in enumerate(names)}
    new_codes = [places.get(_key(name), MISSING) for name in labels.names]
    return Labels(np.array([*new_codes, MISSING])[labels.codes], names)


def _key(label: str) -> str:
    return tidy(label).casefold()


def indicators(column: str, labels: Labels) -> dict[str, Array]:
    """For each category its feature, such as [sex=male]: 1, 0, or NaN where the cell is empty."""
    gaps = np.where(labels.codes == MISSING, np.nan, 0.0)
    return {
        indicator_name(column, name): gaps + (labels.codes == code)
        for code, name in enumerate(labels.names)
    }


def indicator_name(column: str, category: str) -> str:
    return f"[{column}={category}]"


def listed(names: list[str]) -> str:
    return ", ".join(map(repr, names[:_MOST_LISTED])) + (", …" if len(names) > _MOST_LISTED else "")
