"""The numbers that `neuron fit` learns from: its columns coded, in the rows that have them all."""

from argparse import Namespace
from dataclasses import dataclass

import numpy as np

from neuron.cli.columns import DATE_ADVICE, choose_columns
from neuron.cli.console import note
from neuron.table.categories import MISSING, MOST_CATEGORIES, Labels, indicators, labels_of, listed
from neuron.table.table import Kind, Table

ROWS_TO_SUGGEST_LOGISTIC = 10  # fewer targets may all be 0 or 1 by chance


@dataclass
class Selection:
    features: list[str]  # one for each column of X
    categories: dict[str, list[str]]  # of each feature of text
    units: dict[str, str]  # of each feature that has one
    target: str
    classes: list[str] | None  # then y has each row's place among them
    X: np.ndarray
    y: np.ndarray
    dropped_rows: int  # for a missing value

    @property
    def labels(self) -> list[str] | None:
        """The classes, unless they are the plain 0 and 1."""
        return None if self.classes == ["0", "1"] else self.classes


def select(table: Table, options: Namespace) -> Selection:
    features, target = choose_columns(table, options)
    has_classes = options.logistic or table.kind(target) is not Kind.NUMBERS
    columns = {name: _read(table, name, as_labels=False) for name in features}
    y = _read(table, target, as_labels=has_classes)
    complete = np.logical_and.reduce([_is_filled(each) for each in (*columns.values(), y)])
    if not complete.any():
        raise ValueError("Every row has a missing value. Choose fewer columns with --features.")

    coded: dict[str, np.ndarray] = {}
    categories: dict[str, list[str]] = {}
    for name, column in columns.items():
        if isinstance(column, Labels):
            labels = _checked(name, column.among(complete))
            # The intercept stands for the first category. With none, that needs a weight too.
            first = 0 if options.no_bias and not categories else 1
            coded |= list(indicators(name, labels).items())[first:]
            categories[name] = labels.names
        else:
            coded[name] = column if complete.all() else column[complete]

    classes = None
    if isinstance(y, Labels):
        _require_classes(table, target, y)
        numbers, classes = _checked(target, y.among(complete))
    else:
        numbers = y[complete]
        if len(numbers) >= ROWS_TO_SUGGEST_LOGISTIC and np.isin(numbers, (0, 1)).all():
            note(f"{target} is always 0 or 1: add --logistic to predict a probability.")
    dropped = len(complete) - len(numbers) - table.blank_rows
    X = np.array(list(coded.values())).T
    units = {name: table.unit(name) for name in features if table.unit(name)}
    return Selection(list(coded), categories, units, target, classes, X, numbers, dropped)


def _read(table: Table, name: str, as_labels: bool) -> np.ndarray | Labels:
    if table.kind(name) is Kind.DATES:
        raise ValueError(f"Column {name!r} holds {DATE_ADVICE}.")
    if table.kind(name) is Kind.TEXT:
        if as_labels or table.columns[name].truth_values() is None:
            return labels_of(table, name)
        note(f"In {name}, yes and TRUE are 1, and no and FALSE are 0.")
    numbers = table.numbers([name])[:, 0]  # which refuses a bad cell
    return labels_of(table, name) if as_labels else numbers


def _is_filled(column: np.ndarray | Labels) -> np.ndarray:
    return np.asarray(column.codes != MISSING if isinstance(column, Labels) else ~np.isnan(column))


def _checked(name: str, labels: Labels) -> Labels:
    count, rows = len(labels.names), len(labels.codes)
    if count == 1:
        raise ValueError(f"Column {name!r} is always {labels.names[0]!r}, so it tells nothing.")
    if count > MOST_CATEGORIES or count == rows > 2:
        raise ValueError(
            f"Column {name!r} has {count:,} different texts in {rows:,} rows: "
            f"{listed(labels.names)}. Categories must repeat, and be at most {MOST_CATEGORIES}."
        )
    return labels


def _require_classes(table: Table, name: str, labels: Labels) -> None:
    """Among numbers, a third value that stands alone is a typo or a measurement."""
    counts = labels.counts
    if table.kind(name) is Kind.NUMBERS and len(counts) > 2:
        values = table.readable(name)
        is_stray = (
            (counts[labels.codes] == 1) | (values % 1 > 0) | (labels.codes == MOST_CATEGORIES)
        )
        for_rows = is_stray & (labels.codes != MISSING)
        if for_rows.any():
            row = int(for_rows.argmax())
            raise ValueError(
                f"Line {table.line(row)}, column {name!r}: --logistic needs classes such as 0 and "
                f"1, not {values[row]:g}. For another column, give --target."
            )
