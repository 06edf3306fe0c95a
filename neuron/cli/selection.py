"""From a data file to the numbers that a model takes: its columns coded, in the complete rows."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields

import numpy as np

from neuron.cli.columns import choose_columns
from neuron.cli.console import note
from neuron.table.column import Kind
from neuron.table.source import ReadOptions
from neuron.table.table import MOST_CATEGORIES, NO_LABEL, Labels, Table
from neuron.table.totals import remove_totals
from neuron.text import listed

ROWS_TO_SUGGEST_LOGISTIC = 10  # fewer targets may all be 0 or 1 by chance
_ROWS_TO_STAND_OUT, _NEARLY_ALL = 6, 0.9
_FEW_ROWS, _NEARLY_ALL_OF_FEW = 8, 0.98  # among so few, one often stands out by chance
_MOST_NAMED = 5  # columns


@contextmanager
def reading(options: Namespace) -> Iterator[Table]:
    """The table. Its notes are printed at the end of the block, also before an error."""
    table = Table(
        options.file, ReadOptions(**{f.name: getattr(options, f.name) for f in fields(ReadOptions)})
    )
    try:
        # A total that slips through spoils a whole fit, but only its own prediction.
        remove_totals(table, may_ask=options.command == "fit")
        yield table
    finally:
        note(*dict.fromkeys(table.notes))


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
    columns = {name: _read(table, name, as_labels=False) for name in features}
    y = _read(table, target, as_labels=options.logistic or table[target].kind is Kind.TEXT)
    gaps = {name: _gaps(column) for name, column in (columns | {target: y}).items()}
    complete = ~np.logical_or.reduce([*gaps.values()])
    blank = sum(map(table.is_blank, np.flatnonzero(gaps[target]).tolist()))
    dropped = len(complete) - int(complete.sum()) - blank
    if complete.sum() < len(features) + (not options.no_bias) and (dropped or not complete.any()):
        worst = sorted(gaps, key=lambda name: -gaps[name].sum())[:_MOST_NAMED]
        counts = ", ".join(
            f"{name} ({gaps[name].sum() - blank:,})" for name in worst if gaps[name].sum() > blank
        )
        raise ValueError(
            f"Only {complete.sum():,} of {complete.sum() + dropped:,} rows have no missing value, "
            f"fewer than there are weights. The most gaps are in {counts}. Leave such columns "
            "out of --features."
        )

    coded: dict[str, np.ndarray] = {}
    categories: dict[str, list[str]] = {}
    for name, column in columns.items():
        if isinstance(column, Labels):
            labels = _checked(name, column.among(complete))
            # The intercept stands for the first category. With none, that needs a weight too.
            first = 0 if options.no_bias and not categories else 1
            coded |= list(labels.indicators(name).items())[first:]
            categories[name] = labels.names
        else:
            coded[name] = column[complete]

    classes = None
    if isinstance(y, Labels):
        _require_classes(table, target, y)
        numbers, classes = _checked(target, y.among(complete))
    else:
        numbers = y[complete]
        if len(numbers) >= ROWS_TO_SUGGEST_LOGISTIC and np.isin(numbers, (0, 1)).all():
            table.notes.append(
                f"{target} is always 0 or 1: add --logistic to predict a probability."
            )
    _note_a_deciding_row(table, coded | ({} if classes else {target: numbers}), complete)
    X = np.array(list(coded.values())).T
    units = {
        name: table[name].unit for name in features if table[name].unit and name not in categories
    }
    return Selection(list(coded), categories, units, target, classes, X, numbers, dropped)


def _read(table: Table, name: str, as_labels: bool) -> np.ndarray | Labels:
    if table[name].kind is Kind.TEXT and (as_labels or not table.has_truth_values(name)):
        return table.labels(name)
    numbers = table.numbers(name)  # which refuses a bad cell
    return table.labels(name) if as_labels else numbers


def _gaps(column: np.ndarray | Labels) -> np.ndarray:
    return np.asarray(column.codes == NO_LABEL if isinstance(column, Labels) else np.isnan(column))


def _note_a_deciding_row(table: Table, columns: dict[str, np.ndarray], used: np.ndarray) -> None:
    """A row's leverage in a column is its share of that column's spread."""
    for name, values in columns.items():
        distances = abs(values - values.mean())
        row, count = int(distances.argmax()), len(values)
        if count >= _ROWS_TO_STAND_OUT and np.ptp(np.delete(values, row)):
            leverage = count / (count - 1) / np.square(distances / distances[row]).sum()
            line = table.lines[np.flatnonzero(used)[row]]
            most = _NEARLY_ALL_OF_FEW if count < _FEW_ROWS else _NEARLY_ALL
            if leverage > most and line not in table.options.keep:
                table.notes.append(
                    f"Line {line} all but decides the fit, since its {name} is far from the rest. "
                    f"If it is a total or a slip, give --skip {line}."
                )
                return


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
    if table[name].kind is Kind.NUMBERS and len(labels.names) > 2:
        is_stray = (labels.counts[labels.codes] == 1) | (table.numbers(name) % 1 > 0)
        for row in np.flatnonzero(is_stray & (labels.codes != NO_LABEL))[:1]:
            raise table.fault(
                row, name, "is no class such as 0 or 1, as --logistic needs. Give --target"
            )
