"""Turning lists, arrays and data frames into float arrays, or saying what is wrong with them.

A frame is one of pandas, polars or pyarrow. They are told by what they offer, so none is imported.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from neuron.engine.reals import NumericalError, as_float

Array = np.ndarray
Data = object  # numbers in rows, however they are held: these libraries share no type


def as_table(
    data: Any,  # noqa: ANN401 - it is asked what it offers
    name: str,
    columns: Sequence[int] | None = None,
) -> Array:
    """`data` with shape (rows, columns). A flat sequence is one column.

    `columns` picks some of a frame's, by position.
    """
    if hasattr(data, "iloc"):
        data = data if columns is None or data.ndim == 1 else data.iloc[:, list(columns)]
    elif hasattr(type(data), "collect"):
        raise TypeError(f"{name} is a lazy frame, which has no rows yet: call its .collect()")
    elif is_frame(data):  # converted whole, its dates would become plain ticks
        names = column_names(data) or []
        chosen = names if columns is None else [names[position] for position in columns]
        if chosen:
            return np.hstack([as_table(data[each], f"{name}, column {each!r}") for each in chosen])
    return _as_floats(data, name)


def _as_floats(data: Data, name: str) -> Array:
    if hasattr(type(data), "filled"):  # a masked array
        data = np.ma.filled(np.ma.asarray(data, float), np.nan)
    table = as_array(data, name)
    if table.dtype.kind in "mM":
        raise TypeError(f"{name} holds dates or durations: convert them to numbers, such as days")
    if table.dtype.kind not in "biuf":
        # Beside text, NumPy makes text of the numbers too.
        cells = np.asarray(table if table.dtype == object else data, object).reshape(table.shape)
        table = np.array([[_cell(c, name, i) for c in row] for i, row in enumerate(cells)])
    return table.astype(float, copy=False)


def as_array(data: Any, name: str) -> Array:  # noqa: ANN401 - it is asked what it offers
    """`data` with shape (rows, columns), whatever its cells hold."""
    if hasattr(data, "column_names"):  # a table of pyarrow's
        return np.hstack([as_array(column, name) for column in data.columns])
    if hasattr(data, "to_pylist") and data.null_count:  # NumPy takes a null for a dictionary's last
        data = data.to_pylist()
    try:
        table = np.asarray(data)
    except ValueError:
        raise ValueError(f"the rows of {name} are not all of one length") from None
    if table.ndim not in (1, 2):
        what = f"an array of shape {table.shape}" if table.ndim else f"{data!r:.60}"
        raise ValueError(f"{name} must be a list of numbers or a list of rows, not {what}")
    if not table.size:
        raise ValueError(f"{name} is empty")
    return table.reshape(len(table), -1)


def is_missing(cell: object) -> bool:
    return cell is None or type(cell).__name__ == "NAType" or bool(cell != cell)


def _cell(cell: object, name: str, row: int) -> float:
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


def require_same_rows(tables: Mapping[str, object]) -> None:
    """Where pandas' row labels differ, only the user knows whether they or the order are meant."""
    labelled: list[tuple[str, Any]] = [each for each in tables.items() if hasattr(each[1], "iloc")]
    for name, table in labelled[1:]:
        first_name, first = labelled[0]
        if len(first) == len(table) and not first.index.equals(table.index):
            raise ValueError(
                f"the row labels of {first_name} and {name} differ, or are in another order. To "
                "pair the rows by label, write y.loc[X.index]; to pair them by position, write "
                "y.to_numpy()"
            )


def is_frame(data: object) -> bool:
    return hasattr(type(data), "columns") and hasattr(type(data), "__len__")


def column_names(data: Any) -> list[str] | None:  # noqa: ANN401 - it is asked what it offers
    """The names that a frame gives its columns, or a series its one."""
    if is_frame(data):
        # In pyarrow, `columns` are the contents.
        names = data.column_names if hasattr(type(data), "column_names") else data.columns
        return [str(name) for name in names]
    name = getattr(data, "name", None)
    return [name] if isinstance(name, str) and name else None


def are_default_names(names: list[str]) -> bool:
    """pandas calls its columns 0, 1, 2 if nobody names them, and polars column_0 and so on."""
    numbers = [str(position) for position in range(len(names))]
    return [name.removeprefix("column_") for name in names] == numbers


def default_names(count: int) -> list[str]:
    return counted("x", count)


def counted(stem: str, count: int) -> list[str]:
    return [f"{stem}{index}" for index in range(1, count + 1)] if count > 1 else [stem]


def require_count(name: str, count: object, least: int = 1) -> int:
    if not isinstance(count, (int, np.integer)) or count < least:
        raise ValueError(f"{name} must be a whole number, {least} or more, not {count!r}")
    return int(count)


Seed = int | np.random.Generator | None


def generator(seed: Seed) -> np.random.Generator:
    """With no seed, it follows `np.random.seed`."""
    if seed is None:
        return np.random.default_rng(np.random.randint(2**31 - 1, size=4))
    return np.random.default_rng(seed)
