"""Turning `y` into the numbers that a loss takes. For a classifier, that codes its labels."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from neuron.data import (
    Array,
    Data,
    are_default_names,
    as_array,
    as_table,
    column_names,
    is_missing,
    require_finite,
)
from neuron.nn.base import Label
from neuron.nn.rows import Output, positions_of, require_outputs
from neuron.text import listed

_SUM_TO_ONE = 1e-6


class Targets(NamedTuple):
    table: Array  # a row for each example, and a column for each output
    classes: list[Label] | None


def targets_of(
    y: Data,
    name: str,
    kind: Output,
    n_outputs: int,
    known: object,
    names: list[str] | None = None,
    may_learn: bool = False,
) -> Targets:
    """`known` is the model's `classes`. Only with `may_learn` can `y` bring others.

    `names` are those of the model's targets, by which the columns of a frame are matched.
    """
    classes = [*known] if isinstance(known, (list, tuple, np.ndarray)) else None
    if kind is Output.SOFTMAX:
        cells = _cells(y, name)
        if cells.shape[1] > 1:
            return _by_columns(_one_hot_rows(y, name, n_outputs), column_names(y), classes)
        classes, positions = _code(cells[:, 0], name, n_outputs, classes, may_learn)
        table = np.zeros((len(positions), n_outputs))
        table[np.arange(len(positions)), positions] = 1.0
        return Targets(table, classes)
    if kind is Output.SIGMOID and n_outputs == 1:
        cells = _cells(y, name)
        if cells.shape[1] == 1 and _has_text(cells):
            classes, positions = _code(cells[:, 0], name, 2, classes, may_learn)
            return Targets(positions[:, None] * 1.0, classes)
        classes = classes or ([False, True] if cells.dtype == bool else [0, 1])
    else:
        classes = None
    table = as_table(y, name, positions_of(names, column_names(y)))
    require_outputs(n_outputs, table.shape[1])
    return Targets(table, classes)


def _cells(y: Data, name: str) -> Array:
    cells = as_array(y, name)
    if cells.dtype.kind in "US" and not isinstance(y, np.ndarray):  # NumPy makes NaN text too
        return np.asarray(y, dtype=object).reshape(cells.shape)
    return cells


def _has_text(cells: Array) -> bool:
    if cells.dtype == object:
        return any(isinstance(cell, str) for cell in cells.flat)
    return cells.dtype.kind in "UT"


def _one_hot_rows(y: Data, name: str, n_outputs: int) -> Array:
    table = as_table(y, name)
    require_outputs(n_outputs, table.shape[1])
    require_finite(table, name)
    is_wrong = (table < 0).any(axis=1) | (abs(table.sum(axis=1) - 1) > _SUM_TO_ONE)
    if is_wrong.any():
        row = int(is_wrong.argmax())
        raise ValueError(
            f"a softmax needs labels, or rows of probabilities that add up to 1, but {name} is "
            f"{table[row].tolist()} in row {row} (counting from 0)"
        )
    return np.asarray(table / table.sum(axis=1, keepdims=True))  # to the last digit


def _by_columns(table: Array, names: list[str] | None, known: list[Label] | None) -> Targets:
    """One-hot columns that have names, as `pd.get_dummies` gives them, are matched by those."""
    if names is None or are_default_names(names) or len(set(names)) < len(names):
        return Targets(table, known or [*range(table.shape[1])])
    classes: list[Label] = known or [*sorted(names)]
    if sorted(map(str, classes)) != sorted(names):
        raise ValueError(f"the columns {names} are not the model's classes ({listed(classes)})")
    return Targets(table[:, [names.index(str(label)) for label in classes]], classes)


def _code(
    cells: Array, name: str, count: int, known: list[Label] | None, may_learn: bool
) -> tuple[list[Label], Array]:
    """The `count` classes, and the position of each cell's among them."""
    labels, positions = _distinct(cells, name)
    if known is not None and may_learn and set(known).isdisjoint(labels):
        known = None  # a new problem altogether
    if known is None and not may_learn and set(labels) <= set(range(count)):
        known = [*range(count)]  # before any fit, whole numbers can name the outputs
    classes = labels if known is None else known
    if len(classes) != count:
        if len(classes) == 1:
            raise ValueError(f"{name} has only one class, {classes[0]!r}: it takes two or more")
        raise ValueError(
            f"the model tells {count} classes apart, but {name if known is None else '.classes'} "
            f"has {len(classes)} ({listed(classes)}): give it one softmax output for each class"
        )
    places = {label: place for place, label in enumerate(classes)}
    for index, label in enumerate(labels):
        if label not in places:
            row = int((positions == index).argmax())
            raise ValueError(
                f"{name} has the label {label!r} in row {row} (counting from 0), which is not "
                f"among the model's classes ({listed(classes)})"
            )
    return classes, np.array([places[label] for label in labels])[positions]


def _distinct(cells: Array, name: str) -> tuple[list[Label], Array]:
    """The sorted labels, and the position of each cell's among them."""
    if not _has_text(cells):
        try:
            numbers = as_table(cells, name)[:, 0]
        except TypeError as error:
            raise TypeError(f"{error}. A label is a whole number or text") from None
        require_finite(numbers, name)
        if (numbers % 1).any():
            row = int((numbers % 1 != 0).argmax())
            raise ValueError(
                f"a label is a whole number or text, but {name} is {numbers[row]:g} in row {row} "
                "(counting from 0)"
            )
        found, positions = np.unique(cells, return_inverse=True)
        return found.tolist() if found.dtype == bool else [*map(int, found)], positions
    texts = cells.tolist()
    for row, cell in enumerate(texts):
        if not isinstance(cell, str):
            fault = "a missing label" if is_missing(cell) else f"{cell!r} among its text labels"
            raise ValueError(f"{name} has {fault} in row {row} (counting from 0)")
    places = {str(label): place for place, label in enumerate(sorted(set(texts)))}
    return [*places], np.array([places[text] for text in texts])


def require_probabilities(targets: Array, name: str = "y") -> None:
    if targets.min() < 0 or targets.max() > 1:
        row, column = np.argwhere((targets < 0) | (targets > 1))[0]
        raise ValueError(
            f"a probability needs targets from 0 to 1, but {name} is {targets[row, column]:g} in "
            f"row {row} (counting from 0): write the two classes as 0 and 1, or as text"
        )
