"""Turning lists, arrays and pandas objects into float arrays, or saying what is wrong with them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from neuron.engine.reals import NumericalError, as_float

Array = np.ndarray


def as_table(data: Any, name: str) -> Array:
    """`data` with shape (rows, columns). A flat sequence is one column."""
    if hasattr(type(data), "filled"):  # a masked array
        data = data.astype(float).filled(np.nan)
    try:
        table = np.asarray(data)
    except ValueError:
        raise ValueError(f"the rows of {name} are not all of one length") from None
    if table.ndim not in (1, 2):
        what = f"an array of shape {table.shape}" if table.ndim else f"{data!r:.60}"
        raise ValueError(f"{name} must be a list of numbers or a list of rows, not {what}")
    if not table.size:
        raise ValueError(f"{name} is empty")
    table = table.reshape(len(table), -1)
    if table.dtype.kind in "mM":
        raise TypeError(f"{name} holds dates or durations: convert them to numbers, such as days")
    if table.dtype.kind not in "biuf":
        cells = np.asarray(data, dtype=object).reshape(table.shape).tolist()
        table = np.array([[_cell(c, name, i) for c in row] for i, row in enumerate(cells)])
    return table.astype(float, copy=False)


def _cell(cell: Any, name: str, row: int) -> float:
    if cell is None or type(cell).__name__ == "NAType":
        return np.nan
    try:
        return as_float(cell)
    except TypeError as error:
        raise TypeError(f"{name}, row {row} (counting from 0): {error}") from None


def require_finite(table: Array, name: str, column_names: Sequence[str] | None = None) -> None:
    finite = np.isfinite(table)
    if not finite.all():
        row, column = np.argwhere(~finite.reshape(len(table), -1))[0]
        where = f"row {row} (counting from 0)"
        if table.size > len(table):
            where += f", column {column_names[column]!r}" if column_names else f", column {column}"
        fault = "a missing value (NaN)" if np.isnan(table[~finite][0]) else "an infinite value"
        raise NumericalError(f"{name} has {fault} in {where}: fill it in, or drop the row")


def column_names(data: Any) -> list[str] | None:
    """The names that a pandas object gives its columns."""
    if hasattr(data, "columns"):
        return [str(name) for name in data.columns]
    name = getattr(data, "name", None)
    return [name] if isinstance(name, str) else None


def default_names(count: int) -> list[str]:
    return [f"x{i}" for i in range(1, count + 1)] if count > 1 else ["x"]
